"""The kinds that a host loads itself: skills, slash commands and agents."""

from collections.abc import Iterator

from ecc_git.records.document import Document
from ecc_git.records.kind import LESSON, Entry, Kind
from ecc_git.records.problems import Fault
from ecc_git.text.phrases import one_line


def metadata(document: Document) -> dict[str, str]:
    """Agent Skills allows keys of our own only here, and only strings."""
    found = document.fields.get("metadata")
    return {key: str(value) for key, value in found.items()} if isinstance(found, dict) else {}


def _describe(document: Document) -> Entry:
    own = metadata(document)
    instincts = own.get("instincts", "").split()
    return Entry(
        text=one_line(document.string("description")),
        name=document.string("name"),
        more=document.body,
        origin=own.get("origin", "user"),
        subjects=instincts,
        data={"covers": instincts, "deprecated": own.get("deprecated", "")},
    )


def _check_name(document: Document, folder: str) -> Iterator[Fault]:
    if document.string("name") != folder:
        yield Fault(document.line_of("name"), "`name` differs from the folder's name", "make them the same")


SKILL = Kind("skill", r"skills/(?P<id>[^/]+)/SKILL\.md", LESSON, _describe, check=_check_name)
COMMAND = Kind("command", r"commands/(?P<id>[^/]+)\.md", LESSON, _describe, folder="commands")
AGENT = Kind("agent", r"agents/(?P<id>[^/]+)\.md", LESSON, _describe, folder="agents")

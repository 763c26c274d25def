"""The kinds that a host loads itself: skills, slash commands and agents."""

from collections.abc import Iterator
from functools import partial

from ecc_git.core.errors import EccError
from ecc_git.records import schemas
from ecc_git.records.document import Document
from ecc_git.records.kind import LESSON, Entry, Kind
from ecc_git.records.problems import Fault
from ecc_git.text.names import is_legal_id
from ecc_git.text.phrases import one_line


def metadata(document: Document) -> dict[str, str]:
    """Return the `metadata` block, the one place where Agent Skills allows keys of our own."""
    found = document.fields.get("metadata")
    return {key: str(value) for key, value in found.items()} if isinstance(found, dict) else {}


def check_new_name(name: str) -> None:
    if not is_legal_id(name) or any(schemas.violations("skill", {"name": name, "description": "any"})):
        hint = "Use up to 64 lower-case letters, digits and single inner hyphens."
        raise EccError("bad-name", f"{name!r} cannot name a skill or a role.", hint)


def without_fence(quoted: str) -> str:
    """Escape three hyphens, at which the Agent Skills validator ends frontmatter even inside quotes."""
    return quoted.replace("---", "-\\u002d-")


def deprecation_of(document: Document) -> str:
    reason = metadata(document).get("deprecated", "")
    return "" if reason.lower() == "false" else reason


def _describe(document: Document) -> Entry:
    own = metadata(document)
    instincts = own.get("instincts", "").split()
    return Entry(
        text=one_line(document.string("description")),
        name=document.string("name"),
        more=document.body,
        origin=own.get("origin", "user"),
        subjects=instincts,
        data={"covers": instincts, "deprecated": deprecation_of(document)},
    )


def _check_name(document: Document, folder: str) -> Iterator[Fault]:
    if document.string("name") != folder:
        yield Fault(document.line_of("name"), "`name` differs from the folder's name", "make them the same")


_HostLoaded = partial(Kind, prefix=LESSON, describe=_describe, shareable=True, host_loaded=True)
SKILL = _HostLoaded("skill", r"skills/(?P<id>[^/]+)/SKILL\.md", check=_check_name)
COMMAND = _HostLoaded("command", r"commands/(?P<id>[^/]+)\.md", folder="commands")
AGENT = _HostLoaded("agent", r"agents/(?P<id>[^/]+)\.md", folder="agents")

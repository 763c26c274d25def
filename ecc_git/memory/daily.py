"""The daily note kind: one a day and project."""

from collections.abc import Iterator

from ecc_git import clock
from ecc_git.memory.fact import MEMORY
from ecc_git.records.document import Document
from ecc_git.records.kind import Entry, Kind
from ecc_git.records.problems import Fault

MAX_CHARACTERS = 500


def _check(document: Document, day: str) -> Iterator[Fault]:
    if len(document.body.strip()) > MAX_CHARACTERS:
        yield Fault(
            document.body_line, f"the note passes the limit of {MAX_CHARACTERS} characters", "shorten it"
        )


def _describe(document: Document) -> Entry:
    """`brief` is what may reach the agent."""
    text = document.body.strip()
    return Entry(text=text, time=clock.parse(document.string("id")), data={"brief": text})


DAILY = Kind("daily", r"memory/daily/(?P<id>\d{4}-\d\d-\d\d)\.md", MEMORY, _describe, _check)

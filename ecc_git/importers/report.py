"""The record of an import: the report for the person, and the marks that keep it from running twice."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict

from ecc_git.store import history
from ecc_git.store.messages import ORIGIN
from ecc_git.store.store import Store
from ecc_git.text.secrets import redact

_MOST_NAMED = 10
_PER_LINE = 5


class Skipped(TypedDict):
    source: str
    reason: str


class Note(TypedDict):
    source: str
    note: str


class Offered(TypedDict):
    id: str  # the proposal's id
    record: str


@dataclass
class Report:
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    confirmed: list[str] = field(default_factory=list)
    offered: list[Offered] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    commit: str | None = None

    def skip(self, source: Path | str, reason: str) -> None:
        self.skipped.append(Skipped(source=redact(str(source)), reason=redact(reason)))

    def note(self, source: Path | str, note: str) -> None:
        self.notes.append(Note(source=redact(str(source)), note=redact(note)))

    def failure(self, headline: str) -> str:
        """Return an error message that follows the headline with the first reasons for skipping."""
        reasons = (f"{item['source']}: {item['reason']}" for item in self.skipped[:_MOST_NAMED])
        return "\n".join([headline, *reasons])


class Marks:
    """The hashes of migrated items, which are kept in a trailer of each migration's commit."""

    def __init__(self, store: Store, trailer: str) -> None:
        commits = history.changes(store, f"--grep=^{trailer}: ")
        self.earlier = {mark for c in commits for line in c.trailers(trailer) for mark in line.split()}
        self.new: list[str] = []
        self.trailer = trailer

    def trailers(self) -> list[tuple[str, str]]:
        lines = (self.new[start : start + _PER_LINE] for start in range(0, len(self.new), _PER_LINE))
        return [(ORIGIN, "imported"), *((self.trailer, " ".join(line)) for line in lines)]

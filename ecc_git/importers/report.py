"""The report of what an import did, what it had to interpret, and what it left out."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict

from ecc_git.text.secrets import redact

_MOST_NAMED = 10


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

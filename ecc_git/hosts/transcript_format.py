"""What a host's `transcript` module provides."""

from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

from ecc_git.sessions.events import Disowned, Event, Header
from ecc_git.sessions.rows import Numbered, Row


class TranscriptFormat(Protocol):
    def files(self, home: Path) -> Iterable[Path]:
        """List the transcripts in the host's folder, without opening them."""

    def is_subagent(self, path: Path) -> bool:
        """Tell whether a listed file holds a session that another agent opened."""

    def recognises(self, row: Row) -> bool:
        """Tell whether this host wrote the row."""

    def header(self, head: Iterable[Row]) -> Header: ...

    def read(self, lines: Numbered, session: str, cwd: str | None) -> Iterable[Event | Disowned]:
        """Turn numbered rows into events."""

    def taken_back(self, lines: Numbered) -> list[range]:
        """Return the line ranges of the turns that the person took back."""

"""What a host's `transcript` module provides."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Protocol, runtime_checkable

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


@runtime_checkable
class DatabaseFormat(TranscriptFormat, Protocol):
    """The format of a host that keeps its sessions in a database. Its functions raise only OSError.

    Each session has a path below the database's, whose name starts with the host's `transcript_prefix`.
    """

    def sessions(self, file: Path | None = None) -> dict[Path, float]:
        """List the sessions that a person opened, in `file` or the host's database, each with its time."""

    def holds(self, path: Path) -> bool:
        """Tell whether the path lies in a database, or is a file to which the host exported a session."""

    def modified(self, path: Path) -> float: ...

    def revision(self, path: Path) -> str:
        """Return a text that changes whenever the session does, such as its size and time."""

    def rows(self, path: Path) -> Iterator[Row]: ...

"""Read a transcript of either host, as a stream."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from ecc_git.sessions import claude, codex
from ecc_git.sessions.events import Event
from ecc_git.sessions.rows import Row, parse_object, read_lines, read_rows

Host = Literal["claude", "codex"]

# Summaries and bookkeeping can fill many lines before the first of the conversation.
_HEAD_LINES = 2000


class NotATranscript(ValueError):
    """The file has content, but not in a format of either host."""


class Transcript(NamedTuple):
    path: Path
    host: Host
    session: str
    cwd: str | None
    modified: float


def describe(path: Path) -> Transcript:
    """Whose session this is and where it began, from the head of the file."""
    modified = path.stat().st_mtime
    host = _host_of(path)
    session, cwd = (claude.identify if host == "claude" else codex.identify)(_head(path))
    stem = path.stem.encode(errors="replace").decode()
    return Transcript(path, host, session or stem, cwd or None, modified)


def read_events(path: Path) -> Iterator[Event]:
    """The events of the top-level conversation, in order. What a subagent did is left out."""
    transcript = describe(path)
    read = claude.read if transcript.host == "claude" else codex.read
    return read(read_rows(path), transcript.session, transcript.cwd)


def _head(path: Path) -> Iterator[Row]:
    return map(parse_object, islice(read_lines(path), _HEAD_LINES))


def _host_of(path: Path) -> Host:
    for row in _head(path):
        if codex.recognises(row):
            return "codex"
        if claude.recognises(row):
            return "claude"
    if _has_no_rows_yet(path):
        return "codex" if path.name.startswith("rollout-") else "claude"
    raise NotATranscript(
        f"{path} is not a Claude Code transcript or a Codex rollout (JSON, one object a line)"
    )


def _has_no_rows_yet(path: Path) -> bool:
    """Whether the file is blank, or the host is still writing its first line."""
    lines = (line.removeprefix("\ufeff") for line in read_lines(path))
    first = next((line for line in lines if line.strip()), None)
    return first is None or (first.startswith('{"') and not first.endswith("\n") and not parse_object(first))

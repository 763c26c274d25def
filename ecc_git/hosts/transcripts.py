"""Read a transcript of either host, as a stream."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from ecc_git.hosts.claude import rewinds as taken_back
from ecc_git.hosts.claude import transcript as claude
from ecc_git.hosts.codex import transcript as codex
from ecc_git.sessions.events import Disowned, Event, Message, Reply
from ecc_git.sessions.rows import COMPRESSED, Row, parse_object, read_lines, read_rows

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
    remote: str = ""  # of the checkout, where the host recorded it
    branch: str = ""


def describe(path: Path) -> Transcript:
    """Whose session this is and where it began, from the head of the file."""
    modified = path.stat().st_mtime
    host = _host_of(path)
    reader = claude if host == "claude" else codex
    session, cwd = reader.identify(_head(path))
    stem = stem_of(path).encode(errors="replace").decode()
    return Transcript(path, host, session or stem, cwd or None, modified, *reader.checkout(_head(path)))


def stem_of(path: Path) -> str:
    return Path(path.name.removesuffix(COMPRESSED)).stem


def why_unreadable(error: OSError | NotATranscript) -> str:
    """Word an error of this module as the reason for skipping a file."""
    if isinstance(error, OSError):
        return f"it cannot be read ({error.strerror or error})"
    return "it cannot be read as a transcript"


def read_events(path: Path) -> Iterator[Event]:
    """The events of the top-level conversation, in order. What a subagent did is left out.

    A turn that the person took back keeps its tool calls and usage, but not what was said in it.
    Whatever the file holds, the only errors are OSError and NotATranscript. Both may come while iterating.
    """
    return (event for event in read_with_disowned(path) if not isinstance(event, Disowned))


def read_with_disowned(path: Path) -> Iterator[Event | Disowned]:
    """The events, and between them the prompts that do not count as the person's."""
    return _read(describe(path))


def _read(transcript: Transcript) -> Iterator[Event | Disowned]:
    path, is_claude = transcript.path, transcript.host == "claude"
    # A first pass lets the second stream, although a turn is taken back only by a later line.
    spans = (taken_back.in_claude if is_claude else taken_back.in_codex)(read_rows(path))
    read = claude.read if is_claude else codex.read
    try:
        for event in read(read_rows(path), transcript.session, transcript.cwd):
            if not isinstance(event, Message | Reply) or not any(event.line in span for span in spans):
                yield event
            elif isinstance(event, Message):
                yield Disowned(event.text, event.line)
    except RecursionError:
        raise NotATranscript(f"{path} holds a value that is nested too deeply") from None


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

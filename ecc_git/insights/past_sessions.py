"""Listing, showing and searching the hosts' past sessions. All text is redacted, and none is stored."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.detect import sources
from ecc_git.sessions.events import Message, Reply, ToolCall
from ecc_git.sessions.history import all_transcripts
from ecc_git.sessions.owners import Owners
from ecc_git.sessions.rows import COMPRESSED
from ecc_git.sessions.summary import FLAG_AT, Summary, peak, summarise
from ecc_git.sessions.transcript import NotATranscript, Transcript, describe, read_events, why_unreadable
from ecc_git.store.index.ranking import whole_word
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import one_line
from ecc_git.text.quotes import cleaned
from ecc_git.text.tokens import terms

_EXCERPT = 200
_SUBJECTS = ("command", "file_path", "pattern", "url", "query")  # the inputs that summarise a tool call

Skipped = list[dict[str, str]] | None  # collects the source and reason of each unreadable file


@contextmanager
def _skipping(path: Path, skipped: Skipped) -> Iterator[None]:
    """Skip a transcript that is damaged, or that the host deletes while it is being read."""
    try:
        yield
    except (OSError, NotATranscript) as error:
        if skipped is not None:
            skipped.append({"source": str(path), "reason": why_unreadable(error)})


def transcripts(workspace: Workspace, everywhere: bool, skipped: Skipped = None) -> list[Transcript]:
    """Return this project's transcripts, or all of them, newest first."""
    readable = []
    for path in all_transcripts():
        with _skipping(path, skipped):
            readable.append(describe(path))
    if everywhere:
        return readable
    owners, ids = Owners(workspace.store.root), workspace.project_ids
    return [transcript for transcript in readable if (owner := owners.of(transcript)) and owner.id in ids]


def pick(workspace: Workspace, name: str) -> Transcript:
    """Return the transcript that a session id, the start of one, or a file name identifies."""
    if name.removesuffix(COMPRESSED).endswith(".jsonl"):
        return _read_through(sources.named(workspace, [Path(name)]).sources[0].transcript)
    found = {t.session: t for t in reversed(transcripts(workspace, True)) if t.session.startswith(name)}
    if not found:
        raise EccError("not-found", f"No session has the id {name}.", "See `ecc-git session list --all`.")
    if name not in found and len(found) > 1:
        hint = "Name one: " + ", ".join(list(found)[:10])
        raise EccError("ambiguous", f"Several sessions start with {name}.", hint)
    return _read_through(found.get(name) or next(iter(found.values())))


def _read_through(transcript: Transcript) -> Transcript:
    """Refuse a file whose damage lies past the head, which is all that `describe` reads."""
    try:
        summarise(transcript)
    except (OSError, NotATranscript) as error:
        message = f"{transcript.path} is not shown: {why_unreadable(error)}."
        raise EccError("bad-transcript", message, "See `ecc-git session list --all`.") from None
    return transcript


def summaries(found: list[Transcript], skipped: Skipped = None) -> Iterator[Summary]:
    for transcript in found:
        with _skipping(transcript.path, skipped):
            yield summarise(transcript)


def figures(summary: Summary) -> dict[str, Any]:
    fullest = peak(summary.usage)
    return {
        "id": summary.transcript.session,
        "host": summary.transcript.host,
        "path": str(summary.transcript.path),
        "started": summary.started and clock.stamp(summary.started),
        "ended": summary.ended and clock.stamp(summary.ended),
        "title": one_line(cleaned(summary.first_prompt), 80),
        "prompts": summary.prompts,
        "tool_calls": summary.tool_calls,
        "context": fullest and fullest._asdict() | {"share": round(fullest.share, 3)},
        "flagged": bool(fullest and fullest.share >= FLAG_AT),
    }


def turns(transcript: Transcript) -> Iterator[dict[str, Any]]:
    for event in read_events(transcript.path):
        if isinstance(event, ToolCall):
            subject = next(filter(None, map(event.input.get, _SUBJECTS)), "")
            role, text = "tool", one_line(cleaned(f"{event.tool} {subject}"), _EXCERPT)
        elif isinstance(event, Message | Reply):
            role, text = "user" if isinstance(event, Message) else "agent", cleaned(event.text)
        else:
            continue
        yield {"role": role, "text": text, "line": event.line, "time": event.time and clock.stamp(event.time)}


def search(found: list[Transcript], query: str, skipped: Skipped = None) -> Iterator[dict[str, Any]]:
    """Yield an excerpt of each turn that holds the query literally, or holds all its words."""
    wanted, literal = set(terms(query)), one_line(query).lower()
    for transcript in found if literal else ():
        with _skipping(transcript.path, skipped):
            for turn in turns(transcript):
                text = one_line(turn["text"])
                at = match.start() if (match := re.search(whole_word(literal), text.lower())) else -1
                if at < 0 and wanted and wanted <= set(terms(text)):
                    at = max(0, *(text.lower().find(term) for term in wanted))
                if at >= 0:
                    excerpt = text[max(0, at - _EXCERPT // 3) :][:_EXCERPT]
                    yield turn | {"session": transcript.session, "host": transcript.host, "text": excerpt}

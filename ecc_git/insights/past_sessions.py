"""Reports on the hosts' past sessions: their list, their redacted text and their use of the prompt cache."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.detect import sources
from ecc_git.hosts.owners import Owners
from ecc_git.hosts.transcripts import (
    NotATranscript,
    Transcript,
    all_transcripts,
    describe,
    read_events,
    why_unreadable,
)
from ecc_git.insights.session_summary import FLAG_AT, Summary, peak, prompt_tokens, summarise
from ecc_git.sessions import observations
from ecc_git.sessions.events import Message, Reply, ToolCall, Usage
from ecc_git.sessions.rows import COMPRESSED
from ecc_git.store import history
from ecc_git.store.index.ranking import whole_word
from ecc_git.store.messages import RECORD, UPKEEP
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted, one_line
from ecc_git.text.quotes import cleaned
from ecc_git.text.tokens import terms

_CACHE_SECONDS = 300
_ADVICE = {
    "start": "the first request of a session: resume a session instead of starting another",
    "pause": "pauses of over 5 minutes, after which a cache may have expired: work in longer stretches",
    "model": "a change of model in mid-session: stay with one",
    "prefix": "a changed start of the prompt, as after compaction or a change of tools: compact less often",
    "new": "new messages and tool output, which no cache can hold: keep tool output short",
}

_EXCERPT = 200
_SUBJECTS = ("command", "file_path", "pattern", "url", "query")  # the inputs that summarise a tool call

Skipped = list[dict[str, str]] | None  # collects the source and reason of each unreadable file


def report(workspace: Workspace, sessions: list[Summary], since: float) -> dict[str, Any]:
    missed: Counter[str] = Counter()
    measured = []
    for session in sessions:
        for before, request in pairwise([None, *session.usage]):
            if request and (request.time or since) >= since:
                measured.append((session.transcript.path, request))
                missed.update(_misses(before, request))
    total, read = sum(prompt_tokens(r) for _, r in measured), sum(r.cache_read for _, r in measured)
    changes = list(_stable_changes(workspace, since))
    advice = [
        f"{tokens / total:.1%} of all input was missed through {_ADVICE[cause]}."
        for cause, tokens in (+missed).most_common()
    ]
    if changes:
        times = counted(len(changes), "time")
        advice.append(f"The stable part changed {times}: review proposals in batches.")
    return {
        "hit_rate": round(read / total, 4) if total else None,
        "sessions": len({path for path, _ in measured}),
        "requests": len(measured),
        "input_tokens": total,
        "cache_read_tokens": read,
        "missed": dict(+missed),
        "stable_changes": changes,
        "advice": advice,
    }


def _misses(before: Usage | None, request: Usage) -> dict[str, int]:
    """Split a request's uncached tokens by cause. What the previous request sent could have been cached."""
    missed = request.input + request.cache_write
    if before is None:
        return {"start": missed}
    cacheable = prompt_tokens(before) - (before.input if before.cache_write else 0)
    lost = min(missed, max(0, cacheable - request.cache_read))
    paused = before.time and request.time and request.time - before.time > _CACHE_SECONDS
    cause = "model" if before.model != request.model else "pause" if paused else "prefix"
    return {cause: lost, "new": missed - lost}


def _stable_changes(workspace: Workspace, since: float) -> Iterator[dict[str, Any]]:
    """Yield each change in the context that sessions start with, and the commits that caused it."""
    store = workspace.store
    shown = observations.entries(store.root, workspace.project.id, "event", "shown")
    starts = [entry for entry in shown if "stable" in entry]
    changed = [(a, b) for a, b in pairwise(starts) if a["stable"] != b["stable"] and b["time"] >= since]
    commits = [commit for commit in history.changes(store) if commit.subject != UPKEEP] if changed else []
    for before, after in changed:
        old, new = set(before["ids"]), set(after["ids"])
        between = (commit for commit in commits if int(before["time"]) <= commit.time <= after["time"])
        causes = [c for c in between if c.reverts or (old ^ new or new) & set(c.trailers(RECORD))]
        yield {
            "time": clock.stamp(after["time"]),
            "added": sorted(new - old),
            "removed": sorted(old - new),
            "commits": [{"commit": c.commit, "subject": c.subject} for c in causes],
        }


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

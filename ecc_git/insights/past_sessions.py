"""Reports on the hosts' past sessions: their list, their redacted text and their use of the prompt cache."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.detect import sources
from ecc_git.hosts import transcripts as host_files
from ecc_git.hosts.owners import Owners
from ecc_git.hosts.transcripts import NotATranscript, Transcript, read_events, why_unreadable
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

FLAG_AT = 0.8  # of the context window
_WINDOW, _LONG_WINDOW = 200_000, 1_000_000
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


class Summary(NamedTuple):
    transcript: Transcript
    first_prompt: str
    prompts: int
    tool_calls: int
    started: float | None
    ended: float | None
    usage: list[Usage]


class Peak(NamedTuple):
    tokens: int
    window: int
    assumed: bool  # the transcript does not state the window
    share: float  # of the window


def summarise(transcript: Transcript) -> Summary:
    first, prompts, calls, times, usage = "", 0, 0, [], []
    for event in read_events(transcript.path):
        times += [event.time] if event.time else []
        calls += isinstance(event, ToolCall)
        if isinstance(event, Message):
            first, prompts = first or event.text, prompts + 1
        elif isinstance(event, Usage):
            usage.append(event)
    started, ended = min(times, default=None), max(times, default=None)
    return Summary(transcript, first, prompts, calls, started, ended, usage)


def prompt_tokens(usage: Usage) -> int:
    return usage.input + usage.cache_read + usage.cache_write


def peak(usage: list[Usage]) -> Peak | None:
    """Return the request that filled the largest share of its context window."""
    is_long = any("[1m]" in one.model or prompt_tokens(one) > _WINDOW for one in usage)
    assumed = _LONG_WINDOW if is_long else _WINDOW
    sizes = ((prompt_tokens(one), one.window or assumed, not one.window) for one in usage)
    peaks = (Peak(tokens, window, is_assumed, tokens / window) for tokens, window, is_assumed in sizes)
    return max(peaks, key=lambda one: one.share, default=None)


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
    for path in host_files.all_transcripts():
        with _skipping(path, skipped):
            readable.append(host_files.describe(path))
    if everywhere:
        return readable
    owners, ids = Owners(workspace.store.root), workspace.project_ids
    return [transcript for transcript in readable if (owner := owners.of(transcript)) and owner.id in ids]


def pick(workspace: Workspace, name: str) -> Transcript:
    """Return the transcript that a session id, the start of one, or a file name identifies."""
    see_list = "See `ecc-git session list --all`."
    if name.removesuffix(COMPRESSED).endswith(".jsonl") or host_files.is_in_database(Path(name)):
        transcript = sources.named(workspace, [Path(name)]).sources[0].transcript
    else:
        found = {t.session: t for t in reversed(transcripts(workspace, True)) if t.session.startswith(name)}
        if not found:
            raise EccError("not-found", f"No session has the id {name}.", see_list)
        if name not in found and len(found) > 1:
            hint = "Name one: " + ", ".join(list(found)[:10])
            raise EccError("ambiguous", f"Several sessions start with {name}.", hint)
        transcript = found.get(name) or next(iter(found.values()))
    try:
        summarise(transcript)  # reads the whole file, whose damage may lie past the head
    except (OSError, NotATranscript) as error:
        message = f"{transcript.path} is not shown: {why_unreadable(error)}."
        raise EccError("bad-transcript", message, see_list) from None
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
                    excerpt = _excerpt(text, at)
                    yield turn | {"session": transcript.session, "host": transcript.host, "text": excerpt}


def _excerpt(text: str, at: int) -> str:
    """Return the text around a position, cut between words where it has any, with each cut marked."""
    start = at - _EXCERPT // 3
    if start <= 0 or len(text) <= _EXCERPT:
        return one_line(text, _EXCERPT)
    return one_line("..." + text[max(start, text.find(" ", start, at) + 1) :], _EXCERPT)

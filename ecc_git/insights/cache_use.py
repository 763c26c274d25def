"""Reporting the provider's prompt cache hit rate, from the usage fields in transcripts."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from ecc_git.core import clock
from ecc_git.sessions import observations
from ecc_git.sessions.events import Usage
from ecc_git.sessions.summary import Summary, prompt_tokens
from ecc_git.store import history
from ecc_git.store.messages import RECORD, UPKEEP
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import counted

_CACHE_SECONDS = 300
_ADVICE = {
    "start": "the first request of a session: resume a session instead of starting another",
    "pause": "pauses of over 5 minutes, after which a cache may have expired: work in longer stretches",
    "model": "a change of model in mid-session: stay with one",
    "prefix": "a changed start of the prompt, as after compaction or a change of tools: compact less often",
    "new": "new messages and tool output, which no cache can hold: keep tool output short",
}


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

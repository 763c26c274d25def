"""How well the provider's prompt cache held, from the transcripts' own usage fields."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from ecc_git.core import clock
from ecc_git.insights.session_summary import Summary, prompt_tokens
from ecc_git.sessions import observations
from ecc_git.sessions.events import Usage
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
        advice.append(
            f"The stable part changed {counted(len(changes), 'time')}: review proposals in batches."
        )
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
    """What the request before had sent could have been read from the cache; the rest is new."""
    missed = request.input + request.cache_write
    if before is None:
        return {"start": missed}
    lost = min(
        missed, max(0, prompt_tokens(before) - before.input * bool(before.cache_write) - request.cache_read)
    )
    paused = before.time and request.time and request.time - before.time > _CACHE_SECONDS
    cause = "model" if before.model != request.model else "pause" if paused else "prefix"
    return {cause: lost, "new": missed - lost}


def _stable_changes(workspace: Workspace, since: float) -> Iterator[dict[str, Any]]:
    store = workspace.store
    starts = [
        e for e in observations.entries(store.root, workspace.project.id, "event", "shown") if "stable" in e
    ]
    changed = [(a, b) for a, b in pairwise(starts) if a["stable"] != b["stable"] and b["time"] >= since]
    commits = history.changes(store) if changed else []
    for before, after in changed:
        old, new = set(before["ids"]), set(after["ids"])
        between = (
            c for c in commits if int(before["time"]) <= c.time <= after["time"] and c.subject != UPKEEP
        )
        causes = [c for c in between if c.reverts or (old ^ new or new) & set(c.trailers(RECORD))]
        yield {
            "time": clock.stamp(after["time"]),
            "added": sorted(new - old),
            "removed": sorted(old - new),
            "commits": [{"commit": c.commit, "subject": c.subject} for c in causes],
        }

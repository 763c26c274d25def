"""The JSON reports on a set of runs. A rate or mean without any data is None."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from ecc_git.core import clock
from ecc_git.kinds.tasks.examples import label_of
from ecc_git.kinds.tasks.record import CANCELLED, LONGEST_TAG, OPEN, RATINGS
from ecc_git.kinds.tasks.runs import Run, TaskKind, feedback_rate, total_calls
from ecc_git.text.phrases import one_line

Report = dict[str, Any]

FEWEST = 3  # with fewer tasks than this, a figure says little
FEWEST_OCCURRENCES = 3  # of a kind of task, before it counts as a pattern
HEALTH_WEIGHTS = {"tool_success_rate": 40, "cancel_rate": 30, "feedback_rate": 15, "repeat_rate": 15}
_LOWER_IS_BETTER = ("cancel_rate", "repeat_rate")
_TOP_TOOLS = 10


def signals(found: Sequence[Run]) -> Report:
    tools = tool_counts(found)
    summaries = Counter(run.about or run.summary for run in found)
    rates = {
        "feedback_rate": feedback_rate(found),
        "cancel_rate": _share(sum(run.outcome == CANCELLED for run in found), len(found)),
        "tool_success_rate": _share(sum(tool["ok"] for tool in tools), sum(tool["calls"] for tool in tools)),
        "repeat_rate": _share(sum(number > 1 for number in summaries.values()), len(summaries)),
    }
    return sample_size(found) | rates | {"mean_seconds": _mean_seconds(found), "health": health(rates)}


def health(rates: dict[str, float | None]) -> int | None:
    """Return the weighted mean of the rates from 0 to 100. A rate without data is left out."""
    good = {k: 1 - rate if k in _LOWER_IS_BETTER else rate for k, rate in rates.items() if rate is not None}
    weight = sum(HEALTH_WEIGHTS[name] for name in good)
    return round(100 * sum(HEALTH_WEIGHTS[name] * good[name] for name in good) / weight) if good else None


def profile(found: Sequence[Run]) -> Report:
    sizes = Counter(map(complexity, found))
    return sample_size(found) | {
        "complexity": {name: sizes[name] for name in ("simple", "medium", "complex")},
        "tools": tool_counts(found)[:_TOP_TOOLS],
        "interruptions": sum(run.interruptions for run in found),
        "playbooks": comparison(found),
        "latest": [{"id": r.id, "status": r.outcome, "summary": r.summary} for r in found[:-6:-1]],
    }


def complexity(run: Run) -> str:
    calls, seconds = sum(map(sum, run.calls.values())), run.seconds or 0
    if calls > 5 or seconds > 600:
        return "complex"
    return "simple" if calls <= 2 and seconds < 120 else "medium"


def tool_counts(found: Sequence[Run]) -> list[Report]:
    """Return each tool's calls and success rate, the most used tool first."""
    calls = total_calls(run.calls for run in found)
    totals = {tool: (ok, ok + failed) for tool, (ok, failed) in calls.items()}
    ranked = sorted(totals.items(), key=lambda item: (-item[1][1], item[0]))
    return [{"name": name, "calls": n, "ok": ok, "success_rate": _share(ok, n)} for name, (ok, n) in ranked]


def comparison(found: Sequence[Run]) -> Report:
    """Compare the ended tasks that followed a playbook with those that did not."""
    ended = [run for run in found if run.outcome != OPEN]
    guided, free = (_side([run for run in ended if bool(run.playbook) is used]) for used in (True, False))
    return {"with": guided, "without": free, "enough_data": min(guided["tasks"], free["tasks"]) >= FEWEST}


def classified(found: Sequence[Run], kinds: Sequence[TaskKind]) -> Iterator[tuple[Run, list[str]]]:
    """Yield each rated run with its classes: its tags, or else its kind's label, or else its summary."""
    rated = [(kind, label_of(kind)) for kind in reversed(kinds) if any(run.rating for run in kind.runs)]
    largest = {run.path: label for kind, label in rated for run in kind.runs}
    for run in found:
        if run.rating:
            yield run, list(run.tags) or [largest.get(run.path) or one_line(run.summary, LONGEST_TAG)]


def listing(found: Sequence[Run], kinds: Sequence[TaskKind]) -> list[Report]:
    """Return the rated runs as JSON, newest first."""
    return [
        {"id": run.id, "summary": run.summary, "started": clock.stamp(run.started), "rating": run.rating}
        | {"tags": list(run.tags), "note": run.note, "classes": classes}
        for run, classes in classified(found[::-1], kinds)
    ]


def feedback_summary(found: Sequence[Run], kinds: Sequence[TaskKind]) -> Report:
    totals = Counter(run.rating for run in found)
    by_class: dict[str, dict[str, int]] = {}
    for run, classes in classified(found, kinds):
        for name in classes:
            by_class.setdefault(name, dict.fromkeys(RATINGS, 0))[run.rating] += 1
    ranked = sorted(by_class, key=lambda name: (-sum(by_class[name].values()), name))
    return {rating: totals[rating] for rating in RATINGS} | {
        "tasks": len(found),
        "feedback_rate": feedback_rate(found),
        "classes": [{"name": name, **by_class[name]} for name in ranked],
    }


def _side(found: Sequence[Run]) -> Report:
    rate = _share(sum(run.succeeded for run in found), len(found))
    return {"tasks": len(found), "success_rate": rate, "mean_seconds": _mean_seconds(found)}


def sample_size(found: Sequence[Run]) -> Report:
    return {"tasks": len(found), "enough_data": len(found) >= FEWEST}


def _mean_seconds(found: Sequence[Run]) -> float | None:
    known = [run.seconds for run in found if run.seconds is not None]
    return _share(sum(known), len(known))


def _share(part: float, whole: int) -> float | None:
    return part / whole if whole else None

"""What the index keeps of a task for the reports, worked out once when the task is saved."""

from collections.abc import Mapping
from typing import Any

from ecc_git.core import clock
from ecc_git.text.tokens import terms

RATINGS = ("good", "neutral", "bad")
FAILED = "failed"
_MOST_TERMS = 12
# Chinese is read as overlapping pairs, and a pair with a pronoun or particle in it is no subject.
_NO_SUBJECT = frozenset("帮我你请把给这那个一再")


def subject_terms(text: str) -> list[str]:
    own = (term for term in terms(text) if not term.isdigit() and _NO_SUBJECT.isdisjoint(term))
    return sorted(list(dict.fromkeys(own))[:_MOST_TERMS])


def figures(task: Mapping[str, Any]) -> list[Any]:
    """The fields of a `Run` from `session` on, in its order."""
    work = sorted(task["work"], key=lambda piece: piece.get("time", ""))
    rating, tags, note = opinion(task["feedback"])
    outcome = FAILED if task["status"] == "done" and task.get("failed") else task["status"]
    went_well = outcome == "done" and not task.get("forced") and rating != "bad"
    steps = [step["name"] for step in task["steps"] if step["status"] != FAILED]
    return [
        task.get("session", ""),
        task["goal"],
        clock.parse(task.get("started")) or 0,
        _seconds(task),
        outcome,
        went_well or (rating == "good" and task["status"] == "done"),
        _calls(work),
        steps or _joined(work, "actions"),
        sum(piece.get("interruptions", 0) for piece in work),
        next((piece["playbook"] for piece in work if piece.get("playbook")), ""),
        _joined(work, "skills"),
        rating,
        tags,
        note,
        " ".join(subject_terms(task["goal"])),
    ]


def opinion(feedback: list[dict[str, Any]]) -> tuple[str, list[str], str]:
    """Where two machines gave feedback, the later rating stands, with the tags and notes of both."""

    def order(one: dict[str, Any]) -> tuple[float, int]:
        return clock.parse(one.get("time")) or 0, RATINGS.index(one["rating"])

    given = sorted(feedback, key=order)
    notes = dict.fromkeys(one["note"] for one in given if one.get("note"))
    tags = dict.fromkeys(map(str.casefold, _joined(given, "tags")))
    return given[-1]["rating"] if given else "", list(tags), "; ".join(notes)


def _seconds(task: Mapping[str, Any]) -> float | None:
    if timed := [piece["seconds"] for piece in task["work"] if "seconds" in piece]:
        return float(sum(timed))
    started, ended = clock.parse(task.get("started")), clock.parse(task.get("ended"))
    return max(0, ended - started) if started and ended else None


def _calls(work: list[dict[str, Any]]) -> dict[str, list[int]]:
    total: dict[str, list[int]] = {}
    for piece in work:
        for tool, (ok, failed) in piece.get("calls", {}).items():
            before = total.get(tool, [0, 0])
            total[tool] = [before[0] + ok, before[1] + failed]
    return total


def _joined(items: list[dict[str, Any]], key: str) -> list[str]:
    return list(dict.fromkeys(value for item in items for value in item.get(key, ())))

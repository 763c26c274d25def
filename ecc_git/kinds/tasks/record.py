"""The task kind: its fields, its index entry and its merge rules.

Each step, Done When item, result, piece of work and rating is a frontmatter key of its own. An update
therefore changes one line, and the merge, which goes key by key, joins what two machines did to one task.
"""

import re
from typing import Any

from ecc_git.core import clock
from ecc_git.kinds.tasks.runs import Run, total_calls
from ecc_git.records.document import Document
from ecc_git.records.kind import SHARD, Entry, FieldRule, Kind
from ecc_git.records.merge import latest
from ecc_git.store.index.queries import PROFILE
from ecc_git.text.phrases import one_line
from ecc_git.text.tokens import terms

TASK_PREFIX = "TX(task)"
OPEN, DONE, CANCELLED, ARCHIVED = "open", "done", "cancelled", "archived"
STATUSES = (OPEN, DONE, CANCELLED, ARCHIVED)
STEP_STATUSES = ("pending", "in_progress", "failed", "completed")  # the furthest last
# The prefix of the frontmatter keys that make up each of a task's lists.
ITEMS = {
    "steps": "step-",
    "done_when": "check-",
    "results": "result-",
    "work": "work-",
    "feedback": "feedback-",
}
_RESULTS_SHOWN = 3

Task = dict[str, Any]
RATINGS = ("good", "neutral", "bad")
LONGEST_TAG = 40
FAILED = "failed"
_MOST_TERMS = 12
# Chinese is read as overlapping pairs, and a pair with a pronoun or particle in it is no subject.
_NO_SUBJECT = frozenset("帮我你请把给这那个一再")


def keyed(document: Document, name: str) -> dict[str, dict[str, Any]]:
    """Return the items of one of the task's lists, by frontmatter key."""
    return {key: item for key, item in document.fields.items() if str(key).startswith(ITEMS[name])}


def read_task(document: Document) -> Task:
    """Return the task's fields, with its keyed items gathered into lists."""
    task: Task = {k: v for k, v in document.fields.items() if not str(k).startswith(tuple(ITEMS.values()))}
    task |= {name: list(keyed(document, name).values()) for name in ITEMS}
    task["results"].sort(key=_time_of)
    task["constraints"] = document.strings("constraints")
    # A machine that had not synced may archive a task that went on elsewhere.
    if task["status"] == ARCHIVED and last_active(task) > (clock.parse(task.get("ended")) or float("inf")):
        task["status"] = OPEN
        del task["ended"]
    return task


def last_active(task: Task) -> float:
    return clock.parse(task.get("updated")) or clock.parse(task.get("started")) or 0


def brief(task: Task, results: int = _RESULTS_SHOWN) -> str:
    """Describe a task for the agent. What matters most comes first, because the context may cut the end."""
    lines = [f"Goal: {one_line(task['goal'])} ({task['id']})"]
    lines += [f"Constraint: {one_line(text)}" for text in task["constraints"]]
    lines += step_lines(task)
    for item in task["done_when"]:
        lines.append(f"Done when [{'x' if item.get('confirmed') else ' '}] {one_line(item['text'])}")
    if task.get("context"):
        lines.append(f"Context: {one_line(task['context'])}")
    lines += [result_line(result, 200) for result in task["results"][-results:] if results]
    return "\n".join(lines)


def step_lines(task: Task) -> list[str]:
    return [
        f"{number}. [{step['status']}] {one_line(step['name'])}"
        + (f": {one_line(step['note'], 100)}" if step.get("note") else "")
        for number, step in enumerate(task["steps"], 1)
    ]


def result_line(result: dict[str, Any], limit: int | None = None) -> str:
    step = f" of {one_line(result['step'])}" if result.get("step") else ""
    return f"Result{step}: {one_line(result['text'], limit)}"


def _describe(document: Document) -> Entry:
    """Build the index entry. It holds the task's `brief` for the context and its `run` for the reports."""
    task = read_task(document)
    started = clock.parse(task.get("started"))
    data = {"run": _run(task)[3:], "order": [last_active(task), task.get("turn", 0)]}
    if task.get(PROFILE):  # with no text, neither a search nor the context finds it
        return Entry(topic=PROFILE, origin=document.string("origin"), time=started, data=data)
    more = [document.string("context"), document.string("outcome"), *task["constraints"]]
    more += [item.get("name") or item["text"] for item in task["steps"] + task["done_when"] + task["results"]]
    return Entry(
        text=document.string("goal"),
        more="\n".join(map(str, more)),
        topic=task["status"],
        origin=document.string("origin"),
        time=started,
        data=task | data | {"brief": brief(task)},
    )


def _furthest_status(base: Any, ours: Any, theirs: Any) -> Any:
    return next((status for status in (DONE, CANCELLED, OPEN) if status in (ours, theirs)), ARCHIVED)


def _furthest_step(base: Any, ours: Any, theirs: Any) -> Any:
    def progress(item: Any) -> tuple[int, str]:
        status = item.get("status") if isinstance(item, dict) else None
        return STEP_STATUSES.index(status) if status in STEP_STATUSES else -1, str(item)

    return max((side for side in (ours, theirs) if side is not None), key=progress)


def _fullest_work(base: Any, ours: Any, theirs: Any) -> Any:
    sides = (side for side in (ours, theirs) if side is not None)
    return max(sides, key=lambda piece: (len(str(piece)), str(piece)))


class _MergeRules(dict[str, FieldRule]):
    def get(self, key: str, default: Any = None) -> Any:
        if key.startswith(ITEMS["work"]):
            return _fullest_work
        return _furthest_step if key.startswith((ITEMS["steps"], ITEMS["done_when"])) else super().get(key)


TASK = Kind(
    "task",
    rf"tasks/\d{{4}}-\d\d/{SHARD}(?P<id>[^/]+)\.md",
    TASK_PREFIX,
    _describe,
    merge_rules=_MergeRules(status=_furthest_status, updated=latest, ended=latest, turn=latest),
    folder="tasks",
)


def subject_terms(text: str) -> list[str]:
    text = re.sub(r"\bhttps?://[!-~]+", " ", text)  # the parts of an address are no subject
    own = (term for term in terms(text) if not term.isdigit() and _NO_SUBJECT.isdisjoint(term))
    return sorted(list(dict.fromkeys(own))[:_MOST_TERMS])


def _run(task: Task) -> Run:
    """Work out a task's figures once, when it is indexed. The index itself supplies id, path and scope."""
    work = sorted(task["work"], key=lambda piece: piece.get("time", ""))
    rating, tags, note = _merged_feedback(task["feedback"])
    outcome = FAILED if task["status"] == DONE and task.get("failed") else task["status"]
    went_well = outcome == DONE and not task.get("forced") and rating != "bad"
    steps = [step["name"] for step in task["steps"] if step["status"] != FAILED]
    return Run(
        session=task.get("session", ""),
        summary=task["goal"],
        started=clock.parse(task.get("started")) or 0,
        seconds=_seconds(task),
        outcome=outcome,
        succeeded=went_well or (rating == "good" and task["status"] == DONE),
        calls=total_calls(piece.get("calls", {}) for piece in work),
        steps=steps or _joined(work, "actions"),
        interruptions=sum(piece.get("interruptions", 0) for piece in work),
        playbook=next((piece["playbook"] for piece in work if piece.get("playbook")), ""),
        skills=_joined(work, "skills"),
        rating=rating,
        tags=tags,
        note=note,
        about=" ".join(subject_terms(task["goal"])),
    )


def _merged_feedback(feedback: list[dict[str, Any]]) -> tuple[str, list[str], str]:
    """Return the latest rating, with the tags and notes of all the feedback that machines have merged."""
    given = sorted(feedback, key=lambda one: (_time_of(one), RATINGS.index(one["rating"])))
    notes = dict.fromkeys(one["note"] for one in given if one.get("note"))
    tags = dict.fromkeys(map(str.casefold, _joined(given, "tags")))
    return given[-1]["rating"] if given else "", list(tags), "; ".join(notes)


def _seconds(task: Task) -> float | None:
    if timed := [piece["seconds"] for piece in task["work"] if "seconds" in piece]:
        return float(sum(timed))
    started, ended = clock.parse(task.get("started")), clock.parse(task.get("ended"))
    return max(0, ended - started) if started and ended else None


def _time_of(item: dict[str, Any]) -> float:
    return clock.parse(item.get("time")) or 0


def _joined(items: list[dict[str, Any]], key: str) -> list[str]:
    return list(dict.fromkeys(value for item in items for value in item.get(key, ())))

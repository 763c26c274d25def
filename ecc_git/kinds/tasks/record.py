"""The task kind.

Each step, Done When item, result, piece of work and rating is a key of its own. An update therefore
changes one line, and the merge, which goes key by key, joins what two machines did to one task.
"""

from typing import Any

from ecc_git.core import clock
from ecc_git.kinds.tasks.figures import figures
from ecc_git.records.document import Document
from ecc_git.records.kind import SHARD, Entry, FieldRule, Kind
from ecc_git.records.merge import latest
from ecc_git.text.phrases import one_line

TASK_PREFIX = "TX(task)"
OPEN, DONE, CANCELLED, ARCHIVED = "open", "done", "cancelled", "archived"
STATUSES = (OPEN, DONE, CANCELLED, ARCHIVED)
STEP_STATUSES = ("pending", "in_progress", "failed", "completed")  # the furthest last
PROFILE = "profile"  # the index's topic for a task that was observed, in place of its status
# Each list, and its keys' start.
ITEMS = {
    "steps": "step-",
    "done_when": "check-",
    "results": "result-",
    "work": "work-",
    "feedback": "feedback-",
}
_RESULTS_SHOWN = 3

Task = dict[str, Any]


def keyed(document: Document, name: str) -> dict[str, dict[str, Any]]:
    return {key: item for key, item in document.fields.items() if str(key).startswith(ITEMS[name])}


def read_task(document: Document) -> Task:
    """All its fields, with the steps, Done When items and results as lists."""
    task: Task = {k: v for k, v in document.fields.items() if not str(k).startswith(tuple(ITEMS.values()))}
    task |= {name: list(keyed(document, name).values()) for name in ITEMS}
    task["results"].sort(key=lambda result: clock.parse(result.get("time")) or 0)
    task["constraints"] = document.strings("constraints")
    # A machine that had not synced may archive a task that went on elsewhere.
    if task["status"] == ARCHIVED and last_active(task) > (clock.parse(task.get("ended")) or float("inf")):
        task["status"] = OPEN
        del task["ended"]
    return task


def last_active(task: Task) -> float:
    return clock.parse(task.get("updated")) or clock.parse(task.get("started")) or 0


def brief(task: Task, results: int = _RESULTS_SHOWN) -> str:
    """What matters most comes first, since the context may cut the end."""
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
    """`brief` is what the context shows of an open task."""
    task = read_task(document)
    started = clock.parse(task.get("started"))
    data = {"run": figures(task), "order": [last_active(task), task.get("turn", 0)]}
    if task.get(PROFILE):  # with no text, neither a search nor the context finds it
        return Entry(topic=PROFILE, origin=document.string("origin"), time=started, data=data)
    more = [document.string("context"), document.string("outcome"), *task["constraints"]]
    more += [
        item.get("name") or item["text"] for name in ("steps", "done_when", "results") for item in task[name]
    ]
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


def _furthest_item(base: Any, ours: Any, theirs: Any) -> Any:
    def progress(item: Any) -> tuple[int, str]:
        status = item.get("status") if isinstance(item, dict) else None
        return STEP_STATUSES.index(status) if status in STEP_STATUSES else -1, str(item)

    return max((side for side in (ours, theirs) if side is not None), key=progress)


def _fullest_work(base: Any, ours: Any, theirs: Any) -> Any:
    def size(piece: Any) -> tuple[int, str]:
        return len(str(piece)), str(piece)

    return max((side for side in (ours, theirs) if side is not None), key=size)


class _Rules(dict[str, FieldRule]):
    def get(self, key: str, default: Any = None) -> Any:
        if key.startswith(ITEMS["work"]):
            return _fullest_work
        return _furthest_item if key.startswith((ITEMS["steps"], ITEMS["done_when"])) else super().get(key)


TASK = Kind(
    "task",
    rf"tasks/\d{{4}}-\d\d/{SHARD}(?P<id>[^/]+)\.md",
    TASK_PREFIX,
    _describe,
    merge_rules=_Rules(status=_furthest_status, updated=latest, ended=latest, turn=latest),
    folder="tasks",
)

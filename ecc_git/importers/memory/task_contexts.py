"""A task context of Hermes, as the fields of a task."""

import json
from typing import Any

from ecc_git.core import clock
from ecc_git.importers.memory.items import stamp_of
from ecc_git.kinds.tasks.record import ARCHIVED, DONE, OPEN
from ecc_git.text.digest import digest
from ecc_git.text.names import is_legal_id


def task_fields(context: dict[str, Any]) -> dict[str, Any]:
    """Raises ValueError for a context of another shape."""
    steps = [
        {
            "name": _text(step.get("name")),
            "status": step.get("status"),
            "note": _text(step.get("error") or step.get("result")),
        }
        for step in _objects(context, "steps")
    ]
    results = [
        {"text": text, "step": _text(result.get("step")), "time": stamp_of(result.get("timestamp"))}
        for result in _objects(context, "intermediate_results")
        if (text := _text(result.get("result")))
    ]
    goal, name = _text(context["goal"]), _text(context.get("task_id"))
    started, constraints = stamp_of(context.get("created_at")), context.get("constraints") or []
    updated = stamp_of(context.get("updated_at")) or started
    is_idle = clock.now() - (clock.parse(updated) or clock.now()) >= clock.WEEK
    is_done = bool(steps) and all(step["status"] == "completed" for step in steps)
    status = DONE if is_done else ARCHIVED if is_idle else OPEN
    return {
        "id": name if name and is_legal_id(name) else f"task-{digest(goal, name)}",
        "goal": goal,
        "status": status,
        "origin": "imported",
        "started": started,
        "updated": updated,
        "ended": None if status == OPEN else updated,
        "context": _text(context.get("metadata") or None),
        "constraints": list(map(_text, constraints if isinstance(constraints, list) else [constraints])),
        "steps": steps,
        "results": results,
    }


def _objects(context: dict[str, Any], key: str) -> list[dict[str, Any]]:
    items = context.get(key) or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise ValueError(f"`{key}` is not a list of objects")
    return items


def _text(value: object) -> str:
    if isinstance(value, str | None):
        return (value or "").strip()
    return json.dumps(value, ensure_ascii=False)

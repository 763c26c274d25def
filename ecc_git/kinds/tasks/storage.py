"""Looking tasks up by id, and writing new tasks into a transaction."""

import os
import re
from collections.abc import Mapping
from typing import Any

from ecc_git.core import clock, resources
from ecc_git.core.errors import EccError
from ecc_git.core.locations import scope_folder
from ecc_git.kinds.tasks.record import ITEMS, OPEN
from ecc_git.kinds.tasks.runs import own_scopes
from ecc_git.records.document import render
from ecc_git.store.index.queries import TaskIndex
from ecc_git.store.index.reader import Row
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest
from ecc_git.text.names import slug

_MOST_CANDIDATES = 10


def tasks_of(workspace: Workspace) -> TaskIndex:
    return TaskIndex(workspace.index, own_scopes(workspace))


def task_named(workspace: Workspace, task_id: str) -> Row:
    """Return the task with this id, or the only task whose id starts with it."""
    if not task_id:  # such as a shell variable that was not set
        raise EccError("invalid", "The task's id is empty.", "Give an id, or leave the option out.")
    rows = tasks_of(workspace).by_id_or_prefix(task_id, _MOST_CANDIDATES)
    if not rows:
        hint = "`ecc-git task list` and `ecc-git insights profile` show the ids."
        raise EccError("not-found", f"No task here has the id {task_id}.", hint)
    if len(rows) > 1:
        hint = "Name one: " + ", ".join(row.id for row in rows)
        raise EccError("ambiguous", f"Several tasks start with {task_id}.", hint)
    return rows[0]


def write_task(transaction: Transaction, scope: str, fields: Mapping[str, Any]) -> str:
    """Write a whole task, and return its id. Only `goal` is needed; the schema names the other fields.

    `steps` is a list of {name, status, note}, `done_when` of {text, confirmed} and `results` of
    {text, step, time}; a string stands for the name or text. `feedback` is a list of {rating, tags,
    note, time}, and `work` of {time, seconds, calls, actions, interruptions, playbook, skills}, with
    `calls` as {tool: [ok, failed]}. An observed task has `profile`, and may have `failed`.

    With the same `id` and `started`, it replaces the task, so that an import can be repeated.
    """
    started = fields.get("started") or clock.stamp()
    task_id = str(fields.get("id") or _new_id(fields["goal"]))
    header = {"id": task_id, "goal": fields["goal"], "status": OPEN, "started": started, "updated": started}
    header |= {k: v for k, v in fields.items() if k not in ITEMS and v not in (None, "", [])}
    for name in ITEMS:
        for given in fields.get(name) or ():
            item = _item(name, given)
            header[new_key(name, item, header)] = item
    month = clock.stamp(clock.parse(started))[:7]
    path = transaction.path_for(f"{scope_folder(scope)}/tasks/{month}", f"{task_id}.md")
    transaction.write(path, render(header, resources.template("task.md")))
    return task_id


def new_key(name: str, item: Mapping[str, Any], taken: Mapping[str, Any]) -> str:
    """Derive an item's frontmatter key from its content, so that two machines give one step the same key."""
    if name == "work" and "id" in item:
        return f"{ITEMS[name]}{item['id']}"
    parts = ("rating", "tags", "note", "time") if name == "feedback" else ("name", "text", "step", "time")
    key = ITEMS[name] + digest(*(str(item.get(part)) for part in parts), length=6)
    while key in taken:
        key = ITEMS[name] + digest(key, length=6)
    return key


def _item(name: str, given: str | Mapping[str, Any]) -> dict[str, Any]:
    label = "name" if name == "steps" else "text"
    item: dict[str, Any] = (
        {label: given} if isinstance(given, str) else {k: v for k, v in given.items() if v not in (None, "")}
    )
    if name == "steps":
        item.setdefault("status", "pending")
    elif name == "done_when":
        item.setdefault("confirmed", False)
    return item


def _new_id(goal: str) -> str:
    """Make an id with a random suffix, because two machines can start the same goal in the same second."""
    name = slug(goal, 24, ascii_only=True) if re.search("[A-Za-z]", goal) else "task"
    return f"{name}-{os.urandom(4).hex()}"

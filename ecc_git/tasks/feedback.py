"""What a person thought of a task."""

from collections.abc import Sequence
from typing import Any

from ecc_git import clock
from ecc_git.errors import EccError
from ecc_git.index.reader import Row, slots
from ecc_git.store.messages import ORIGIN
from ecc_git.store.workspace import Workspace
from ecc_git.tasks.figures import RATINGS
from ecc_git.tasks.record import PROFILE, TASK_PREFIX, keyed
from ecc_git.tasks.runs import Run, TaskKind, own_scopes
from ecc_git.tasks.saving import new_key
from ecc_git.text.phrases import one_line

_LONGEST_TAG = 40


def give(
    workspace: Workspace,
    rating: str,
    tags: Sequence[str] = (),
    note: str = "",
    task_id: str | None = None,
    *,
    session: str = "",
    origin: str = "user",
) -> dict[str, Any]:
    """A new rating replaces the task's last, and keeps its tags and note unless others are given."""
    if rating not in RATINGS:
        raise EccError("invalid", f"{rating} is no rating.", "Use good, bad or neutral.")
    labels = list(dict.fromkeys(map(_tag, tags)))
    row = _named(workspace, task_id) if task_id else _latest(workspace, session)
    with workspace.store.transaction() as transaction:
        run = _run(workspace.index.at(row.path) or row)
        given = {"rating": rating, "tags": labels or list(run.tags), "note": note.strip() or run.note}
        if list(given.values()) != [run.rating, list(run.tags), run.note]:
            document = transaction.document(row.path)
            item = {key: value for key, value in given.items() if value} | {"time": clock.stamp()}
            changes = dict.fromkeys(keyed(document, "feedback")) | {new_key("feedback", item, {}): item}
            transaction.write(row.path, document.with_fields(changes).text)
        commit = transaction.commit(f"{TASK_PREFIX}: rate {row.id} {rating}", [(ORIGIN, origin)])
    return {"id": row.id, "summary": run.summary, **given, "commit": commit}


def classes(kinds: Sequence[TaskKind]) -> dict[str, str]:
    """By a run's path, the class of its feedback when that has no tag: the largest kind it is in."""
    return {run.path: kind.name for kind in reversed(kinds) for run in kind.runs}


def listing(found: Sequence[Run], kinds: Sequence[TaskKind]) -> list[dict[str, Any]]:
    """The newest task first."""
    class_of = classes(kinds)
    return [
        {"id": run.id, "summary": run.summary, "started": clock.stamp(run.started), "rating": run.rating}
        | {"tags": list(run.tags), "note": run.note, "classes": classes_of(run, class_of)}
        for run in reversed(found)
        if run.rating
    ]


def classes_of(run: Run, class_of: dict[str, str]) -> list[str]:
    return list(run.tags) or [class_of.get(run.path) or one_line(run.summary, _LONGEST_TAG)]


def _tag(text: str) -> str:
    tag = one_line(text).casefold()
    if not 0 < len(tag) <= _LONGEST_TAG:
        hint = "Name the kind of task in a word or two, and put the rest in the note."
        raise EccError("invalid", f"A tag has 1 to {_LONGEST_TAG} characters.", hint)
    return tag


def _run(row: Row) -> Run:
    return Run(row.id, row.path, row.scope, *row.data["run"])


def _tasks(workspace: Workspace, rest: str, *values: object) -> list[Row]:
    scopes = own_scopes(workspace)
    return workspace.index.where(f"kind = 'task' AND scope IN ({slots(scopes)}) {rest}", *scopes, *values)


def _latest(workspace: Workspace, session: str) -> Row:
    """Given from inside a session, it is not about the work of another that runs beside it."""
    order = "json_extract(data_json, '$.order[0]') DESC, json_extract(data_json, '$.order[1]') DESC, id"
    rows = _tasks(workspace, f"ORDER BY {order} LIMIT 50")
    if not rows:
        hint = "Do some work with the agent first, or start a task with `ecc-git task start GOAL`."
        raise EccError("no-task", "There is no task to rate here.", hint)
    own = (row for row in rows if row.topic != PROFILE or _run(row).session == session)
    return next(own) if any(_run(row).session == session != "" for row in rows) else rows[0]


def _named(workspace: Workspace, task_id: str) -> Row:
    rows = _tasks(workspace, "AND substr(id, 1, ?) = ? ORDER BY id LIMIT 10", len(task_id), task_id)
    if not rows:
        hint = "`ecc-git insights profile` and `ecc-git task list` show the ids."
        raise EccError("not-found", f"No task here has the id {task_id}.", hint)
    if len(rows) > 1 and rows[0].id != task_id:
        hint = "Name one: " + ", ".join(row.id for row in rows)
        raise EccError("ambiguous", f"Several tasks start with {task_id}.", hint)
    return rows[0]

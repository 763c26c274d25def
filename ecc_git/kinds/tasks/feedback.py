"""What a person thought of a task."""

from collections.abc import Sequence
from typing import Any

from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.kinds.tasks.record import PROFILE, RATINGS, TASK_PREFIX, keyed
from ecc_git.kinds.tasks.runs import Run, TaskKind
from ecc_git.kinds.tasks.storage import new_key, task_named, tasks_where
from ecc_git.store.index.reader import Row
from ecc_git.store.messages import ORIGIN
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import one_line

_LONGEST_TAG = 40
_LATEST = 50  # tasks, among which a session's own is looked for


def give(
    workspace: Workspace,
    rating: str,
    tags: Sequence[str] = (),
    note: str = "",
    task_id: str | None = None,
    *,
    session: str = "",
    by_agent: bool = False,
) -> dict[str, Any]:
    """It replaces the task's last rating. The tags stay unless others are given."""
    if rating not in RATINGS:
        raise EccError("invalid", f"{rating} is no rating.", "Use good, bad or neutral.")
    labels = list(dict.fromkeys(map(_tag, tags)))
    row = _latest(workspace, session) if task_id is None else task_named(workspace, task_id)
    with workspace.store.transaction() as transaction:
        run = _run(workspace.index.at(row.path) or row)
        # A note explains its rating: praise that stayed under a bad one would become an avoid rule.
        note = note.strip() or (run.note if rating == run.rating else "")
        given = {"rating": rating, "tags": labels or list(run.tags), "note": note}
        if list(given.values()) != [run.rating, list(run.tags), run.note]:
            document = transaction.document(row.path)
            item = {key: value for key, value in given.items() if value} | {"time": clock.stamp()}
            changes = dict.fromkeys(keyed(document, "feedback")) | {new_key("feedback", item, {}): item}
            transaction.write(row.path, document.with_fields(changes).text)
        origin = "agent" if by_agent or session else "user"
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


def _latest(workspace: Workspace, session: str) -> Row:
    """Given from inside a session, it is not about the work of another that runs beside it."""
    rows = tasks_where(workspace, limit=_LATEST)
    if not rows:
        hint = "Do some work with the agent first, or start a task with `ecc-git task start GOAL`."
        raise EccError("no-task", "There is no task to rate here.", hint)
    own = [row for row in rows if session and _run(row).session == session]
    return next(row for row in rows if not own or row in own or row.topic != PROFILE)

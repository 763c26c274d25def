"""Saving and listing the user's ratings of tasks."""

from collections.abc import Iterator, Sequence
from typing import Any

from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.kinds.tasks.record import RATINGS, TASK_PREFIX, keyed
from ecc_git.kinds.tasks.runs import Run, TaskKind
from ecc_git.kinds.tasks.storage import new_key, task_named, tasks_of
from ecc_git.store.index.queries import PROFILE
from ecc_git.store.index.reader import Row
from ecc_git.store.messages import ORIGIN
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import one_line

_LONGEST_TAG = 40
_LATEST = 50  # how many recent tasks are searched for the session's own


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
    """Rate a task, replacing its previous rating. Its tags stay unless new tags are given."""
    if rating not in RATINGS:
        raise EccError("invalid", f"{rating} is not a rating.", "Use good, bad or neutral.")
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


def classified(found: Sequence[Run], kinds: Sequence[TaskKind]) -> Iterator[tuple[Run, list[str]]]:
    """Yield each rated run with its classes: its tags, or else its largest kind, or else its summary."""
    largest = {run.path: kind.name for kind in reversed(kinds) for run in kind.runs}
    for run in found:
        if run.rating:
            yield run, list(run.tags) or [largest.get(run.path) or one_line(run.summary, _LONGEST_TAG)]


def listing(found: Sequence[Run], kinds: Sequence[TaskKind]) -> list[dict[str, Any]]:
    """Return the rated runs as JSON, newest first."""
    return [
        {"id": run.id, "summary": run.summary, "started": clock.stamp(run.started), "rating": run.rating}
        | {"tags": list(run.tags), "note": run.note, "classes": classes}
        for run, classes in classified(found[::-1], kinds)
    ]


def _tag(text: str) -> str:
    tag = one_line(text).casefold()
    if not 0 < len(tag) <= _LONGEST_TAG:
        hint = "Name the kind of task in a word or two, and put the rest in the note."
        raise EccError("invalid", f"A tag has 1 to {_LONGEST_TAG} characters.", hint)
    return tag


def _run(row: Row) -> Run:
    return Run(row.id, row.path, row.scope, *row.data["run"])


def _latest(workspace: Workspace, session: str) -> Row:
    """Return the latest task. Inside a session, work observed in other sessions is skipped."""
    rows = tasks_of(workspace).latest(_LATEST)
    if not rows:
        hint = "Do some work with the agent first, or start a task with `ecc-git task start GOAL`."
        raise EccError("no-task", "There is no task to rate here.", hint)
    own = [row for row in rows if session and _run(row).session == session]
    return next(row for row in rows if not own or row in own or row.topic != PROFILE)

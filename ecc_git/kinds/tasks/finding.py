"""Looking up a project's tasks in the index."""

from ecc_git.core.errors import EccError
from ecc_git.kinds.tasks.runs import own_scopes
from ecc_git.store.index.reader import Row, slots
from ecc_git.store.workspace import Workspace

_LATEST_FIRST = ", ".join(f"json_extract(data_json, '$.order[{n}]') DESC" for n in (0, 1))
_MOST_CANDIDATES = 10


def tasks_where(workspace: Workspace, condition: str = "1", *values: object, limit: int = -1) -> list[Row]:
    """The one last worked on comes first."""
    scopes = own_scopes(workspace)
    own = f"kind = 'task' AND scope IN ({slots(scopes)})"
    query = f"{own} AND {condition} ORDER BY {_LATEST_FIRST}, id DESC LIMIT ?"
    return workspace.index.where(query, *scopes, *values, limit)


def task_named(workspace: Workspace, task_id: str) -> Row:
    """By its id, or the start of it."""
    if not task_id:  # such as a shell variable that was not set
        raise EccError("invalid", "The task's id is empty.", "Give an id, or leave the option out.")
    rows = tasks_where(workspace, "id = ?", task_id, limit=1) or tasks_where(
        workspace, "instr(id, ?) = 1", task_id, limit=_MOST_CANDIDATES
    )
    if not rows:
        hint = "`ecc-git task list` and `ecc-git insights profile` show the ids."
        raise EccError("not-found", f"No task here has the id {task_id}.", hint)
    if len(rows) > 1:
        hint = "Name one: " + ", ".join(row.id for row in rows)
        raise EccError("ambiguous", f"Several tasks start with {task_id}.", hint)
    return rows[0]

"""The public Python API."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ecc_git.context import lookup
from ecc_git.core.errors import EccError
from ecc_git.core.locations import StrPath
from ecc_git.kinds.opening import load_kinds, open_workspace
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace

if TYPE_CHECKING:
    from ecc_git.kinds.tasks.board import Board
    from ecc_git.kinds.tasks.record import Task

__all__ = ["EccError", "KnowledgeStore", "SearchResult", "open_store"]
Items = str | int | Sequence[str | int]


@dataclass(frozen=True, kw_only=True)
class SearchResult:
    """A record that matches a query. Later versions may add fields, so this is not a tuple."""

    id: str
    kind: str
    text: str
    score: float
    path: str  # relative to the store
    age_days: int | None = None  # for a fact, the days since it was last confirmed
    target: str = ""  # the skill or file that a lesson was written into
    waiting: bool = False  # the fact is only proposed: `id` is that of its proposal, and `path` is empty
    note: str = ""  # for a waiting fact, says so and how to apply it


class KnowledgeStore:
    """The records that apply to the project in which the store was opened, as of the latest commit.

    A task is a dict with the fields of `ecc-git task current --json`, plus `commit` after a change.
    Methods act on the current task unless `task_id` names another. Name a step or a `done_when` item
    by its text or its number.
    """

    def __init__(self, path: StrPath | None = None) -> None:
        opened = open_workspace(path)
        self._root, self._project = opened.store.root, opened.project

    def search(
        self,
        query: str,
        limit: int = 10,
        *,
        kind: str | None = None,
        scope: str | None = None,
        since: str | None = None,
        until: str | None = None,
        at: str | None = None,
    ) -> list[SearchResult]:
        """Return the best matches. Write the filters as for `ecc-git search`: "30d", "2026-01-31"."""
        kinds = [kind] if kind else []
        workspace = self._workspace()
        with workspace.store.in_use():
            hits = lookup.search(workspace, query, limit, kinds, scope, since, until, at)
        return [SearchResult(**hit._asdict()) for hit in hits]

    def start_task(
        self,
        goal: str,
        *,
        steps: Sequence[str] = (),
        done_when: Sequence[str] = (),
        constraints: Sequence[str] = (),
        context: str = "",
    ) -> Task:
        return self._board().start(goal, steps, done_when, constraints, context)

    def current_task(self) -> Task | None:
        return self._board().current()

    def tasks(self, status: str | None = None) -> list[Task]:
        return self._board().listing(status)

    def set_step(self, step: str | int, status: str, *, note: str = "", task_id: str | None = None) -> Task:
        return self._board(task_id).step(str(step), status, note)

    def add_result(self, text: str, *, step: str | int = "", task_id: str | None = None) -> Task:
        return self._board(task_id).result(text, str(step))

    def confirm_done_when(self, items: Items, *, task_id: str | None = None) -> Task:
        return self._board(task_id).confirm(_names(items))

    def finish_task(
        self, outcome: str = "", *, confirm: Items = (), force: bool = False, task_id: str | None = None
    ) -> Task:
        return self._board(task_id).finish(outcome, _names(confirm), force)

    def cancel_task(self, reason: str = "", *, task_id: str | None = None) -> Task:
        return self._board(task_id).cancel(reason)

    def _workspace(self) -> Workspace:
        """Return a new workspace, so that each call is safe in any thread and sees updated team stores."""
        return Workspace(Store(self._root, load_kinds), self._project)

    def _board(self, task_id: str | None = None) -> Board:
        from ecc_git.detect.sources import current_session
        from ecc_git.kinds.tasks.board import Board  # This loads YAML and pygit2, which search avoids.

        return Board(self._workspace(), task_id, session=current_session())


def _names(items: Items) -> list[str]:
    return [str(item) for item in ([items] if isinstance(items, str | int) else items)]


def open_store(path: StrPath | None = None) -> KnowledgeStore:
    """Open the store at `path`, else at `ECC_GIT_STORE`, else the default one."""
    return KnowledgeStore(path)

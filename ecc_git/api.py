"""The public Python API."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ecc_git.context import filters
from ecc_git.context.lookup import SearchResult
from ecc_git.errors import EccError
from ecc_git.opening import open_workspace

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ecc_git.locations import StrPath
    from ecc_git.tasks.board import Board
    from ecc_git.tasks.record import Task

__all__ = ["EccError", "KnowledgeStore", "SearchResult", "open_store"]


class KnowledgeStore:
    """A store, as the project of the working directory sees it. Every call sees the latest commit."""

    def __init__(self, path: StrPath | None = None) -> None:
        self._workspace = open_workspace(path)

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
        """The filters are those of `ecc-git search`, written the same way: "30d", "2026-01-31"."""
        return filters.search(self._workspace, query, limit, [kind] if kind else [], scope, since, until, at)

    def start_task(
        self,
        goal: str,
        *,
        steps: Sequence[str] = (),
        done_when: Sequence[str] = (),
        constraints: Sequence[str] = (),
        context: str = "",
    ) -> Task:
        """A task is a dict, as `task current --json` gives it. A call that saves adds `commit`."""
        return self._board().start(goal, steps, done_when, constraints, context)

    def current_task(self) -> Task | None:
        return self._board().current()

    def tasks(self, status: str | None = None) -> list[Task]:
        return self._board().listing(status)

    def set_step(self, name: str, status: str, *, note: str = "", task: str | None = None) -> Task:
        return self._board(task).step(name, status, note)

    def add_result(self, text: str, *, step: str = "", task: str | None = None) -> Task:
        return self._board(task).result(text, step)

    def confirm_done_when(self, *items: str, task: str | None = None) -> Task:
        return self._board(task).confirm(items)

    def finish_task(
        self, outcome: str = "", *, confirm: Sequence[str] = (), force: bool = False, task: str | None = None
    ) -> Task:
        return self._board(task).finish(outcome, confirm, force)

    def cancel_task(self, reason: str = "", *, task: str | None = None) -> Task:
        return self._board(task).cancel(reason)

    def _board(self, task: str | None = None) -> Board:
        from ecc_git.tasks.board import Board  # a search does without YAML and pygit2

        return Board(self._workspace, task)


def open_store(path: StrPath | None = None) -> KnowledgeStore:
    """Open the store at `path`, else at `ECC_GIT_STORE`, else the default one."""
    return KnowledgeStore(path)

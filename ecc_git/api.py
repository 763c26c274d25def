"""The public Python API."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ecc_git.context.lookup import SearchResult, find
from ecc_git.errors import EccError
from ecc_git.opening import open_workspace

if TYPE_CHECKING:
    from ecc_git.locations import StrPath

__all__ = ["EccError", "KnowledgeStore", "SearchResult", "open_store"]


class KnowledgeStore:
    """A store, as the project of the working directory sees it. Every call sees the latest commit."""

    def __init__(self, path: StrPath | None = None) -> None:
        self._workspace = open_workspace(path)

    def search(self, query: str, limit: int = 10, *, kind: str | None = None) -> list[SearchResult]:
        return find(self._workspace, query, limit, [kind] if kind else [])


def open_store(path: StrPath | None = None) -> KnowledgeStore:
    """Open the store at `path`, else at `ECC_GIT_STORE`, else the default one."""
    return KnowledgeStore(path)

"""Search over every kind of record."""

from collections.abc import Sequence
from typing import NamedTuple

from ecc_git.index.search import search
from ecc_git.store.workspace import Workspace

KINDS = ("instinct",)


class SearchResult(NamedTuple):
    id: str
    kind: str
    text: str
    score: float
    path: str


def find(
    workspace: Workspace, query: str, limit: int, kinds: Sequence[str] = (), scope: str | None = None
) -> list[SearchResult]:
    matches = search(workspace.index, query, workspace.scopes_for(scope), kinds, max(limit, 0))
    return [
        SearchResult(m.row.id, m.row.kind, m.row.text, float(f"{m.score:.4g}"), m.row.path) for m in matches
    ]

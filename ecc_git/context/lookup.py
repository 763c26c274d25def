"""Reading the store, for the command line, MCP and the Python API alike."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ecc_git.index.search import search
from ecc_git.store.workspace import Workspace

KINDS = ("instinct", "edit", "skill", "command", "agent", "fact", "daily", "task")


class SearchResult(NamedTuple):
    id: str
    kind: str
    text: str
    score: float
    path: str


def find(
    workspace: Workspace, query: str, limit: int, kinds: Sequence[str] = (), scope: str | None = None
) -> list[SearchResult]:
    matches = search(
        workspace.index, query, workspace.index.with_teams(workspace.scopes_for(scope)), kinds, max(limit, 0)
    )
    return [
        SearchResult(m.row.id, m.row.kind, m.row.text, float(f"{m.score:.4g}"), m.row.path) for m in matches
    ]


def show(workspace: Workspace, record_id: str, scope: str | None = None) -> dict[str, Any]:
    own = any(row.scope in workspace.scopes for row in workspace.named(record_id))
    row = (None if own else workspace.inherited(record_id)) or workspace.find(record_id, choice=scope)
    return {"id": row.id, "kind": row.kind, "path": row.path, "text": workspace.store.read(row.path)}

"""Reading the store, for the command line, MCP and the Python API alike."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.kinds.memory import trust
from ecc_git.store.index import ranking
from ecc_git.store.index.reader import Row
from ecc_git.store.index.search import Condition
from ecc_git.store.workspace import Workspace

KINDS = ("instinct", "edit", "skill", "command", "agent", "fact", "daily", "task", "playbook", "study")
_MOST_RESULTS = 1_000_000
_LAST_MOMENT = 2**35  # in the year 3058: later ones have no local date everywhere


class Hit(NamedTuple):
    id: str
    kind: str
    text: str
    score: float
    path: str
    age_days: int | None = None  # of a fact, since it was last confirmed


def find(
    workspace: Workspace,
    query: str,
    limit: int,
    kinds: Sequence[str] = (),
    scope: str | None = None,
    *,
    since: float | None = None,
    until: float | None = None,
    at: str | None = None,
    distrusted: bool = False,
) -> list[Hit]:
    """The best matches first. `at` is a commit of the store, and `distrusted` lets hidden facts in."""
    if unknown := [kind for kind in kinds if kind not in KINDS]:
        raise EccError("bad-kind", f"{unknown[0]!r} is not a kind of record.", f"Use {', '.join(KINDS)}.")
    query = query.encode(errors="replace").decode().replace("\0", " ")
    limit = min(max(limit, 0), _MOST_RESULTS)
    live = index = workspace.index
    scopes = workspace.scopes_for(scope)
    if at:
        from ecc_git.store.past import index_at

        index = index_at(workspace.store, at)
    else:
        scopes = live.with_teams(scopes)  # a team's history is not the store's
    among = ranking.Among(scopes, kinds or KINDS, _condition(since, until, distrusted))
    scores = ranking.by_words(index, query, among, limit)
    scores = ranking.with_meaning(scores, index, query, among, live, workspace.store.settings)
    now = clock.now()
    nudged = {row: score * _nudge(row, now) for row, score in scores.items()}
    best = sorted(nudged, key=lambda row: (-nudged[row], -row.weight, row.path))[:limit]
    return [_result(row, nudged[row], now) for row in best]


def _condition(since: float | None, until: float | None, distrusted: bool) -> Condition:
    parts = ["(kind != 'fact' OR weight >= ?)"]
    values: list[object] = [0 if distrusted else trust.HIDDEN_BELOW]
    for operator, moment in ((">=", since), ("<=", until)):
        if moment is not None:
            moment = min(max(moment, 0), _LAST_MOMENT)
            # A daily note's id is a local day, not a moment.
            parts.append(f"CASE kind WHEN 'daily' THEN id {operator} ? ELSE time {operator} ? END")
            values += [clock.local_date(moment), moment]
    return Condition(" AND ".join(parts), tuple(values))


def _nudge(row: Row, now: float) -> float:
    return trust.rank_factor(row.weight, row.decays_from, now) if row.kind == "fact" else 1.0


def _result(row: Row, score: float, now: float) -> Hit:
    age = trust.age_days(row.decays_from, now) if row.kind == "fact" else None
    return Hit(row.id, row.kind, row.text, float(f"{score:.4g}"), row.path, age)


def show(workspace: Workspace, record_id: str, scope: str | None = None) -> dict[str, Any]:
    own = any(row.scope in workspace.scopes for row in workspace.named(record_id))
    row = (None if own else workspace.inherited(record_id)) or workspace.find(record_id, choice=scope)
    return {"id": row.id, "kind": row.kind, "path": row.path, "text": workspace.store.read(row.path)}

"""The instincts that apply somewhere. SQLite writes the JSON, which keeps thousands of them quick."""

import json
from collections import Counter

from ecc_git.core.locations import GLOBAL
from ecc_git.kinds.instincts.confidence import effective
from ecc_git.store.index.reader import Index, slots

_INSTINCT = """json_object(
    'id', id, 'scope', :label, 'trigger', cue, 'action', text,
    'domain', topic, 'origin', origin, 'confidence', weight,
    'effective_confidence', iif(decays_from IS NULL, weight, effective(weight, decays_from)), 'path', path,
    'team', iif(origin = 'team', json_extract(data_json, '$.team'), NULL)
)"""


def as_json(index: Index, scopes: list[str], now: float, per_domain: int | None = None) -> bytes:
    """A JSON list, by scope, domain and confidence."""
    index.db.create_function("effective", 2, lambda weight, since: effective(weight, since, now))
    hidden = list(index.hidden(scopes))
    visible = "AND path NOT IN (SELECT value FROM json_each(:hidden))" if hidden else ""
    query = f"""SELECT CAST(group_concat(item) AS BLOB) FROM (
        SELECT {_INSTINCT} AS item FROM records WHERE kind = 'instinct' AND scope = :scope AND topic = :topic
        {visible} ORDER BY weight DESC, id LIMIT :limit)"""
    groups = sorted(_groups(index, scopes), key=lambda group: (scopes.index(group[0]), group[1]))
    common = {"hidden": json.dumps(hidden), "limit": per_domain or -1}
    values = (common | {"scope": scope, "topic": topic, "label": _label(scope)} for scope, topic, _ in groups)
    pieces = (index.db.execute(query, group).fetchone()[0] for group in values)
    return b"[" + b",".join(filter(None, pieces)) + b"]"


def counts(index: Index, scopes: list[str]) -> dict[str, Counter[str]]:
    """By "project" or "global", then by domain."""
    hidden = [(row.scope, row.topic, -1) for row in index.hidden(scopes).values() if row.kind == "instinct"]
    totals: dict[str, Counter[str]] = {"project": Counter(), GLOBAL: Counter()}
    for scope, domain, count in _groups(index, scopes) + hidden:
        totals[_label(scope)][domain] += count
    return {scope: +domains for scope, domains in totals.items()}


def _label(scope: str) -> str:
    return GLOBAL if scope.endswith(GLOBAL) else "project"


def _groups(index: Index, scopes: list[str]) -> list[tuple[str, str, int]]:
    condition = f"kind = 'instinct' AND scope IN ({slots(scopes)})"
    return index.db.execute(
        f"SELECT scope, topic, count(*) FROM records WHERE {condition} GROUP BY 1, 2", scopes
    ).fetchall()

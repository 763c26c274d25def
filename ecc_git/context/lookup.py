"""Searching the store and showing one record, for the command line, MCP and the Python API alike."""

import re
import time
from collections.abc import Sequence
from typing import NamedTuple

from ecc_git.context import waiting
from ecc_git.core import clock, utf8
from ecc_git.core.errors import EccError
from ecc_git.kinds.memory import trust
from ecc_git.store.index import ranking
from ecc_git.store.index.lessons import as_lesson
from ecc_git.store.index.reader import Row
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import comparable

_MOST_RESULTS = 1_000_000
_UNITS = {"h": 3600, "d": clock.DAY, "w": clock.WEEK}


class Hit(NamedTuple):
    id: str
    kind: str
    text: str
    score: float
    path: str
    age_days: int | None = None  # of a fact, since it was last confirmed
    target: str = ""  # the skill or file that a lesson was written into
    waiting: bool = False  # the fact is only proposed, and `id` is that of its proposal
    note: str = ""  # for a waiting fact, says so and how to apply it


def searchable_kinds(workspace: Workspace) -> list[str]:
    """Ask the index, which is much quicker than loading the kinds, unless there is no store yet."""
    return workspace.index.kind_names("searchable") or workspace.store.kinds.names("searchable")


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
    """Return the best matches first. `at` is a commit of the store, and `distrusted` lets hidden facts in."""
    known = searchable_kinds(workspace)
    if unknown := [kind for kind in kinds if kind not in known]:
        raise EccError("bad-kind", f"{unknown[0]!r} is not a kind of record.", f"Use {', '.join(known)}.")
    query = utf8.well_formed(query).replace("\0", " ")
    limit = min(max(limit, 0), _MOST_RESULTS)
    live = index = workspace.index
    scopes = workspace.scopes_for(scope)
    if at:
        from ecc_git.store.past import index_at

        index = index_at(workspace.store, at)
    else:
        scopes = live.with_teams(scopes)  # a team's history is not the store's
    least_trust = 0 if distrusted else trust.HIDDEN_BELOW
    among = ranking.Among(scopes, kinds or known, ranking.filter_by(since, until, least_trust))
    scores = ranking.by_words(index, query, among, limit)
    scores = ranking.with_meaning(scores, index, query, among, live, workspace.store.settings)
    now = clock.now()
    nudged = {row: score * _nudge(row, now) for row, score in scores.items()}
    best = sorted(nudged, key=lambda row: (-nudged[row], -row.weight, row.path))[:limit]
    hits = [_result(row, nudged[row], now) for row in best]
    if at or (kinds and "fact" not in kinds):
        return hits
    proposed = {
        fact: share
        for fact, share in waiting.matching(workspace, query).items()
        if fact.scope in scopes
        and (since is None or since <= fact.time)
        and (until is None or fact.time <= until)
    }
    return _with_waiting(hits, proposed)[:limit]


def _with_waiting(hits: list[Hit], proposed: dict[waiting.WaitingFact, float]) -> list[Hit]:
    """Add the waiting facts that are not stored yet. One that holds the whole query ranks with the best."""
    stored, best = {comparable(hit.text) for hit in hits if hit.kind == "fact"}, hits[0].score if hits else 1
    new = []
    for fact in sorted(proposed, key=lambda fact: (-fact.time, fact.id)):
        if comparable(fact.text) not in stored:
            note = f"waiting for review: `ecc-git apply {fact.id}`"
            score = float(f"{best * proposed[fact]:.4g}")
            new.append(Hit(fact.id, "fact", fact.text, score, "", waiting=True, note=note))
    return sorted(new + hits, key=lambda hit: -hit.score)


def _nudge(row: Row, now: float) -> float:
    return trust.rank_factor(row.weight, row.decays_from, now) if row.kind == "fact" else 1.0


def _result(row: Row, score: float, now: float) -> Hit:
    age = trust.age_days(row.decays_from, now) if row.kind == "fact" else None
    target = lesson.target if (lesson := as_lesson(row)) else ""
    return Hit(row.id, row.kind, row.text, float(f"{score:.4g}"), row.path, age, target)


def show(workspace: Workspace, record_id: str, scope: str | None = None) -> dict[str, str]:
    own = any(row.scope in workspace.scopes for row in workspace.named(record_id))
    row = (None if own else workspace.inherited(record_id)) or workspace.find(record_id, choice=scope)
    return {"id": row.id, "kind": row.kind, "path": row.path, "text": workspace.store.read(row.path)}


def moment(text: str, end_of_day: bool = False) -> float:
    """Parse a span back from now, or a date. A date alone means the first or last second of that day."""
    if re.fullmatch(r"\d{1,99}[hdw]", text):
        return clock.now() - int(text[:-1]) * _UNITS[text[-1]]
    found = clock.parse(text)
    if found is None:
        hint = "Give a span such as 12h, 30d or 2w, or a date such as 2026-01-31."
        raise EccError("bad-date", f"{text!r} is neither a span nor a date.", hint)
    if found > 0 and re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        time_of_day = (23, 59, 59) if end_of_day else (0, 0, 0)
        return time.mktime((*time.gmtime(found)[:3], *time_of_day, 0, 0, -1))
    return found


def commit_at(store: Store, at: str) -> str:
    from ecc_git.store import past

    if commit := past.commit_named(store, at):
        return commit
    try:
        until = moment(at, end_of_day=True)
    except EccError:
        today = clock.local_date(clock.now())
        hint = f"`ecc-git log` lists commits. A date is like {today}, a span like 30d."
        raise EccError("not-found", f"{at!r} is neither a commit of the store nor a date.", hint) from None
    return past.commit_before(store, until)


def search(
    workspace: Workspace,
    query: str,
    limit: int,
    kinds: Sequence[str],
    scope: str | None,
    since: str | None,
    until: str | None,
    at: str | None = None,
) -> list[Hit]:
    if scope not in (None, "project", "global"):
        raise EccError("bad-scope", f"{scope!r} is not a scope.", "Use project or global.")
    first = moment(since) if since else None
    last = moment(until, end_of_day=True) if until else None
    commit = commit_at(workspace.store, at) if at else None
    return find(workspace, query, limit, kinds, scope, since=first, until=last, at=commit)

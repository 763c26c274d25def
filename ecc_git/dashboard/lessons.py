"""Every instinct of every project and team, with the course of its confidence."""

from collections import defaultdict
from functools import cache
from typing import Any

from ecc_git.core import clock
from ecc_git.kinds.instincts.confidence import effective
from ecc_git.kinds.instincts.record import Events, course
from ecc_git.store.index.reader import TEAM, Index, Row
from ecc_git.store.workspace import Workspace


def lessons(workspace: Workspace) -> list[dict[str, Any]]:
    """The most confident first."""
    index, now, reach = workspace.index, clock.now(), workspace.reach
    events, hidden = _events_by_record(index), index.hidden(reach)
    place = cache(lambda scope: _place(workspace, scope))
    found = [
        _lesson(row, events.get(row.id, []), now)
        | {"place": place(row.scope), "here": row.scope in reach and row.path not in hidden}
        for row in index.where("kind = 'instinct'")
    ]
    return sorted(found, key=lambda lesson: (-lesson["confidence"], lesson["id"]))


def _place(workspace: Workspace, scope: str) -> str:
    if scope.startswith(TEAM):
        return f"team {scope.split(':')[1]}"
    return workspace.scope_name(scope)


def _events_by_record(index: Index) -> dict[str, Events]:
    """Two queries in all, where `story.confidence_steps` makes one for each lesson."""
    subjects = dict(
        index.db.execute("SELECT path, subject FROM about JOIN records ON records.rowid = record")
    )
    found = defaultdict(list)
    for row in index.where("kind = 'evidence'"):
        found[subjects.get(row.path, "")].append((row.scope, row.data | {"id": row.id}))
    return found


def _lesson(row: Row, events: Events, now: float) -> dict[str, Any]:
    data = row.data
    steps = [(data["stated"], "stated", float(data["confidence"])), *course(data, row.scope, events)]
    return {
        "id": row.id,
        "trigger": row.cue,
        "action": row.text,
        "domain": row.topic,
        "origin": row.origin,
        "confidence": effective(row.weight, row.decays_from, now),
        "learned": data["learned"],
        "guard": data.get("guard"),
        "steps": steps,
    }

"""Named queries for the context, for facts, and for tasks and playbooks. The hook runs some of them."""

from collections.abc import Sequence
from typing import Any

from ecc_git.core.lazy import json
from ecc_git.store.index.reader import OWN, Index, Row, slots

PROFILE = "profile"  # the topic of a task that was observed in a session; other tasks have their status
_LATEST_FIRST = "json_extract(data_json, '$.order[0]') DESC, json_extract(data_json, '$.order[1]') DESC"


def best_stable(index: Index, kind: str, scope: str, now: float, limit: int) -> list[Row]:
    """Return the best of the records that qualify for every session."""
    condition = (
        "rowid IN (SELECT rowid FROM records INDEXED BY by_rank WHERE kind = ? AND scope = ?"
        " AND stable_until > 0 AND stable_until > ?"
        " ORDER BY origin != 'user', weight DESC, cue != '', id LIMIT ?)"
    )
    return index.where(condition, kind, scope, now, limit)


def count_stable(index: Index, kind: str, scopes: list[str], now: float) -> int:
    query = f"SELECT count(*) FROM records WHERE kind = ? AND scope IN ({slots(scopes)}) AND stable_until > ?"
    return int(index.db.execute(query, [kind, *scopes, now]).fetchone()[0])


def heaviest(index: Index, kind: str, scope: str, topic: str, limit: int, least: float = 0) -> list[Row]:
    condition = "kind = ? AND scope = ? AND topic = ? AND weight >= ? ORDER BY weight DESC, id LIMIT ?"
    return index.where(condition, kind, scope, topic, least, limit)


def daily_notes_since(index: Index, scopes: list[str], date: str) -> list[Row]:
    """Return the daily notes from this date on, the latest first."""
    condition = f"kind = 'daily' AND scope IN ({slots(scopes)}) AND id >= ? ORDER BY id DESC"
    return index.where(condition, *scopes, date)


def alias_facts(index: Index, scopes: Sequence[str], least_trust: float) -> list[Row]:
    """Return the facts that may give an entity another name, oldest first."""
    condition = f"kind = 'fact' AND scope IN ({slots(scopes)}) AND weight >= ? AND instr(data_json, ?)"
    return index.where(f"{condition} ORDER BY time, id", *scopes, least_trust, '"aliases"')


def key_facts(index: Index, scopes: Sequence[str], now: float) -> list[Row]:
    """Return the facts that qualify for the start of every session."""
    return index.where(f"kind = 'fact' AND scope IN ({slots(scopes)}) AND stable_until > ?", *scopes, now)


class TaskIndex:
    """The tasks of some scopes. Unless a method says otherwise, the task last worked on comes first."""

    def __init__(self, index: Index, scopes: Sequence[str]) -> None:
        self.index = index
        self.scopes = scopes
        self._in_scopes = f"kind = 'task' AND scope IN ({slots(scopes)})"

    def latest(self, limit: int) -> list[Row]:
        return self._latest("1", limit=limit)

    def explicit(self, status: str | None = None, limit: int = -1) -> list[Row]:
        """Return the tasks that someone started, as opposed to those that were observed."""
        return self._latest("topic = ?" if status else "topic != ?", status or PROFILE, limit=limit)

    def by_id_or_prefix(self, task_id: str, limit: int) -> list[Row]:
        exact = self._latest("id = ?", task_id, limit=1)
        return exact or self._latest("instr(id, ?) = 1", task_id, limit=limit)

    def open_during(self, start: str, end: float) -> list[Row]:
        """Return the explicit tasks that were open at any time in a period, the last started first."""
        overlaps = "time <= ? AND ifnull(json_extract(data_json, '$.ended'), '9') >= ?"
        return self._where(f"topic != ? AND {overlaps} ORDER BY time DESC, id", PROFILE, end, start)

    def ended_since(self, status: str, stamp: str) -> list[Row]:
        """Return the tasks that ended with `status` at or after a time, in the order of their ids."""
        return self._where("topic = ? AND json_extract(data_json, '$.ended') >= ? ORDER BY id", status, stamp)

    def run_fields(self, after: float, until: float) -> list[tuple[Any, ...]]:
        """Return the id, path, scope and stored figures of each task that started in a period, unordered."""
        query = f"""SELECT id, path, scope, json_extract(data_json, '$.run') FROM records
            WHERE {self._in_scopes} AND ifnull(time, 0) > ? AND ifnull(time, 0) <= ?"""
        rows = self.index.db.execute(query, [*self.scopes, after, until]).fetchall()
        figures = json.loads(f"[{','.join(row[3] for row in rows)}]")  # one parse is twice as fast as many
        return [(*row[:3], *own) for row, own in zip(rows, figures, strict=True)]

    def _latest(self, condition: str, *values: object, limit: int) -> list[Row]:
        return self._where(f"{condition} ORDER BY {_LATEST_FIRST}, id DESC LIMIT ?", *values, limit)

    def _where(self, condition: str, *values: object) -> list[Row]:
        return self.index.where(f"{self._in_scopes} AND {condition}", *self.scopes, *values)


def tasks_with_status(index: Index, status: str) -> list[Row]:
    return index.where(f"kind = 'task' AND topic = ? AND {OWN}", status)


def tasks_updated_at(index: Index, stamp: str, except_id: str) -> list[Row]:
    condition = "kind = 'task' AND topic != ? AND id != ? AND json_extract(data_json, '$.updated') = ?"
    return index.where(condition, PROFILE, except_id, stamp)


def playbooks_sharing(index: Index, subjects: Sequence[str], at_least: float) -> list[Row]:
    """Return the playbooks that the index lists under `at_least` of these subjects."""
    sharing = f"SELECT record FROM about WHERE subject IN ({slots(subjects)}) GROUP BY 1 HAVING count(*) >= ?"
    rows = index.where(f"rowid IN ({sharing})", *subjects, at_least)
    return [row for row in rows if row.kind == "playbook"]

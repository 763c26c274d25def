"""Questions to the index. The hook asks them too, so this imports the standard library only.

Annotations are not postponed in the hook's named tuples: each would be compiled, at 3 ms for the first.
"""

import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ecc_git.core.lazy import json
from ecc_git.core.locations import GLOBAL

FILE = "index.sqlite"
VERSION = 17  # raise it when the tables, the tokeniser, a validator or a kind's entry changes

TEAM = "team:"  # starts the path and the scope of a team's record
OWN = f"scope NOT LIKE '{TEAM}%'"


def team_path(team: str, path: str) -> str:
    return f"{TEAM}{team}/{path}"


def team_scope(team: str, scope: str) -> str:
    return f"{TEAM}{team}:{scope}"


class Row(NamedTuple):
    path: str
    kind: str
    scope: str
    id: str
    cue: str
    text: str
    topic: str
    origin: str
    weight: float
    decays_from: float | None
    stable_until: float
    data_json: str

    @property
    def data(self) -> dict[str, Any]:
        return dict(json.loads(self.data_json))


COLUMNS = ", ".join(f"records.{name}" for name in Row._fields)


def slots(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))


def read_meta(db: sqlite3.Connection) -> dict[str, str]:
    """Empty for an index that is new, damaged or of another version."""
    try:
        meta = dict(db.execute("SELECT key, value FROM meta"))
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise
        return {}
    return meta if meta.get("version") == str(VERSION) else {}


class Index:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.meta = read_meta(db)

    def is_at(self, head: str | None) -> bool:
        return self.meta.get("head") == (head or "")

    @property
    def file(self) -> str:
        """Empty for an index in memory."""
        return str(self.db.execute("PRAGMA database_list").fetchone()[2])

    @property
    def manifest(self) -> dict[str, Any]:
        return dict(json.loads(self.meta.get("manifest", "{}")))

    @property
    def teams(self) -> dict[str, list[Any]]:
        """By name: the commit in use, and the muted ids."""
        return dict(json.loads(self.meta.get("teams", "{}")))

    def with_teams(self, scopes: list[str]) -> list[str]:
        """One's own come first, and so hide a team's record of the same id."""
        return scopes + [team_scope(team, scope) for scope in scopes for team in self.teams]

    def where(self, condition: str, *values: object) -> list[Row]:
        return list(
            map(Row._make, self.db.execute(f"SELECT {COLUMNS} FROM records WHERE {condition}", values))
        )

    def at(self, path: str) -> Row | None:
        return next(iter(self.where("path = ?", path)), None)

    def named(self, record_id: str, teams_too: bool = False) -> list[Row]:
        """Every record with this id, in any letter case."""
        return self.where(f"id = ? AND {teams_too or OWN} ORDER BY path", record_id)

    def named_any(self, record_ids: Iterable[str]) -> list[Row]:
        """For thousands of ids, since each query takes and frees the file's lock."""
        return self.where(f"id IN (SELECT value FROM json_each(?)) AND {OWN}", json.dumps(list(record_ids)))

    def find(self, kind: str, record_id: str, scopes: Sequence[str]) -> Row | None:
        """The record in the first of `scopes` that has it."""
        rows = [row for row in self.named(record_id, True) if row.kind == kind and row.scope in scopes]
        return min(rows, key=lambda row: scopes.index(row.scope), default=None)

    def about(self, subject: str) -> list[Row]:
        return self.where("rowid IN (SELECT record FROM about WHERE subject = ?)", subject)

    def of_kind(self, kind: str, scopes: Sequence[str] | None = None) -> list[Row]:
        if scopes is None:
            return self.where(f"kind = ? AND {OWN}", kind)
        return self.where(f"kind = ? AND scope IN ({slots(scopes)})", kind, *scopes)

    def visible(self, kind: str, scopes: Sequence[str]) -> list[Row]:
        hidden = self.hidden(scopes)
        return [row for row in self.of_kind(kind, scopes) if row.path not in hidden]

    def hidden(self, scopes: Sequence[str]) -> dict[str, Row]:
        """By path, the records that one with the same id in an earlier scope hides."""
        twins = [row for row in self.where("twin") if row.scope in scopes]
        first: dict[tuple[str, str], Row] = {}
        for row in sorted(twins, key=lambda row: (scopes.index(row.scope), row.path)):
            first.setdefault((row.kind, row.id.lower()), row)
        return {row.path: row for row in twins if first[row.kind, row.id.lower()] is not row}

    def counts(self, kind: str) -> dict[str, int]:
        """By scope."""
        return dict(self.db.execute("SELECT scope, count(*) FROM records WHERE kind = ? GROUP BY 1", [kind]))

    def problems(self) -> list[tuple[str, int, str]]:
        return self.db.execute("SELECT path, line, message FROM problems ORDER BY 1, 2").fetchall()

    def scopes(self, project_ids: Iterable[str]) -> list[str]:
        """Where a project's knowledge is, nearest first: its ids, every id tied to them, then global."""
        family = [project_id for project_id in dict.fromkeys(project_ids) if project_id != GLOBAL]
        ties = [{row.scope, *row.data["former_ids"]} for row in self.of_kind("project")] if family else []
        for member in family:  # grows while it is walked
            family += sorted({other for tie in ties if member in tie for other in tie} - {*family, GLOBAL})
        return [*family, GLOBAL]

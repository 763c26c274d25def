"""The general queries of the index. The hook runs them too, so this imports the standard library only."""

import os
import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ecc_git.core.lazy import json
from ecc_git.core.locations import GLOBAL, StrPath

FILE = "index.sqlite"
VERSION = 22  # raise it when the tables, the tokeniser, a validator or a kind's entry changes
_SEAL = 946_684_800  # the modification time of an index that nothing has touched since we wrote it

TEAM = "team:"  # starts the path and the scope of a team's record
OWN = f"scope NOT LIKE '{TEAM}%'"


def seal(path: StrPath) -> None:
    os.utime(path, (_SEAL, _SEAL))


def is_sealed(path: StrPath) -> bool:
    """Return whether the file is as we left it. Any other must pass a full check before it is trusted."""
    return os.path.isfile(path) and os.path.getmtime(path) == _SEAL


def team_path(team: str, path: str) -> str:
    return f"{TEAM}{team}/{path}"


def team_scope(team: str, scope: str) -> str:
    return f"{TEAM}{team}:{scope}"


class Row(NamedTuple):
    """A record as the index holds it: its place, its `Entry` and its `Standing` (see records/kind.py)."""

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

    @property
    def team(self) -> str:
        """The team that the record is inherited from. It is empty for the person's own record."""
        return self.scope.split(":")[1] if self.scope.startswith(TEAM) else ""


COLUMNS = ", ".join(f"records.{name}" for name in Row._fields)


def slots(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))


def read_meta(db: sqlite3.Connection) -> dict[str, str]:
    """Return what the index says of itself, or nothing if it is new, damaged or of another version."""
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
        """The path of the database. It is empty for an index in memory."""
        return str(self.db.execute("PRAGMA database_list").fetchone()[2])

    @property
    def manifest(self) -> dict[str, Any]:
        return dict(json.loads(self.meta.get("manifest", "{}")))

    @property
    def teams(self) -> dict[str, list[Any]]:
        """The commit in use and the muted ids of each team, by the team's name."""
        return dict(json.loads(self.meta.get("teams", "{}")))

    def with_teams(self, scopes: list[str]) -> list[str]:
        """Add the teams' scopes. They come last, so the person's record hides a team's of the same id."""
        return scopes + [team_scope(team, scope) for scope in scopes for team in self.teams]

    def kind_names(self, capability: str) -> list[str]:
        """Return the kinds with a capability of `Kind`, without loading the kinds and their parsers."""
        return self.meta.get(capability, "").split()

    def where(self, condition: str, *values: object) -> list[Row]:
        """Return the records that meet an SQL condition. Only this package may call it."""
        rows = self.db.execute(f"SELECT {COLUMNS} FROM records WHERE {condition}", values)
        return list(map(Row._make, rows))

    def at(self, path: str) -> Row | None:
        return next(iter(self.where("path = ?", path)), None)

    def named(self, record_id: str, teams_too: bool = False) -> list[Row]:
        """Return every record with this id, in any letter case."""
        return self.where(f"id = ? AND {teams_too or OWN} ORDER BY path", record_id)

    def starting_with(self, start: str, kind: str, limit: int) -> list[Row]:
        """Return records of one kind whose ids start with this text."""
        return self.where(f"kind = ? AND instr(id, ?) = 1 AND {OWN} ORDER BY id LIMIT ?", kind, start, limit)

    def named_any(self, record_ids: Iterable[str]) -> list[Row]:
        """Look up many ids in one query, since each query takes and frees the file's lock."""
        return self.where(f"id IN (SELECT value FROM json_each(?)) AND {OWN}", json.dumps(list(record_ids)))

    def find(self, kind: str, record_id: str, scopes: Sequence[str]) -> Row | None:
        """Return the record from the first of `scopes` that has it."""
        rows = [row for row in self.named(record_id, True) if row.kind == kind and row.scope in scopes]
        return min(rows, key=lambda row: scopes.index(row.scope), default=None)

    def about(self, subject: str) -> list[Row]:
        """Return the records that name this subject, such as the evidence about a lesson."""
        return self.where("rowid IN (SELECT record FROM about WHERE subject = ?)", subject)

    def of_kind(self, kind: str, scopes: Sequence[str] | None = None) -> list[Row]:
        if scopes is None:
            return self.where(f"kind = ? AND {OWN}", kind)
        return self.where(f"kind = ? AND scope IN ({slots(scopes)})", kind, *scopes)

    def latest(self, kind: str, scope: str, topic: str, limit: int) -> list[Row]:
        """Return the newest records of one kind, scope and topic, newest first."""
        condition = "kind = ? AND scope = ? AND topic = ? ORDER BY +time DESC LIMIT ?"
        return self.where(condition, kind, scope, topic, limit)

    def tasks_with_figure(self, scopes: Sequence[str], position: int) -> list[Row]:
        """Return the tasks whose list of figures has some text at this position."""
        condition = f"kind = 'task' AND scope IN ({slots(scopes)}) AND json_extract(data_json, ?) != ''"
        return self.where(condition, *scopes, f"$.run[{position}]")

    def visible(self, kind: str, scopes: Sequence[str]) -> list[Row]:
        hidden = self.hidden(scopes)
        return [row for row in self.of_kind(kind, scopes) if row.path not in hidden]

    def hidden(self, scopes: Sequence[str]) -> dict[str, Row]:
        """Return, by path, the records that are hidden by the same id in an earlier scope."""
        twins = [row for row in self.where("twin") if row.scope in scopes]
        first: dict[tuple[str, str], Row] = {}
        for row in sorted(twins, key=lambda row: (scopes.index(row.scope), row.path)):
            first.setdefault((row.kind, row.id.lower()), row)
        return {row.path: row for row in twins if first[row.kind, row.id.lower()] is not row}

    def counts(self, kind: str) -> dict[str, int]:
        """Return how many records of a kind each scope holds."""
        return dict(self.db.execute("SELECT scope, count(*) FROM records WHERE kind = ? GROUP BY 1", [kind]))

    def counts_by_scope(self) -> dict[str, dict[str, int]]:
        """Return how many records of each kind the person's own scopes hold."""
        counts: dict[str, dict[str, int]] = {}
        query = f"SELECT scope, kind, count(*) FROM records WHERE {OWN} GROUP BY 1, 2"
        for scope, kind, count in self.db.execute(query):
            counts.setdefault(scope, {})[kind] = count
        return counts

    def paths_of_team(self, team: str) -> list[str]:
        paths = "SELECT path FROM records UNION SELECT path FROM problems"
        query = f"SELECT path FROM ({paths}) WHERE instr(path, ?) = 1"
        return [path for (path,) in self.db.execute(query, [team_path(team, "")])]

    def has_any(self, kind: str) -> bool:
        return bool(self.where("kind = ? LIMIT 1", kind))

    def with_topic(self, kind: str, scopes: Sequence[str], topic: str) -> list[Row]:
        condition = f"kind = ? AND scope IN ({slots(scopes)}) AND topic = ? ORDER BY id"
        return self.where(condition, kind, *scopes, topic)

    def problems(self) -> list[tuple[str, int, str]]:
        return self.db.execute("SELECT path, line, message FROM problems ORDER BY 1, 2").fetchall()

    def scopes(self, project_ids: Iterable[str]) -> list[str]:
        """Return a project's scopes, nearest first: its ids, every id linked to them, then global."""
        family = [project_id for project_id in dict.fromkeys(project_ids) if project_id != GLOBAL]
        ties = [{row.scope, *row.data["former_ids"]} for row in self.of_kind("project")] if family else []
        for member in family:  # grows while it is walked
            family += sorted({other for tie in ties if member in tie for other in tie} - {*family, GLOBAL})
        return [*family, GLOBAL]

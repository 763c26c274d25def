"""The index's tables."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from ecc_git.core import files
from ecc_git.core.errors import EccError
from ecc_git.store.index.reader import VERSION

_OLDEST_SQLITE = (3, 30)
_TABLES = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT);
CREATE TABLE records (
    path TEXT UNIQUE, kind TEXT, scope TEXT, id TEXT COLLATE NOCASE, cue TEXT, text TEXT, topic TEXT,
    origin TEXT, data_json TEXT, time REAL, place INTEGER,
    weight REAL DEFAULT 0, decays_from REAL, stable_until REAL DEFAULT 0, twin INTEGER DEFAULT 0
);
CREATE INDEX by_id ON records (id);
CREATE INDEX by_kind ON records (kind, scope, stable_until);
CREATE INDEX by_topic ON records (kind, scope, topic, weight DESC, id);
CREATE INDEX in_sequence ON records (scope, time, place) WHERE place IS NOT NULL;
CREATE TABLE about (subject TEXT COLLATE NOCASE, record INTEGER, PRIMARY KEY (subject, record)) WITHOUT ROWID;
CREATE INDEX subjects ON about (record);
CREATE INDEX twins ON records (twin) WHERE twin;
CREATE INDEX by_rank ON records (kind, scope, origin != 'user', weight DESC, cue != '', id, stable_until)
    WHERE stable_until > 0;
CREATE TABLE problems (path TEXT, line INTEGER, message TEXT);
CREATE INDEX problems_by_path ON problems (path);
CREATE VIRTUAL TABLE words USING fts5 (cue, text, more, tokenize = 'ascii');
CREATE TABLE frequencies (term TEXT PRIMARY KEY, records INTEGER) WITHOUT ROWID;
"""


class _Connection(sqlite3.Connection):
    """A store closes its index. An index that it replaced, or a temporary one, closes with its last user."""

    def __del__(self) -> None:
        self.close()


def connect(path: str | Path) -> sqlite3.Connection:
    # That last user can be the garbage collector, in any thread.
    return sqlite3.connect(path, timeout=60, factory=_Connection, check_same_thread=False)


def create(db: sqlite3.Connection) -> None:
    _check_sqlite()
    db.executescript(f"BEGIN; {_TABLES} INSERT INTO meta VALUES ('version', '{VERSION}'); COMMIT;")


def _check_sqlite() -> None:
    with closing(sqlite3.connect(":memory:")) as db, suppress(sqlite3.OperationalError):
        db.executescript("CREATE VIRTUAL TABLE probe USING fts5 (text); SELECT json('1');")
        if sqlite3.sqlite_version_info >= _OLDEST_SQLITE:
            return
    message = (
        f"ecc-git needs SQLite 3.30 or later with FTS5 and JSON. This Python has {sqlite3.sqlite_version}."
    )
    raise EccError(
        "old-sqlite", message, "Reinstall with another Python: `uv tool install --managed-python`."
    )


def is_damage(error: BaseException) -> bool:
    primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return primary_code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_intact(db: sqlite3.Connection) -> bool:
    """Read the whole index, and return whether its pages and its full-text table are sound."""
    try:
        with db:
            db.execute("INSERT INTO words (words) VALUES ('integrity-check')")
        return bool(db.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")
    except sqlite3.DatabaseError as error:
        if is_damage(error) or error.sqlite_errorcode == sqlite3.SQLITE_ERROR:  # a table is missing
            return False
        raise


def discard(path: Path) -> None:
    for name in (path, f"{path}-journal"):
        files.remove(name)


def in_memory() -> sqlite3.Connection:
    db = connect(":memory:")
    create(db)
    with db:
        db.execute("INSERT INTO meta VALUES ('head', '')")
    return db

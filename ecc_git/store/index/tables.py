"""The index's tables."""

import sqlite3
from pathlib import Path

from ecc_git.store.index.reader import VERSION

_TABLES = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT);
CREATE TABLE records (
    path TEXT UNIQUE, kind TEXT, scope TEXT, id TEXT COLLATE NOCASE, cue TEXT, text TEXT, topic TEXT,
    origin TEXT, data_json TEXT, time REAL,
    weight REAL DEFAULT 0, decays_from REAL, stable_until REAL DEFAULT 0, twin INTEGER DEFAULT 0
);
CREATE INDEX by_id ON records (id);
CREATE INDEX by_kind ON records (kind, scope, stable_until);
CREATE INDEX by_topic ON records (kind, scope, topic, weight DESC, id);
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
    """An index is handed around freely and has no one owner, so it closes with its last user."""

    def __del__(self) -> None:
        self.close()


def connect(path: str | Path) -> sqlite3.Connection:
    # That last user can be the garbage collector, in any thread.
    return sqlite3.connect(path, timeout=60, factory=_Connection, check_same_thread=False)


def create(db: sqlite3.Connection) -> None:
    db.executescript(f"BEGIN; {_TABLES} INSERT INTO meta VALUES ('version', '{VERSION}'); COMMIT;")


def in_memory() -> sqlite3.Connection:
    db = connect(":memory:")
    create(db)
    with db:
        db.execute("INSERT INTO meta VALUES ('head', '')")
    return db

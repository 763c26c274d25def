"""Reading sessions from OpenCode's database, which also holds the person's logins.

The database is opened read-only, and SQLite itself refuses any table but the three below.
A session's path is that of the database, followed by the session's id. Every failure is an OSError.
"""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from pathlib import Path

from ecc_git.core import utf8
from ecc_git.sessions.rows import Row, as_count, as_text, parse_object

_TABLES = ("session", "message", "part")
_BUSY_SECONDS = 2


def _authorise(action: int, table: str | None, *_: str | None) -> int:
    is_allowed = action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION) or (
        action == sqlite3.SQLITE_READ and table in _TABLES
    )
    return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY


@contextmanager
def opened(file: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", _BUSY_SECONDS, uri=True)) as db:
            db.set_authorizer(_authorise)
            db.text_factory = utf8.decode
            yield db
    except (sqlite3.Error, UnicodeError) as error:
        raise OSError(errno.EIO, str(error), str(file)) from None


def sessions(file: Path) -> dict[Path, float]:
    """Return the sessions that a person opened, each with the time of its last change."""
    with opened(file) as db:
        found = db.execute("SELECT id, time_updated FROM session WHERE parent_id IS NULL")
        return {file / id: as_count(time) / 1000 for id, time in found if as_text(id).isidentifier()}


def session(path: Path) -> Row:
    columns = ("id", "parent_id", "directory", "permission", "revert", "time_updated")
    with opened(path.parent) as db:
        found = db.execute(f"SELECT {', '.join(columns)} FROM session WHERE id = ?", [path.name]).fetchone()
    if not found:
        raise FileNotFoundError(errno.ENOENT, "the database has no such session", str(path))
    return dict(zip(columns, found, strict=True))


def revision(path: Path) -> str:
    """Return a text that changes with the session, and not with the others in the database."""
    query = "SELECT count(*), max(time_updated) FROM {} WHERE session_id = ?"
    with opened(path.parent) as db:
        sizes = [db.execute(query.format(table), [path.name]).fetchone() for table in ("message", "part")]
    return ascii([session(path), sizes])


def messages(path: Path) -> Iterator[Row]:
    """Yield each message of a session, in order, with its parts."""
    query = (
        "SELECT message.id, message.data, part.data FROM message JOIN part ON part.message_id = message.id"
        " WHERE message.session_id = ? ORDER BY message.time_created, message.id, part.id"
    )
    with opened(path.parent) as db:
        for (id, data), group in groupby(db.execute(query, [path.name]), lambda row: row[:2]):
            parts = [parse_object(as_text(part)) for _, _, part in group]
            yield parse_object(as_text(data)) | {"id": id, "parts": parts}

"""The queries that choose what a session starts with. Each walks an SQL index, for one scope at a time."""

from ecc_git.store.index.reader import Index, Row, slots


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

"""Index queries for facts."""

from collections.abc import Sequence

from ecc_git.store.index.reader import Index, Row, slots


def alias_facts(index: Index, scopes: Sequence[str], least_trust: float) -> list[Row]:
    """Return the facts that may give an entity another name, oldest first."""
    condition = f"kind = 'fact' AND scope IN ({slots(scopes)}) AND weight >= ? AND instr(data_json, ?)"
    return index.where(f"{condition} ORDER BY time, id", *scopes, least_trust, '"aliases"')


def key_facts(index: Index, scopes: Sequence[str], now: float) -> list[Row]:
    """Return the facts that qualify for the start of every session."""
    return index.where(f"kind = 'fact' AND scope IN ({slots(scopes)}) AND stable_until > ?", *scopes, now)

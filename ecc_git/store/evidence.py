"""Recording events about a record, and restating the value that they move."""

import os
from typing import Any

from ecc_git.core import clock, resources
from ecc_git.core.locations import scope_folder
from ecc_git.records.document import render
from ecc_git.store.index.reader import Index, Row
from ecc_git.store.transaction import Transaction
from ecc_git.text.digest import digest


def add_event(transaction: Transaction, row: Row, event: str, occasion: str | None) -> bool:
    """Record an event, which counts once for each occasion. Return whether it is new."""
    mark = digest(occasion) if occasion else os.urandom(6).hex()
    stated = row.data.get("stated") or 0
    earlier = (other.data for other in events_of(transaction.store.index, row))
    if any((e["event"], e["occasion"]) == (event, mark) and e["time"] >= stated for e in earlier):
        return False
    time = clock.stamp(max(clock.now(), stated))  # another machine's clock may be ahead of ours
    fields = {"record": row.id, "event": event, "time": time, "occasion": mark}
    text = render(fields, resources.template("evidence.md"))
    path = transaction.path_for(f"{scope_folder(row.scope)}/evidence/{time[:7]}", f"{digest(text)}.md")
    is_new = transaction.file(path) is None
    transaction.write(path, text)
    return is_new


def events_of(index: Index, row: Row) -> list[Row]:
    scopes = {row.scope, *row.data.get("promoted_from", ())}
    return [other for other in index.about(row.id) if other.kind == "evidence" and other.scope in scopes]


def stated_now(index: Index, record_id: str, key: str = "confidence_at") -> dict[str, Any]:
    """Return the fields that restate a confidence or trust as of now, so that no past event moves it."""
    now = int(clock.now())
    later = [row.id for row in index.about(record_id) if row.kind == "evidence" and row.data["time"] >= now]
    return {key: clock.stamp(now), "counted": sorted(later) or None}

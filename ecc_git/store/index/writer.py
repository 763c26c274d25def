"""Bringing the index from one commit to another."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable
from typing import get_args

from ecc_git.records.kind import Capability, Kinds
from ecc_git.records.validate import Inspection
from ecc_git.text.tokens import terms

_EVERY_RECORD = ""  # the term whose frequency is the number of searchable records


def update(
    db: sqlite3.Connection,
    kinds: Kinds,
    changes: Iterable[tuple[str, Inspection | None]],
    meta: dict[str, str],
) -> None:
    """Index the changed files in one SQLite transaction. None stands for a deleted file."""
    db.execute("PRAGMA synchronous = NORMAL")
    db.execute("PRAGMA cache_size = -32000")  # kB; a large update holds up no reader until it spills
    writer = _Writer(db, kinds)
    meta = meta | {capability: " ".join(kinds.names(capability)) for capability in get_args(Capability)}
    with db:
        for path, inspection in changes:
            writer.remove(path)
            if inspection:
                writer.add(path, inspection)
        writer.finish()
        db.executemany("REPLACE INTO meta VALUES (?, ?)", meta.items())


class _Writer:
    def __init__(self, db: sqlite3.Connection, kinds: Kinds) -> None:
        self.db = db
        self.kinds = kinds
        self.frequencies: Counter[str] = Counter()
        self.touched: set[str] = set()

    def remove(self, path: str) -> None:
        self.db.execute("DELETE FROM problems WHERE path = ?", [path])
        found = self.db.execute("SELECT rowid, id FROM records WHERE path = ?", [path]).fetchone()
        if found:
            rowid, record_id = found
            subjects = self.db.execute("SELECT subject FROM about WHERE record = ?", [rowid])
            self.touched.update([record_id, *(subject for (subject,) in subjects)])
            self.db.execute("DELETE FROM about WHERE record = ?", [rowid])
            for columns in self.db.execute("SELECT * FROM words WHERE rowid = ?", [rowid]).fetchall():
                self.frequencies.subtract({_EVERY_RECORD, *" ".join(columns).split()})
            self.db.execute("DELETE FROM words WHERE rowid = ?", [rowid])
            self.db.execute("DELETE FROM records WHERE rowid = ?", [rowid])

    def add(self, path: str, inspection: Inspection) -> None:
        place, document, problems = inspection
        self.db.executemany("INSERT INTO problems VALUES (?, ?, ?)", problems)
        if not (place and document):
            return
        entry = place.kind.describe(document)
        shown = (entry.cue, entry.text, entry.topic, entry.origin, json.dumps(entry.data))
        rowid = self.db.execute(
            "INSERT INTO records (path, kind, scope, id, cue, text, topic, origin, data_json, time, place)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (path, place.kind.name, place.scope, place.id, *shown, entry.time, entry.order),
        ).lastrowid
        about = ((subject, rowid) for subject in entry.subjects)
        self.db.executemany("REPLACE INTO about VALUES (?, ?)", about)
        self.touched.update((place.id, *entry.subjects))
        if place.kind.searchable:
            columns = [terms(f"{entry.cue} {entry.name}"), terms(entry.text), terms(entry.more)]
            self.frequencies.update({_EVERY_RECORD}.union(*columns))
            values = (rowid, *map(" ".join, columns))
            self.db.execute("INSERT INTO words (rowid, cue, text, more) VALUES (?, ?, ?, ?)", values)

    def finish(self) -> None:
        self.db.executemany(
            "INSERT INTO frequencies VALUES (?1, ?2) ON CONFLICT (term) DO UPDATE SET records = records + ?2",
            self.frequencies.items(),
        )
        gone = ([term] for term, change in self.frequencies.items() if change < 0)
        self.db.executemany("DELETE FROM frequencies WHERE term = ? AND records = 0", gone)
        for record_id in self.touched:
            self.weigh(record_id)

    def weigh(self, record_id: str) -> None:
        """Fold the evidence into every record of this id, and note whether they can hide each other."""
        query = "SELECT rowid, kind, scope, data_json FROM records WHERE id = ?"
        records = self.db.execute(query, [record_id]).fetchall()
        query = (
            "SELECT scope, id, data_json FROM about JOIN records ON records.rowid = record WHERE subject = ?"
        )
        about = [(s, json.loads(data) | {"id": i}) for s, i, data in self.db.execute(query, [record_id])]
        for rowid, kind, scope, data in records:
            if weigh := self.kinds.by_name[kind].weigh:
                self.db.execute(
                    "UPDATE records SET weight = ?, decays_from = ?, stable_until = ?, twin = ?"
                    " WHERE rowid = ?",
                    (*weigh(json.loads(data), scope, about), len(records) > 1, rowid),
                )

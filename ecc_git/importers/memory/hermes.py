"""Hermes's `memory_store.db`."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from ecc_git.importers.memory.items import Fact, names_in
from ecc_git.importers.memory.text_files import fields_of
from ecc_git.importers.report import Report
from ecc_git.kinds.memory.fact import alias_text


def read_database(path: Path, report: Report) -> Iterator[Fact]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as db:
            db.row_factory = sqlite3.Row
            db.text_factory = lambda data: data.decode(errors="replace")
            yield from _facts(db, path, report)
    except sqlite3.Error as error:
        report.skip(str(path), f"it cannot be read as Hermes's database: {error}")


def _facts(db: sqlite3.Connection, path: Path, report: Report) -> Iterator[Fact]:
    tables = {row["name"] for row in db.execute("SELECT name FROM sqlite_master")}
    entities = defaultdict(list)
    if {"entities", "fact_entities"} <= tables:
        for row in db.execute("SELECT fact_id, name FROM fact_entities JOIN entities USING (entity_id)"):
            entities[row["fact_id"]].append(row["name"])
    for record in map(dict, db.execute("SELECT * FROM facts")):
        source = f"{path}, fact {record.get('fact_id')}"
        record["trust"] = record.get("trust_score", record.get("trust"))
        record |= {"created": record.get("created_at"), "entities": entities[record.get("fact_id")]}
        yield Fact(source, str(record.get("content") or ""), fields_of(record, source, report))
    for entity in map(dict, db.execute("SELECT * FROM entities") if "entities" in tables else ()):
        name = str(entity.get("name"))
        for alias in names_in(entity.get("aliases")):
            yield Fact(f"{path}, entity {name}", alias_text(name, alias), {"category": "general"})

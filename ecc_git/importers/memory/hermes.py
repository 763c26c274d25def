"""Read Hermes's fact database, `memory_store.db`, and its task contexts."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from ecc_git.core import clock, utf8
from ecc_git.importers.memory.items import Fact, fact_fields, names_in, stamp_of
from ecc_git.importers.report import Report
from ecc_git.kinds.memory.fact import alias_text
from ecc_git.kinds.tasks.record import ARCHIVED, DONE, OPEN
from ecc_git.text.digest import digest
from ecc_git.text.names import is_legal_id


def read_database(path: Path, report: Report) -> Iterator[Fact]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as db:
            db.row_factory = sqlite3.Row
            db.text_factory = utf8.decode
            yield from _facts(db, path, report)
    except sqlite3.Error as error:
        report.skip(path, f"the file cannot be read as Hermes's database: {error}")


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
        yield Fact(source, str(record.get("content") or ""), fact_fields(record, source, report))
    for entity in map(dict, db.execute("SELECT * FROM entities") if "entities" in tables else ()):
        name = str(entity.get("name"))
        for alias in names_in(entity.get("aliases")):
            yield Fact(f"{path}, entity {name}", alias_text(name, alias), {"category": "general"})


def task_fields(context: dict[str, Any]) -> dict[str, Any]:
    """Convert a task context to the fields of a task. Raise ValueError if it has another shape."""
    steps = [
        {
            "name": _text(step.get("name")),
            "status": step.get("status"),
            "note": _text(step.get("error") or step.get("result")),
        }
        for step in _objects(context, "steps")
    ]
    results = [
        {"text": text, "step": _text(result.get("step")), "time": stamp_of(result.get("timestamp"))}
        for result in _objects(context, "intermediate_results")
        if (text := _text(result.get("result")))
    ]
    goal, name = _text(context["goal"]), _text(context.get("task_id"))
    started, constraints = stamp_of(context.get("created_at")), context.get("constraints") or []
    updated = stamp_of(context.get("updated_at")) or started
    is_idle = clock.now() - (clock.parse(updated) or clock.now()) >= clock.WEEK
    is_done = bool(steps) and all(step["status"] == "completed" for step in steps)
    status = DONE if is_done else ARCHIVED if is_idle else OPEN
    return {
        "id": name if name and is_legal_id(name) else f"task-{digest(goal, name)}",
        "goal": goal,
        "status": status,
        "origin": "imported",
        "started": started,
        "updated": updated,
        "ended": None if status == OPEN else updated,
        "context": _text(context.get("metadata") or None),
        "constraints": list(map(_text, constraints if isinstance(constraints, list) else [constraints])),
        "steps": steps,
        "results": results,
    }


def _objects(context: dict[str, Any], key: str) -> list[dict[str, Any]]:
    items = context.get(key) or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise ValueError(f"`{key}` is not a list of objects")
    return items


def _text(value: object) -> str:
    if isinstance(value, str | None):
        return (value or "").strip()
    return json.dumps(value, ensure_ascii=False)

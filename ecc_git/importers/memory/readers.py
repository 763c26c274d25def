"""Read other tools' memory: JSON Lines, and Hermes's database and tasks."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from ecc_git.core import clock, utf8
from ecc_git.importers.memory.categories import category_named
from ecc_git.importers.memory.dates import date_field, date_of_value, stamp_of
from ecc_git.importers.memory.items import Fact, Item, Task
from ecc_git.importers.memory.markdown_files import read_markdown
from ecc_git.importers.memory.subjects import adds_to, label, with_subject
from ecc_git.importers.report import Report
from ecc_git.kinds.memory.fact import alias_text
from ecc_git.kinds.tasks.record import ARCHIVED, DONE, OPEN
from ecc_git.text.digest import digest
from ecc_git.text.names import is_legal_id


def names_in(value: object) -> list[str]:
    """Return the names in a list, or in one comma-separated string."""
    parts = value if isinstance(value, list) else str(value or "").replace("，", ",").split(",")
    return [name for part in parts if (name := str(part).strip())]


def json_or_none(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def fact_fields(record: dict[str, Any], source: str, report: Report) -> dict[str, Any]:
    """Return a fact's optional fields from a foreign record, and note the values that are invalid."""
    nested = record.get("metadata")
    record = record | {"created": date_field((nested if isinstance(nested, dict) else {}) | record)}
    trust: Any = record.get("trust")
    is_number = type(trust) in (int, float)  # A bool is not a number here.
    dated = date_of_value(record["created"])
    if dated and dated.doubt:
        report.note(source, dated.warning)
    fields = {
        "category": category_named(record.get("category")),
        "created": clock.stamp(dated.moment) if dated else None,
        "trust": round(trust, 4) if is_number and 0 <= trust <= 1 else None,
    }
    for key, value in fields.items():
        if value is None and record.get(key) not in (None, ""):
            report.note(source, f"its {key}, {str(record[key])[:40]}, was not understood and is left out")
    return fields | {key: names_in(record.get(key)) for key in ("entities", "tags")}


def read_text(path: Path, text: str, report: Report, folders: Sequence[str] = ()) -> Iterator[Item]:
    if path.suffix.lower() in (".json", ".jsonl", ".ndjson") or text.lstrip().startswith("{"):
        return _json(str(path), text, report)
    return read_markdown(path, text, report, folders)


def _json(name: str, text: str, report: Report) -> Iterator[Item]:
    whole = json_or_none(text)
    if isinstance(whole, dict) and "goal" in whole:
        yield Task(name, whole)
        return
    values: Iterator[tuple[int, Any]]
    if isinstance(whole, list | dict):
        values = enumerate(whole if isinstance(whole, list) else [whole], 1)
    else:
        values = ((n, json_or_none(line)) for n, line in enumerate(text.split("\n"), 1) if line.strip())
    for number, value in values:
        source = f"{name}:{number}"
        record = {key.lower(): v for key, v in value.items()} if isinstance(value, dict) else {"text": value}
        said = record.get("text") or record.get("content")
        if isinstance(said, str) and said.strip():
            names = (record.get(key) for key in ("topic", "subject", "title"))
            labels = [label(name) for name in names if isinstance(name, str) and adds_to(name, said)]
            exported = record.keys() >= {"id", "origin", "trust"}
            yield Fact(
                source, with_subject(labels, said), fact_fields(record, source, report), said, exported
            )
        else:
            report.skip(source, "this is not JSON" if value is None else 'this record has no "text"')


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
        record["entities"] = entities[record.get("fact_id")]
        record.pop("updated_at", None)  # Hermes sets it whenever a fact is rated.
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
    return (value or "").strip() if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False)

"""Read other tools' memory: JSON Lines, Markdown lists, Claude Code's files and Hermes's database."""

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from ecc_git.core import clock, utf8
from ecc_git.importers.memory.categories import category_named
from ecc_git.importers.report import Report
from ecc_git.kinds.memory.fact import alias_text
from ecc_git.kinds.tasks.record import ARCHIVED, DONE, OPEN
from ecc_git.records import markdown
from ecc_git.records.document import has_frontmatter, parse
from ecc_git.records.problems import Fault
from ecc_git.text.digest import digest
from ecc_git.text.names import is_legal_id

_LATEST = 4e9  # A larger timestamp is not in seconds.
_HERMES_SEPARATOR = re.compile(r"^[ \t]*§[ \t]*$", re.MULTILINE)
_STAMPED = re.compile(r"\[(\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?)\]\s*")
_INDEX_LINK = re.compile(r"\[[^\]]*\]\(([^)]+\.md)\)")
_MARK = re.compile(r"\s*(?:[-*+]|\d+[.)])(?:\s+|$)(?:\[[ xX]\]\s+)?")
_BULLET = re.compile(r"^([ \t\xa0]*)(?:[•·–●]|[-*+]\xa0)[ \t\xa0]*", re.MULTILINE)


class Fact(NamedTuple):
    source: str
    text: str
    fields: dict[str, Any]


class Day(NamedTuple):
    source: str
    date: str
    lines: list[str]


class Task(NamedTuple):
    source: str
    context: dict[str, Any]


Item = Fact | Day | Task


def stamp_of(value: object) -> str | None:
    moment = value if isinstance(value, int | float) else clock.parse(value) if value else None
    return clock.stamp(moment) if moment and 0 < moment < _LATEST else None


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
    trust: Any = record.get("trust")
    is_number = type(trust) in (int, float)  # A bool is not a number here.
    fields = {
        "category": category_named(record.get("category")),
        "created": stamp_of(record.get("created")),
        "trust": round(trust, 4) if is_number and 0 <= trust <= 1 else None,
    }
    for key, value in fields.items():
        if value is None and record.get(key) not in (None, ""):
            report.note(source, f"its {key}, {str(record[key])[:40]}, was not understood and is left out")
    return fields | {key: names_in(record.get(key)) for key in ("entities", "tags")}


def read_text(path: Path, text: str, report: Report) -> Iterator[Item]:
    if path.suffix.lower() in (".json", ".jsonl", ".ndjson") or text.lstrip().startswith("{"):
        return _json(str(path), text, report)
    if _HERMES_SEPARATOR.search(text) or _is_single_entry(path, text):
        category = "user-preference" if path.name == "USER.md" else None
        entries = enumerate(filter(str.strip, _HERMES_SEPARATOR.split(text)), 1)
        return (Fact(f"{path}, entry {number}", entry, {"category": category}) for number, entry in entries)
    return _markdown(path, text, report)


def _is_single_entry(path: Path, text: str) -> bool:
    if path.name not in ("MEMORY.md", "USER.md") or not text.strip():
        return False
    return markdown.blocks(text)[0].type == "paragraph_open" and not _INDEX_LINK.search(text)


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
            yield Fact(source, said, fact_fields(record, source, report))
        else:
            report.skip(source, "this is not JSON" if value is None else 'this record has no "text"')


def _markdown(path: Path, text: str, report: Report) -> Iterator[Item]:
    if has_frontmatter(text):
        try:
            document = parse(text)
        except Fault as fault:
            report.skip(f"{path}:{fault.line}", str(fault))
            return
        if document.fields.keys() & {"name", "description", "metadata", "type"}:
            metadata = document.fields.get("metadata")
            kind = metadata.get("type") if isinstance(metadata, dict) else document.string("type")
            body = document.body.strip() or document.string("description")
            yield Fact(str(path), body, {"category": category_named(kind)})
            return
        text = "\n" * (document.body_line - 1) + document.body
    date = path.stem if re.fullmatch(r"\d{4}-\d\d-\d\d", path.stem) and clock.parse(path.stem) else ""
    facts = list(_listed(path, _BULLET.sub(r"\1- ", text), report, prose_too=bool(date)))
    if date and facts:
        yield Day(str(path), date, [fact.text for fact in facts])
    else:
        yield from facts


def _listed(path: Path, text: str, report: Report, prose_too: bool) -> Iterator[Fact]:
    """Yield a fact for each top-level list item. A heading or the file's name can give the category."""
    lines, tokens = text.split("\n"), markdown.blocks(text)
    category, items = category_named(path.stem), 0
    # In Hermes's files, what stands above the rule describes the file.
    start = lines.index("---") if category and "---" in lines else 0
    for position, token in enumerate(tokens):
        if not token.map:
            continue
        source, own = f"{path}:{token.map[0] + 1}", lines[token.map[0] : token.map[1]]
        if token.type == "heading_open":
            category = category_named(tokens[position + 1].content) or category_named(path.stem)
        elif token.type == "list_item_open" and token.level == 1:
            items += 1
            yield from _item(path, source, own, category, report)
        elif token.level == 0 and token.type in ("paragraph_open", "fence", "code_block", "table_open"):
            if prose_too:
                yield Fact(source, "\n".join(own), {})
            elif token.map[0] >= start:
                report.skip(source, "this text is not a list item; start each fact with `- `")
    if not items and not prose_too:
        report.skip(path, "the file holds no list of facts")


def _item(path: Path, source: str, lines: list[str], category: str | None, report: Report) -> Iterator[Fact]:
    indent = mark.end() if (mark := _MARK.match(lines[0])) else 0
    text = "\n".join([lines[0][indent:], *(line.removeprefix(" " * indent) for line in lines[1:])]).strip()
    if path.name == "MEMORY.md" and (link := _INDEX_LINK.match(text)) and "://" not in link[1]:
        if not (path.parent / link[1]).is_file():
            report.skip(source, f"the link points to {link[1]}, which is not there")
        return
    stamped = _STAMPED.match(text)
    created = stamp_of(stamped[1]) if stamped else None
    if text := text[stamped.end() :] if stamped and created else text:
        yield Fact(source, text, {"category": category, "created": created})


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
    return (value or "").strip() if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False)

"""Read memory that is kept as text: JSON Lines, Markdown lists, and Claude Code's and Hermes's files."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ecc_git.core import clock
from ecc_git.importers.memory.items import (
    Day,
    Fact,
    Item,
    Task,
    category_named,
    fact_fields,
    json_or_none,
    stamp_of,
)
from ecc_git.importers.report import Report
from ecc_git.records import markdown
from ecc_git.records.document import has_frontmatter, parse
from ecc_git.records.problems import Fault

_HERMES_SEPARATOR = re.compile(r"^[ \t]*§[ \t]*$", re.MULTILINE)
_STAMPED = re.compile(r"\[(\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?)\]\s*")
_INDEX_LINK = re.compile(r"\[[^\]]*\]\(([^)]+\.md)\)")
_MARK = re.compile(r"\s*(?:[-*+]|\d+[.)])(?:\s+|$)(?:\[[ xX]\]\s+)?")
_BULLET = re.compile(r"^([ \t\xa0]*)(?:[•·–●]|[-*+]\xa0)[ \t\xa0]*", re.MULTILINE)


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

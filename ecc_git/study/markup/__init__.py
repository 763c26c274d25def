"""Parsing a study file. `read(text)` returns a Sheet, and `edit.Edit` changes one.

Sections, tables and fields are named by the keys in `vocabulary`. A `line` counts from 1, for messages.
`start` and `end` index `Sheet.lines`, and an end is exclusive.
"""

import re
from bisect import bisect_left
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from typing import Any

from ecc_git.records.document import Document
from ecc_git.records.lines import split_lines
from ecc_git.records.problems import Fault
from ecc_git.study import vocabulary as words
from ecc_git.study.markup.scan import cell_value, frontmatter, outline, raw_cells, unwrapped

_BLOCK = re.compile(r"[`*]*((K|Q)-\d+|(UNIT)-[A-Za-z0-9_.-]+)[`*]*[\s—–:：-]*(.*)")
_FIELD = re.compile(r"( *[-*+]\s+)([^:：\n]+)[:：](.*)")
_DELIMITER = re.compile(r"\s*\|?(\s*:?-+:?\s*\|)+(\s*:?-+:?\s*)?\s*")
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
PLACEHOLDER = re.compile(r"\{\{[A-Z][A-Z0-9_]*\}\}")
_FILE_OF_TYPE = {name: file for file, name in words.DOCUMENT_TYPES.items()}
_NONE = {"none", "n/a", "na", "无"}
_UNFILLED = {"", "待确认", "待生成", "待学习", "待补充", "todo", "tbd"}


def word(value: str) -> str:
    """Normalise a value for comparison by dropping quotes, emphasis, extra spaces and case."""
    return " ".join(value.strip("`\"'* \n").split()).casefold()


def _bare(value: str) -> str:
    bare = word(_COMMENT.sub("", value) if "<" in value else value)
    return bare if bare in (".", "..") else bare.strip("-—–.。…?？ ")  # those two are paths


def is_blank(value: str) -> bool:
    """Return whether a value was left unfilled. `none` is an answer, so it is not blank."""
    return _bare(value) in _UNFILLED or bool(PLACEHOLDER.fullmatch(value.strip("`\"' ")))


def is_empty(value: str) -> bool:
    """Return whether a value is blank or says `none`."""
    return is_blank(value) or _bare(value) in _NONE


def is_true(value: str) -> bool:
    return word(value) in ("true", "yes", "1", "是")


class Row(dict[str, str]):
    """The cells of a table row, by column key. A missing column reads as an empty string."""

    line = 0

    def __missing__(self, key: str) -> str:
        return ""

    @property
    def status(self) -> str:
        return word(self["status"])


@dataclass
class Table:
    line: int
    end: int
    columns: list[str]  # keys; a column of the learner's own goes by its title
    rows: list[Row] = field(default_factory=list)


@dataclass
class Section:
    key: str  # empty for a heading that the format does not name
    title: str
    level: int
    line: int
    end: int  # the next heading of this level or a higher one
    own_end: int  # the next heading of any level

    @property
    def start(self) -> int:
        return self.line


@dataclass
class Block:
    """A card, question or unit: a heading with an id, followed by bullets of `label: value`."""

    id: str
    title: str
    line: int
    end: int
    fields: Row = field(default_factory=Row)
    spans: dict[str, tuple[int, int]] = field(default_factory=dict)  # (start, end) of each field
    parts: dict[str, Section] = field(default_factory=dict)  # the H4s of a UNIT

    def line_of(self, key: str) -> int:
        return self.spans[key][0] + 1 if key in self.spans else self.line


@lru_cache(maxsize=1024)
def _name(title: str) -> str:
    return "".join(word(title).split())


def _keys(*listings: words.Terms) -> dict[str, str]:
    return {_name(wording): key for terms in listings for key, term in terms.items() for wording in term}


@cache
def _column_keys(file: str) -> dict[str, dict[str, str]]:
    return {table: _keys(columns) for table, columns in words.TABLES[file].items()}


class Sheet:
    """A parsed study file, which is never modified. Parsing collects its errors in `faults`."""

    def __init__(self, text: str, file: str | None) -> None:
        self.text = text
        self.lines = split_lines(text)
        self.faults: list[Fault] = []
        self.document: Document | None = None
        try:
            self.document = frontmatter(text)
        except Fault as fault:
            self.faults.append(fault)
        self.front = _front(self.document) if self.document else Row()
        self.file = file or _FILE_OF_TYPE.get(self.front["document_type"], words.LOG)
        self.schema = self.front["schema_version"]
        self.is_current = self.schema == words.SCHEMAS[self.file]
        self.is_older = self.schema in words.OLDER_SCHEMAS[self.file]
        self.body_start = self.document.body_line - 1 if self.document else 0
        self._outline = outline(self.lines, self.body_start)
        self.headings = self._read_headings()
        self.sections = {heading.key: heading for heading in reversed(self.headings) if heading.key}
        self.tables: dict[str, Table] = {}
        for start, end in self._outline.paragraphs:
            self._read_paragraph(start, end)
        self._blocks = self._read_blocks()

    @cached_property
    def language(self) -> str:
        titles = [h.title for h in self.headings if h.key and h.level == 2]
        english = titles and 2 * sum(title.isascii() for title in titles) > len(titles)
        return words.ENGLISH if english else words.CHINESE

    def line_of(self, key: str) -> int:
        """Return the line of a frontmatter key."""
        return self.document.line_of(key) if self.document else 1

    def section_line(self, key: str) -> int:
        return self.sections[key].line if key in self.sections else 1

    def rows(self, table: str) -> list[Row]:
        return self.tables[table].rows if table in self.tables else []

    def row(self, table: str, row_id: str) -> Row | None:
        return next((row for row in self.rows(table) if word(row["id"]) == word(row_id)), None)

    def having(self, table: str, *statuses: str) -> list[Row]:
        return [row for row in self.rows(table) if row.status in statuses]

    def not_having(self, table: str, *statuses: str) -> list[Row]:
        return [row for row in self.rows(table) if row.status not in statuses]

    def labelled(self, table: str) -> dict[str, Row]:
        """Return the rows of a two-column table of items and values, by the key of each item."""
        keys = _keys(words.LABELS[self.file][table])
        return {keys[name]: row for row in self.rows(table) if (name := _name(row["item"])) in keys}

    def values(self, table: str) -> Row:
        return Row({key: row["value"] for key, row in self.labelled(table).items()})

    def blocks(self, prefix: str) -> list[Block]:
        """Return the blocks whose ids have this prefix (`K`, `Q` or `UNIT`), in file order."""
        return self._blocks.get(prefix, [])

    def block(self, block_id: str) -> Block | None:
        return next((b for b in self.blocks(block_id.partition("-")[0]) if b.id == block_id), None)

    def content(self, section: "Section | str") -> str:
        """Return the text under a heading, including its subsections."""
        found = self.sections.get(section) if isinstance(section, str) else section
        return "".join(self.lines[found.start : found.end]).replace("\r\n", "\n").strip() if found else ""

    def last_filled(self, start: int, end: int) -> int:
        """Return the end of a range of lines without its trailing blank ones."""
        while end > start and not self.lines[end - 1].strip():
            end -= 1
        return end

    @cached_property
    def prose(self) -> list[str]:
        """Return `lines` with code blocks and comments blanked out."""
        lines = self.lines.copy()
        for start, end in self._outline.literal:
            lines[start:end] = ["\n"] * (end - start)
        return lines

    def _read_headings(self) -> list[Section]:
        older = [terms for (file, _), terms in words.OLDER_HEADINGS.items() if file == self.file]
        keys = {2: _keys(*older, words.HEADINGS[self.file]), 3: _keys(words.SUBHEADINGS[self.file])}
        keys[4] = keys[3]
        found: list[Section] = []
        unclosed: list[Section] = []
        for number, level, title in self._outline.headings:
            while unclosed and unclosed[-1].level >= level:
                unclosed.pop().end = number
            if found:
                found[-1].own_end = number
            key = keys.get(level, {}).get(_name(title), "")
            found.append(Section(key, title, level, number + 1, len(self.lines), len(self.lines)))
            unclosed.append(found[-1])
        return found

    def _read_paragraph(self, start: int, end: int) -> None:
        for number in range(start + 1, end):
            if _DELIMITER.fullmatch(self.lines[number]):
                return self._read_table(number - 1, end)
        above = next(reversed(self.tables.values()), None)
        if above and self.lines[start].lstrip().startswith("|") and self._adjoins(above, start):
            self.faults.append(
                Fault(start + 1, "this row is cut off from its table", "close the gap above it")
            )

    def _adjoins(self, table: Table, number: int) -> bool:
        return not any(table.line < heading.line <= number for heading in self.headings)

    def _read_table(self, start: int, end: int) -> None:
        titles = [cell_value(cell) for cell in raw_cells(self.lines[start])]
        for key, keys in _column_keys(self.file).items():
            columns = [keys.get(_name(title), f"({title})") for title in titles]
            if set(keys.values()) - set(columns) <= set(words.ADDED_COLUMNS.get((self.file, key), ())):
                break
        else:
            return
        section = self.sections.get(key)
        if key in self.tables and self._adjoins(self.tables[key], start):
            self.faults.append(Fault(start + 1, "this table repeats the one above", "join their rows"))
        elif key not in self.tables or (section and section.start <= start < section.own_end):
            self.tables[key] = self._table(start, end, columns)

    def _table(self, start: int, end: int, columns: list[str]) -> Table:
        table = Table(start + 1, start + 2, columns)
        for number in range(start + 2, end):
            if "|" not in self.lines[number]:
                continue  # a note right under the table
            cells = raw_cells(self.lines[number])
            if len(cells) != len(columns):
                what = f"this row has {len(cells)} cells and its table {len(columns)} columns"
                self.faults.append(Fault(number + 1, what, "write a pipe inside a cell as \\|"))
            row = Row(zip(columns, map(cell_value, cells), strict=False))
            row.line = table.end = number + 1
            if any(row.values()):
                table.rows.append(row)
        return table

    def _read_blocks(self) -> dict[str, list[Block]]:
        kinds = {prefix: _keys(fields) for prefix, (_, fields) in words.BLOCKS[self.file].items()}
        part_keys, items = _keys(words.UNIT_PARTS), self._outline.items
        found: dict[str, list[Block]] = {prefix: [] for prefix in kinds}
        block = None
        for heading in self.headings:
            named = _BLOCK.match(heading.title) if heading.level == 3 else None
            if named and (prefix := named[2] or named[3]) in kinds:
                block = Block(named[1], named[4], heading.line, heading.end)
                block.fields.line = heading.line
                last = heading.own_end if prefix == "UNIT" else heading.end
                for start, end in items[bisect_left(items, (heading.start,)) : bisect_left(items, (last,))]:
                    self._read_field(block, kinds[prefix], start, end)
                found[prefix].append(block)
            elif block and heading.line <= block.end and _name(heading.title) in part_keys:
                block.parts.setdefault(part_keys[_name(heading.title)], heading)
        return found

    def _read_field(self, block: Block, keys: dict[str, str], start: int, end: int) -> None:
        found = _FIELD.match(self.lines[start])
        if not found or not (key := keys.get(_name(found[2]))):
            return
        if key in block.spans:
            self.faults.append(Fault(start + 1, f"{block.id} has `{found[2]}` twice", "keep one"))
            return
        value = found[3].removeprefix("**") if found[2].count("**") == 1 else found[3]
        end = self.last_filled(start, end)
        if end > start + 1:
            indent = re.compile(f"^(?:\t| {{0,{len(found[1])}}})")
            more = (indent.sub("", line, 1).rstrip("\r\n") for line in self.lines[start + 1 : end])
            value = "\n".join([value.rstrip("\r"), *more])
        block.fields[key] = unwrapped(value.strip())
        block.spans[key] = (start, end)


def _front(document: Document) -> Row:
    front = Row({key: as_text(value) for key, value in document.fields.items()})
    for key, span in document.spans.items():
        if isinstance(document.fields.get(key), float):  # micro Step 4.10 is not 4.1
            front[key] = document.header[span.value.offset : span.value_end.offset]
    return front


def as_text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(as_text, value)) or "none"
    return str(value).lower() if isinstance(value, bool) else "" if value is None else str(value).strip()


# A save reads each text to change it, to reconcile it and to check it.
_read = lru_cache(maxsize=8)(Sheet)


def read(text: str, file: str | None = None) -> Sheet:
    """Parse a study file. `file` is LOG, QA or DOCUMENT, and by default the frontmatter decides."""
    sheet = _read(text, None)
    return sheet if file in (None, sheet.file) else _read(text, file)

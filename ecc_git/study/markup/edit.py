"""Rendering and editing the Markdown of a study file. An edit changes only the bytes that it names."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ecc_git.core.errors import EccError
from ecc_git.records.lines import newline_of
from ecc_git.study import vocabulary as words
from ecc_git.study.markup import Block, Row, Section, Sheet, word
from ecc_git.study.markup.scan import as_cell, as_field, as_prose, frontmatter, raw_cells

Values = Mapping[str, str]


def render_row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(as_cell, cells))} |\n"


def render_table(file: str, table: str, language: str, rows: Iterable[Values] = ()) -> str:
    columns = words.TABLES[file][table]
    cells = ([row.get(key, "none") for key in columns] for row in rows)
    titles = [term.of(language) for term in columns.values()]
    return "".join(map(render_row, [titles, ["---"] * len(titles), *cells]))


def with_front(text: str, changes: Mapping[str, Any]) -> str:
    """Return the text with these frontmatter keys set. A value of None removes its key."""
    document = frontmatter(text)
    return document.with_body("").with_fields(changes).with_body(document.body).text


def render_field(term: words.Term, language: str, value: str, prefix: str = "") -> str:
    colon = ": " if language == words.ENGLISH or prefix == "K" else "："
    return as_field(term.of(language) + colon, value)


def render_block(file: str, language: str, block_id: str, title: str, fields: Values) -> str:
    prefix = block_id.partition("-")[0]
    terms = words.BLOCKS[file][prefix][1]
    bullets = (render_field(term, language, fields.get(key, ""), prefix) for key, term in terms.items())
    return f"{_heading(block_id, title)}\n{''.join(bullets)}"


def _heading(block_id: str, title: str) -> str:
    return f"### {block_id} — {' '.join(title.split())}".rstrip("— ") + "\n"


def _known(values: Values, terms: words.Terms) -> Values:
    if unknown := values.keys() - terms.keys():
        raise KeyError(f"{sorted(unknown)} not among {list(terms)}")
    return values


class Edit:
    """A batch of changes to a sheet. Call the methods in any order, then `text()` for the result."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self._front: dict[str, Any] = {}
        self._spans: dict[tuple[int, int], str] = {}
        self._cells: dict[int, list[str]] = {}
        self._new_rows: dict[str, list[dict[str, str]]] = defaultdict(list)
        self._new_blocks: dict[str, tuple[str, dict[str, str]]] = {}
        self._new_fields: dict[int, dict[str, str]] = defaultdict(dict)

    def set_front(self, changes: Mapping[str, Any]) -> None:
        """Set frontmatter keys. A value of None removes its key."""
        self._front.update(changes)

    def append_row(self, table: str, values: Values) -> None:
        """Add a row to a table. Columns that are left out get `none`."""
        self._new_rows[table].append(dict(_known(values, words.TABLES[self.sheet.file][table])))

    def update_row(self, table: str, row: Row, values: Values) -> None:
        """Set cells of a row that was read from this sheet."""
        columns = self.sheet.tables[table].columns
        for key, value in _known(values, words.TABLES[self.sheet.file][table]).items():
            if key in columns and (row[key] != value or row.line in self._cells):
                cells = self._cells.setdefault(row.line, raw_cells(self.sheet.lines[row.line - 1]))
                cells += [" "] * (len(columns) - len(cells))
                cells[columns.index(key)] = f" {as_cell(value)} "

    def put_row(self, table: str, values: Values) -> None:
        """Update the row with this `id`, or append it."""
        if row := self.sheet.row(table, values["id"]):
            self.update_row(table, row, values)
        else:
            self._put_new(table, "id", values)

    def remove_row(self, row: Row) -> None:
        self._spans[row.line - 1, row.line] = ""

    def set_values(self, table: str, values: Values) -> None:
        """Set values in a table of items and values, adding the rows that are missing."""
        labels, rows = words.LABELS[self.sheet.file][table], self.sheet.labelled(table)
        for key, value in _known(values, labels).items():
            if key in rows:
                self.update_row(table, rows[key], {"value": value})
            else:
                self._put_new(table, "item", {"item": labels[key].of(self.sheet.language), "value": value})

    def put_block(self, block_id: str, fields: Values, title: str | None = None) -> None:
        """Add a K or Q block, or set some fields of the one that exists."""
        _known(fields, words.BLOCKS[self.sheet.file][block_id.partition("-")[0]][1])
        if block := self.sheet.block(block_id):
            self._update_block(block, fields, title)
        else:
            old_title, old_fields = self._new_blocks.get(block_id, ("", {}))
            self._new_blocks[block_id] = (old_title if title is None else title, {**old_fields, **fields})

    def set_text(self, section: str, text: str) -> None:
        """Replace the text between a heading and the next heading."""
        found = self._section(section)
        self._spans[found.start, found.own_end] = f"\n{as_prose(text)}\n\n" if text.strip() else "\n"

    def append_text(self, section: str, text: str) -> None:
        found = self._section(section)
        at = self.sheet.last_filled(found.start, found.own_end)
        self._spans[at, at] = self._spans.get((at, at), "") + f"\n{as_prose(text)}\n"

    def replace_lines(self, start: int, end: int, markdown: str) -> None:
        """Replace a range of lines with Markdown that is not escaped."""
        self._spans[start, end] = markdown

    def text(self) -> str:
        lines, newline = self.sheet.lines, newline_of(self.sheet.text)
        rows = {(line - 1, line): f"|{'|'.join(cells)}|\n" for line, cells in self._cells.items()}
        changes = [*self._additions(), *((*span, new) for span, new in (rows | self._spans).items())]
        chunks, done = [], 0
        for start, end, new in sorted(changes, key=lambda change: change[:2]):
            chunks += lines[done:start]
            if chunks and chunks[-1] and not chunks[-1].endswith("\n"):
                chunks.append(newline)
            chunks.append(new.replace("\n", newline))
            done = max(done, end)
        text = "".join(chunks + lines[done:])
        return with_front(text, self._front) if self._front else text

    def _put_new(self, table: str, key: str, values: Values) -> None:
        if row := next((r for r in self._new_rows[table] if word(r.get(key, "")) == word(values[key])), None):
            row.update(_known(values, words.TABLES[self.sheet.file][table]))
        else:
            self.append_row(table, values)

    def _update_block(self, block: Block, fields: Values, title: str | None) -> None:
        prefix = block.id.partition("-")[0]
        if title is not None and title != block.title:
            self._spans[block.line - 1, block.line] = _heading(block.id, title)
        for key, value in fields.items():
            term = words.BLOCKS[self.sheet.file][prefix][1][key]
            bullet = render_field(term, self.sheet.language, value, prefix)
            if key not in block.spans:
                after = max((end for _, end in block.spans.values()), default=block.line)
                self._new_fields[after][key] = bullet
            elif value != block.fields[key] or block.spans[key] in self._spans:
                self._spans[block.spans[key]] = bullet

    def _additions(self) -> Iterable[tuple[int, int, str]]:
        sheet = self.sheet
        for at, bullets in self._new_fields.items():
            yield at, at, "".join(bullets.values())
        for table, rows in self._new_rows.items():
            yield self._added_rows(table, rows)
        for block_id, (title, fields) in self._new_blocks.items():
            prefix = block_id.partition("-")[0]
            blocks = sheet.blocks(prefix)
            last = blocks[-1] if blocks else self._section(words.BLOCKS[sheet.file][prefix][0])
            at = self.sheet.last_filled(last.line, last.end)
            yield at, at, "\n" + render_block(sheet.file, sheet.language, block_id, title, fields)

    def _added_rows(self, key: str, rows: Sequence[Values]) -> tuple[int, int, str]:
        if table := self.sheet.tables.get(key):
            cells = ([row.get(c, "" if c[0] == "(" else "none") for c in table.columns] for row in rows)
            return table.end, table.end, "".join(map(render_row, cells))
        section = self._section(key)
        at = self.sheet.last_filled(section.start, section.own_end)
        return at, at, "\n" + render_table(self.sheet.file, key, self.sheet.language, rows)

    def _section(self, key: str) -> Section:
        if key in self.sheet.sections:
            return self.sheet.sections[key]
        file = self.sheet.file
        title = (words.HEADINGS[file] | words.SUBHEADINGS[file])[key].of(self.sheet.language)
        raise EccError("invalid", f"{file} has no heading `{title}`.", "Put the heading back, then retry.")

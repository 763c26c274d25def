"""Cut a Markdown text into notes, each with the headings, lead-in and parent items that it stands under."""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode

from ecc_git.importers.memory.categories import category_named
from ecc_git.importers.memory.dates import Dated, date_in, date_of_note
from ecc_git.importers.memory.subjects import label
from ecc_git.records import markdown
from ecc_git.text.sentences import split_sentences

SHOWN = 500  # An agent is shown little more of a fact than this many characters.
_LONGEST_LABEL = 80
_BELOW_HEADINGS = 7  # the level of a line in bold that serves as a heading
_FOLDED = 6.5  # the level of the summary of a <details> element
_LISTS = ("bullet_list", "ordered_list")
_MARK = re.compile(r"\s*(?:[-*+]|\d+[.)])(?:\s+|$)(?:\[(?P<box>[ xX])\]\s+)?")
_BULLET = re.compile(r"^([ \t\xa0]*)(?:[•·–●]|[-*+]\xa0)[ \t\xa0]*", re.MULTILINE)
_STAMP = re.compile(r"\[\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?\]\s*")
_BOLD = re.compile(r"(\*\*|__)(?:(?!\1).)*[^.!?。]\1[:：]?")
_COLON = re.compile(r"[:：][*_]*$")
_CONTINUES = re.compile(r"[*_]*(?:why|how to apply|reason)[*_]*[:：]|(?:it|its|they|this|that|these)\b", re.I)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_HTML_HEADING = re.compile(r"<(summary|h[1-6])\b[^<>]*>(.*?)</\1>", re.DOTALL | re.IGNORECASE)
_TAG = re.compile(r"</?[a-z][^<>]*>", re.IGNORECASE)
_ABOUT_THE_FILE = re.compile(r"\W*this (?:memory )?(?:file|document|index)\b", re.IGNORECASE)


class Above(NamedTuple):
    """What the lines above a note say about it."""

    labels: tuple[str, ...] = ()
    date: Dated | None = None
    category: str | None = None
    section: int = 0  # the number of sections that have opened

    def under(self, text: str) -> "Above":
        name = label(text)
        date, category = date_in(text) or self.date, category_named(name) or self.category
        return Above((*self.labels, name), date, category, self.section)


class Note(NamedTuple):
    line: int
    end: int
    text: str
    above: Above
    whole: str  # the outer item, the paragraph or the table that it is from
    is_row: bool = False


class Outline:
    """The notes of a text, in order. `verbatim` keeps every outer item and paragraph just as it is."""

    def __init__(self, text: str, verbatim: bool = False) -> None:
        text = _BULLET.sub(r"\1- ", text)
        self.notes: list[Note] = []
        self.paragraphs: list[str] = []  # all prose and code, whether or not it became a note of its own
        self.title = ""  # the first heading, if it is the only one of its level and nothing precedes it
        self.date: Dated | None = None  # of the whole text
        self.has_list = self.has_sections = False
        self._verbatim = verbatim
        self._lines = text.split("\n")
        self._open: list[tuple[float, Above]] = [(0, Above())]
        self._lead = ""
        self._continued = False  # whether the block before was prose, which this block may continue
        blocks = SyntaxTreeNode(markdown.blocks(text)).children
        blocks = [block for block in blocks if block.type != "html_block" or _html_of(block)]
        if blocks and blocks[0].tag == "h1" and sum(block.tag == "h1" for block in blocks) == 1:
            self.title = blocks.pop(0).children[0].content
        for block, following in zip(blocks, [*blocks[1:], None], strict=False):
            self._read(block, following)

    def passages(self) -> list[Note]:
        """Return the notes, with those of one section and date joined as far as an agent is shown them."""
        joined: list[Note] = []
        for note in self.notes:
            first = joined[-1] if joined else None
            if first and _is_within(note.above, first.above):
                text = textwrap.dedent("\n".join(self._lines[first.line : note.end])).strip()
                text = f"{first.text}\n{note.text}" if first.is_row else text  # The header is not in reach.
                if len(text) <= SHOWN:
                    joined[-1] = first._replace(end=note.end, text=text)
                    continue
            joined.append(note)
        return joined

    @property
    def _above(self) -> Above:
        above = self._open[-1][1]
        return above.under(self._lead) if self._lead else above

    def _read(self, block: SyntaxTreeNode, following: SyntaxTreeNode | None) -> None:
        if block.type not in ("heading", "hr", "table", "html_block", *_LISTS):
            return self._read_prose(block, following)
        self._continued = False
        if block.type == "heading":
            self._open_section(int(block.tag[1]), block.children[0].content)
        elif block.type == "hr":
            self._close(_BELOW_HEADINGS)
        elif block.type == "html_block":
            self._read_html(block)
        elif block.type == "table":
            self._read_table(block)
        elif block.type in _LISTS:
            self.has_list = True
            for item in block.children:
                self._read_outer_item(item, is_last=item is block.children[-1])
        if not (following and following.type in _LISTS and block.type in _LISTS):
            self._lead = ""

    def _close(self, level: float) -> None:
        self._open = [section for section in self._open if section[0] < level]

    def _open_section(self, level: float, heading: str) -> None:
        self.has_sections = self.has_sections or level < _BELOW_HEADINGS
        number = self._above.section + 1
        self._close(level)
        self._lead, self._continued = "", False
        self._open.append((level, self._above.under(heading)._replace(section=number)))

    def _read_html(self, block: SyntaxTreeNode) -> None:
        html = _html_of(block)
        if heading := _HTML_HEADING.search(html):
            level = int(heading[1][1]) if heading[1][1].isdigit() else _FOLDED
            self._open_section(level, _TAG.sub("", heading[2]))
        text = _TAG.sub("", _HTML_HEADING.sub("", html, count=1)).strip()
        self._add(Note(*block.map or (0, 0), text, self._above, ""))
        if "</details>" in html.lower():
            self._close(_FOLDED)

    def _read_prose(self, block: SyntaxTreeNode, following: SyntaxTreeNode | None) -> None:
        whole = "\n".join(self._lines_of(block))
        self.paragraphs.append(whole)
        text = re.sub(r"(?m)^> ?", "", whole).strip() if block.type == "blockquote" else whole.rstrip()
        is_code = block.type in ("fence", "code_block")
        self._lead = ""
        if not is_code:
            text = self._without_dates(text, is_last=following is None)
            if not text or (_ABOUT_THE_FILE.match(text) and not (self.notes or self.has_sections)):
                return
            leads = bool(following and following.type in (*_LISTS, "table"))
            is_bold = len(text) <= _LONGEST_LABEL and _BOLD.fullmatch(text)
            if is_bold and following and not (leads and _COLON.search(text)):
                return self._open_section(_BELOW_HEADINGS, text)
            if leads:
                lead, text = _lead_in(text)
                self._lead_with(lead)
        if text:
            self._add_prose(Note(*block.map or (0, 0), text, self._open[-1][1], whole), is_code)

    def _add_prose(self, note: Note, is_code: bool) -> None:
        last = self.notes[-1] if self._continued and not self._verbatim else None
        if last and (is_code or _COLON.search(last.text) or _CONTINUES.match(note.text)):
            self.notes[-1] = last._replace(end=note.end, text=f"{last.text}\n\n{note.text}")
        else:
            self._add(note)
        self._continued = True

    def _without_dates(self, text: str, is_last: bool) -> str:
        """Take out each line that only gives a date, and date the section or the whole text by it."""
        kept = []
        for line in text.split("\n"):
            dated = date_in(line)
            if not (dated and dated.stands_alone):
                kept.append(line)
            elif is_last and self.notes and not kept:
                self.date = dated
            else:
                if len(self._open) == 1 and not self.notes:
                    self.date = dated
                level, above = self._open.pop()
                self._open.append((level, above._replace(date=dated)))
        return "\n".join(kept).strip()

    def _read_table(self, table: SyntaxTreeNode) -> None:
        rows = [row for part in table.children for row in part.children]
        names, *values = ([cell.children[0].content for cell in row.children] for row in rows)
        whole = "\n".join(self._lines_of(table))
        for row, cells in zip(rows[1:], values, strict=True):
            pairs = [f"{label(n)}: {c}" if label(n) else c for n, c in zip(names, cells, strict=True) if c]
            # Markdown drops the cells that have no column.
            written = re.split(r"(?<!\\)\|", self._lines[_start(row)].strip().removeprefix("|"))
            pairs += filter(None, map(str.strip, written[len(names) :]))
            dated = date_in(cells[0])
            above = self._above._replace(date=dated) if dated and dated.stands_alone else self._above
            self._add(Note(_start(row), _start(row) + 1, "; ".join(pairs), above, whole, is_row=True))

    def _read_outer_item(self, item: SyntaxTreeNode, is_last: bool) -> None:
        lines = "\n".join(self._lines_of(item)).rstrip().split("\n")
        whole, last, above = _unstamped(_item_text(lines)), lines[-1], self._above
        lead = ""
        # To Markdown, a lead-in with no blank line above it belongs to the item before.
        if len(lines) > 1 and not last[0].isspace() and not is_last and self._leads_in(last):
            lead = lines.pop()
        self.notes += self._split(item, _start(item) + len(lines), above, whole)
        if lead:
            self._lead_with(lead)

    def _lead_with(self, lead: str) -> None:
        """Put the next list under a lead-in. One in bold ends a bold heading that has notes of its own."""
        level, above = self._open[-1]
        if level == _BELOW_HEADINGS and _BOLD.fullmatch(lead):
            own = (note.above for note in self.notes if note.above.section == above.section)
            if any(one.labels == above.labels for one in own):
                self._close(_BELOW_HEADINGS)
        self._lead = lead

    def _leads_in(self, line: str) -> bool:
        """Return whether a line between two items names the next ones. In a list with a lead-in, any may."""
        is_plain = len(line) <= _LONGEST_LABEL and not line[0].islower() and not _is_sentence(line)
        return _is_label(line) or (is_plain and bool(self._lead or line.startswith("##")))

    def _split(self, item: SyntaxTreeNode, end: int, above: Above, whole: str) -> Iterator[Note]:
        """Yield an item with its details, or else its parts: on one line, deep nesting cannot be read."""
        start = _start(item)
        text = _item_text(self._lines[start:end])
        if (mark := _MARK.match(self._lines[start])) and mark["box"]:
            above = above.under("Not done" if mark["box"] == " " else "Done")
        lists = [child for child in item.children if child.type in _LISTS]
        inner = [child for one in lists for child in one.children]
        is_deep = any(part.type in _LISTS for child in inner for part in child.children)
        is_dated = any(date_of_note(_item_text(self._lines_of(child))) for child in inner)
        is_parted = is_deep or is_dated or len(text) > SHOWN
        if not (is_parted and inner and item.children[-len(lists) :] == lists) or self._verbatim:
            yield from self._dated(Note(start, end, text, above, whole))
            return
        lead, own = _lead_in(_item_text(self._lines[start : _start(inner[0])]))
        yield from self._dated(Note(start, _start(inner[0]), own, above, whole))
        for child, stop in zip(inner, [*map(_start, inner[1:]), end], strict=True):
            yield from self._split(child, stop, above.under(lead), whole)

    def _add(self, note: Note) -> None:
        self.notes += self._dated(note)

    def _dated(self, note: Note) -> Iterator[Note]:
        """Yield a note with the date that its own text gives, unless it is empty."""
        if not (self._verbatim and note.above.date):
            above = note.above._replace(date=date_of_note(note.text) or note.above.date)
            note = note._replace(text=_unstamped(note.text), above=above)
        if note.text:
            yield note

    def _lines_of(self, node: SyntaxTreeNode) -> list[str]:
        return self._lines[slice(*node.map or (0, 0))]


def _is_within(inner: Above, outer: Above) -> bool:
    return inner._replace(labels=inner.labels[: len(outer.labels)]) == outer


def _start(node: SyntaxTreeNode) -> int:
    return node.map[0] if node.map else 0


def _html_of(block: SyntaxTreeNode) -> str:
    return _COMMENT.sub("", block.content).strip()


def _item_text(lines: list[str]) -> str:
    if lines and lines[0].startswith(("\t", "    ")):
        lines = textwrap.dedent("\n".join(lines)).split("\n")
    first, *rest = lines or [""]
    indent = mark.end() if (mark := _MARK.match(first)) else 0
    return "\n".join([first[indent:], *(line.removeprefix(" " * indent) for line in rest)]).strip()


def _unstamped(text: str) -> str:
    stamp = _STAMP.match(text)
    return text[stamp.end() :] if stamp and date_in(stamp[0]) else text


def _is_label(line: str) -> bool:
    return len(line) <= _LONGEST_LABEL and bool(_COLON.search(line) or _BOLD.fullmatch(line))


def _is_sentence(text: str) -> bool:
    return text.rstrip("*_").endswith((".", "!", "。", "！"))


def _lead_in(text: str) -> tuple[str, str]:
    """Return the part of a paragraph that introduces a list, and the part that is a note of its own."""
    rest, _, last = text.rpartition("\n")
    if _is_label(last) and not last[0].islower():
        return last, rest
    if len(text) <= _LONGEST_LABEL and not _is_sentence(text):
        return text, ""
    sentences = split_sentences(text) or [text]
    if _COLON.search(text):
        return text, text if len(sentences) > 1 or len(text) > 2 * _LONGEST_LABEL else ""
    return sentences[0], text

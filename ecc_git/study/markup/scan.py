"""Low-level Markdown for study files: locating headings, lists and code, and escaping values."""

import json
import re
from typing import NamedTuple

from markdown_it import MarkdownIt

from ecc_git.records.document import Document, parse
from ecc_git.records.lines import split_lines
from ecc_git.records.problems import Fault

# `---` under a line is meant as a rule in these files, never as a heading.
_PARSER = MarkdownIt("commonmark").disable(["inline", "text_join", "lheading", "reference"])
_OPENS_OR_CLOSES = re.compile(r"```|~~~|-->|</|\?>|\]\]>|^- \s*<")
_PIPE = re.compile(r"(?<!\\)\|")
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_WRAPPED = re.compile(r"""(\*\*|[`"'])([\w./:+ ,-]+)\1""")
_FLAT_LINE = re.compile(r"^(\w+:) *(?!true\s|false\s)([^\s>|][^\r\n]*)", re.MULTILINE)
_BLOCK_START = re.compile(r"```|~~~|[#>|]|[-*+] |\d+[.)] ")


class Outline(NamedTuple):
    """The block structure of a Markdown text. Lines count from 0, and an end is exclusive."""

    headings: list[tuple[int, int, str]]  # line, level, title
    items: list[tuple[int, int]]  # of the outermost bullet lists
    paragraphs: list[tuple[int, int]]  # the outermost; tables are among them
    literal: list[tuple[int, int]]  # code and comments, at any depth


def _structural_lines(lines: list[str], first: int) -> list[int]:
    """Return the numbers of the lines that can affect the block structure.

    Plain bullets and rows that follow another cannot, and skipping them spares the parser most of a ledger.
    """
    kept, before = [], ""
    for number in range(first, len(lines)):
        line = lines[number]
        kind = "|" if line[:1] == "|" else "-" if line[:2] == "- " and line[2:3].isalnum() else ""
        if kind and _OPENS_OR_CLOSES.search(line):
            kind = ""
        if not kind or kind != before:
            kept.append(number)
        before = kind
    return kept


def outline(lines: list[str], first: int = 0) -> Outline:
    kept = _structural_lines(lines, first)
    source = "".join(lines[number] for number in kept).replace("\r\n", "\n").replace("\r", " ")
    tokens = _PARSER.parse(source)
    kept.append(len(lines))
    found = Outline([], [], [], [])
    for position, token in enumerate(tokens):
        if not token.map:
            continue
        start, end = kept[token.map[0]], kept[token.map[1]]
        if token.type in ("fence", "code_block") or (
            token.type == "html_block" and token.content.lstrip().startswith("<!--")
        ):
            found.literal.append((start, end))
        elif token.type == "heading_open" and token.level == 0:
            found.headings.append((start, int(token.tag[1]), tokens[position + 1].content))
        elif token.type == "paragraph_open" and token.level == 0:
            found.paragraphs.append((start, end))
        elif token.type == "list_item_open" and token.level == 1 and token.markup in "-*+":
            starts = range(start, kept[token.map[0] + 1])  # this item, and those left out after it
            found.items.extend(zip(starts, (*starts[1:], end), strict=True))
    return found


def frontmatter(text: str) -> Document:
    """Parse frontmatter, accepting the flat non-YAML values of other tools, such as a Windows path."""

    def quoted(line: re.Match[str]) -> str:
        value = line[2].strip().strip("`\"'")
        return f"{line[1]} {json.dumps(value, ensure_ascii=False)}"

    try:
        return parse(text)
    except Fault:
        repaired = parse(_FLAT_LINE.sub(quoted, text))
        return repaired.with_body("".join(split_lines(text)[repaired.body_line - 1 :]))


def unwrapped(value: str) -> str:
    """Strip the backticks, quotes or emphasis around an id or a status."""
    found = _WRAPPED.fullmatch(value) if value[:1] in "`\"'*" else None
    return found[2] if found else value


def raw_cells(line: str) -> list[str]:
    text = line.strip()
    cells = _PIPE.split(text) if "\\" in text else text.split("|")
    return cells[(not cells[0]) : len(cells) - (not cells[-1])]


def cell_value(raw: str) -> str:
    value = raw.strip().replace("\\|", "|")
    if "<" in value or "&" in value:
        value = _BREAK.sub("\n", value).replace("&lt;br", "<br")
    return unwrapped(value)


def _tidy(value: str) -> str:
    return value.replace("\r\n", "\n").replace("\r", "\n").strip()


def as_cell(value: str) -> str:
    return _tidy(value).replace("<br", "&lt;br").replace("|", "\\|").replace("\n", "<br>")


def as_field(label: str, value: str) -> str:
    """Render a bullet. Further lines are indented, so a heading or open fence in them ends with it."""
    first, *rest = _tidy(value).split("\n")
    if rest and _BLOCK_START.match(first):
        first, rest = "", [first, *rest]
    head = label + first if first else label.rstrip()
    return "".join([f"- {head}\n", *(f"  {line}\n" if line else "\n" for line in rest)])


def as_quote(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.split("\n"))


def as_prose(text: str, deepest: int = 6) -> str:
    """Escape free text so that it has no heading down to level `deepest` and leaves no block open."""
    lines = [f"{line}\n" for line in _tidy(text).split("\n")]
    while True:
        found = outline([*lines, "\n", "# end\n"])
        headings = [line for line, level, _ in found.headings if level <= deepest]
        for number in headings:
            if number < len(lines):
                lines[number] = lines[number].replace("#", "\\#", 1)
        if len(lines) + 1 in headings:
            return "".join(lines).rstrip()
        opening = lines[found.literal[-1][0]] if found.literal and found.literal[-1][1] > len(lines) else ""
        if fence := re.match(r" *(`{3,}|~{3,})", opening):
            lines.append(f"{fence[1]}\n")
        else:  # HTML that is never closed
            lines = [re.sub(r"^( {0,3})<", r"\1\\<", line) for line in lines]

"""Find and edit the sections of a Markdown text. Lines count from 0, and an end is exclusive."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from ecc_git.records.lines import split_lines

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token


class Section(NamedTuple):
    title: str
    level: int
    heading: int
    start: int  # the line after the heading
    end: int  # the next heading of this level or a higher one


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])


@lru_cache(maxsize=8)
def blocks(text: str) -> "list[Token]":
    text = text.replace("#\xa0", "# ")  # a heading pasted from a web page, or typed with Option held
    return _parser().parse(text.replace("\r\n", "\n").replace("\r", " "))


@lru_cache(maxsize=16384)  # A large save parses each record to validate it, and again to index it.
def sections(text: str) -> tuple[Section, ...]:
    tokens = blocks(text)
    found: list[Section] = []
    unclosed: list[int] = []
    has_hashes = False
    last = len(split_lines(text))
    for position, token in enumerate(tokens):
        if token.type == "heading_open" and token.level == 0 and token.map:
            if token.markup == "-" and has_hashes:
                continue  # among `##` headings, `---` under a line is meant as a rule
            has_hashes = has_hashes or token.markup == "##"
            level = int(token.tag[1])
            while unclosed and found[unclosed[-1]].level >= level:
                closed = unclosed.pop()
                found[closed] = found[closed]._replace(end=token.map[0])
            unclosed.append(len(found))
            found.append(Section(tokens[position + 1].content, level, token.map[0], token.map[1], last))
    return tuple(found)


def find_section(text: str, *titles: str) -> Section | None:
    wanted = {title.casefold() for title in titles}
    return next((s for s in sections(text) if s.title.strip("*_:： ").casefold() in wanted), None)


def content(text: str, section: Section) -> str:
    return "".join(split_lines(text)[section.start : section.end]).replace("\r\n", "\n").strip()


def with_content(text: str, section: Section, new: str, newline: str) -> str:
    """Replace the text under a section's heading, keeping the blank lines around it."""
    lines = split_lines(text)
    before, old = "".join(lines[: section.start]), "".join(lines[section.start : section.end])
    if not before.endswith("\n"):
        before += newline
    start = old.rfind("\n", 0, len(old) - len(old.lstrip())) + 1 if old.strip() else 0
    rest = old[len(old.rstrip()) :] if old.strip() else newline + old
    return before + old[:start] + new.replace("\n", newline) + rest + "".join(lines[section.end :])

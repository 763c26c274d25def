"""The manual's pages, and the examples and links in them.

A `console` block holds commands after "$ ", each followed by its output. An `sh` block holds commands alone.
"""

import functools
import re
from typing import NamedTuple

from markdown_it import MarkdownIt

from tests.support.world import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
_NOT_RUN = "<!-- not run: "  # stands before an `sh` block, and gives the reason


class Example(NamedTuple):
    command: str
    runs: bool = True
    output_lines: slice | None = None  # where the page shows the output, if it does


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def examples(page):
    """Return the page's examples in order."""
    found, previous = [], ""
    for token in tokens(page):
        if token.type == "fence" and token.info == "console":
            found += _console_examples(token)
        elif token.type == "fence" and token.info == "sh":
            found += _shell_examples(token, runs=not previous.startswith(_NOT_RUN))
        previous = token.content
    return found


def _console_examples(block):
    lines = dict(enumerate(block.content.splitlines(), block.map[0] + 1))
    starts = [number for number, line in lines.items() if line.startswith("$ ")]
    assert starts[:1] == [min(lines)], f"The block at line {min(lines)} does not start with a command."
    ends = [*starts[1:], max(lines) + 1]
    return [
        Example(lines[start].removeprefix("$ "), output_lines=slice(start + 1, end))
        for start, end in zip(starts, ends, strict=True)
    ]


def _shell_examples(block, runs):
    """Return the lines that call ecc-git. A loop is one example."""
    commands = re.findall(r"^while (?s:.*?)^done.*|^.+", block.content, re.MULTILINE)
    return [Example(command, runs) for command in commands if re.search(r"(^|\| )ecc-git ", command)]


def links(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    return [target for child in inline if (target := child.attrGet("href") or child.attrGet("src"))]


@functools.cache
def anchors(page):
    parsed = tokens(page)
    titles = (parsed[at + 1].content for at, token in enumerate(parsed) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

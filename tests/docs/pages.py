"""The manual's pages, and the examples in them."""

import re
from typing import NamedTuple

from markdown_it import MarkdownIt

from tests.support.world import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
_NOT_RUN = "<!-- not run: "  # before a block, with the reason


class Example(NamedTuple):
    text: str
    runs: bool


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def examples(page):
    """Each line of an `sh` block that calls ecc-git. A loop is one example."""
    found, before = [], ""
    for token in tokens(page):
        if token.type == "fence" and token.info == "sh":
            for text in re.findall(r"^while (?s:.*?)^done.*|^.+", token.content, re.MULTILINE):
                if re.search(r"(^|\| )ecc-git ", text):
                    found.append(Example(text, not before.startswith(_NOT_RUN)))
        before = token.content
    return found


def links(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    return [target for child in inline if (target := child.attrGet("href") or child.attrGet("src"))]


def anchors(page):
    parsed = tokens(page)
    titles = (parsed[at + 1].content for at, token in enumerate(parsed) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

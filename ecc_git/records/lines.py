"""Split text into lines the way git and Markdown count them."""

import re


def split_lines(text: str) -> list[str]:
    """Return the lines with their ends. `str.splitlines` would also cut at form feeds and Unicode breaks."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def newline_of(text: str) -> str:
    return "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"

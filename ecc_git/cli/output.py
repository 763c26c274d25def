"""Terminal output. Control characters are replaced, so that stored text cannot send escape codes."""

import io
import json
import os
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

import click

from ecc_git.core.errors import EccError

_CONTROLS = dict.fromkeys((*range(32), *range(127, 160), *range(8234, 8239), *range(8294, 8298)), "�")
_CONTROLS |= {ord("\n"): "\n", ord("\t"): "\t", ord("\r"): ""}
_STYLES: dict[str, dict[str, Any]] = {
    "title": {"bold": True},
    "dim": {"dim": True},
    "good": {"fg": "green"},
    "bad": {"fg": "red"},
    "warn": {"fg": "yellow"},
    "name": {"fg": "cyan"},
}
_DIFF_STYLES = {"+": "good", "-": "bad", "@": "name"}
# How many items an activity needs before it gets a progress bar. Any other activity needs 2,000.
_WORTH_A_BAR = {"Reading sessions": 2, "Asking the model": 1, "Embedding": 50}

Part = str | tuple[str, str]  # text, or (text, style)


def prepare_streams() -> None:
    """Print `?` for a character that the terminal cannot encode, instead of failing."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


def printable(text: str) -> str:
    """Replace control characters and bidirectional overrides with a visible mark."""
    return text.translate(_CONTROLS)


def say(*parts: Part, err: bool = False) -> None:
    line = "".join(
        printable(part) if isinstance(part, str) else click.style(printable(part[0]), **_STYLES[part[1]])
        for part in parts
    )
    click.echo(line, err=err, color=False if os.environ.get("NO_COLOR") else None)


def warn(*lines: str) -> None:
    for line in lines:
        say((line, "warn"), err=True)


def print_json(result: dict[str, Any]) -> None:
    """Print a result as one JSON object. A value of type bytes is taken to be encoded JSON."""
    encoded = {key: v if isinstance(v, bytes) else json.dumps(v).encode() for key, v in result.items()}
    sys.stdout.flush()
    write = sys.stdout.buffer.write  # Joining the pieces first would copy megabytes twice.
    write(b"{")
    for number, (key, value) in enumerate(encoded.items()):
        write(b'%b"%b": ' % (b", " * bool(number), key.encode()))
        write(value)
    write(b"}\n")


def fail(error: EccError, as_json: bool) -> None:
    if as_json:
        fields = {"code": error.code, "message": error.message, "hint": error.hint}
        print_json({"error": fields, **error.details})
    else:
        say(("Error: ", "bad"), error.message, err=True)
        say(("Hint: ", "dim"), error.hint, err=True)


def table(rows: Sequence[Sequence[Part]], indent: str = "", if_empty: str = "") -> None:
    """Print rows in aligned columns. The last column may have any width."""
    if if_empty and not rows:
        say(if_empty)
    used = [[_width(cell if isinstance(cell, str) else cell[0]) for cell in row[:-1]] + [0] for row in rows]
    widths = [max(column) for column in zip(*used, strict=True)]
    for row, cells in zip(rows, used, strict=True):
        gaps = [" " * (width - cell + 2) for width, cell in zip(widths, cells, strict=True)]
        say(indent, *[part for pair in zip(row, gaps, strict=True) for part in pair][:-1])


def listed(title: Part, lines: Sequence[Part | list[Part]], most: int, flag: str = "--json") -> None:
    """Print a title and at most `most` lines under it. Print nothing if there are no lines."""
    if lines:
        say(title)
        for line in lines[:most]:
            say("  ", *(line if isinstance(line, list) else [line]))
        more(len(lines) - most, flag)


def more(count: int, flag: str = "--json", indent: str = "  ") -> None:
    """Say how many items were left out of a list, and which flag shows them."""
    if count > 0:
        say((f"{indent}and {count} more, which {flag} lists", "dim"))


def _width(text: str) -> int:
    """Return the width in terminal cells. A Chinese character takes two, and a combining accent none."""
    if text.isascii():
        return len(text)
    shown = (letter for letter in text if unicodedata.category(letter) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in shown)


def bar(share: float) -> str:
    full, empty = "█░" if "utf" in (sys.stdout.encoding or "").lower() else "#."
    cells = round(share * 10)
    return full * cells + empty * (10 - cells)


def diff(path: str, old: str, new: str) -> None:
    for line in diff_lines(path, old, new):
        say(line)


def diff_lines(path: str, old: str, new: str) -> Iterator[Part]:
    from difflib import unified_diff

    labels = (path if old else "/dev/null", path if new else "/dev/null")
    for line in unified_diff(old.splitlines(), new.splitlines(), *labels, lineterm=""):
        style = "title" if line.startswith(("--- ", "+++ ")) else _DIFF_STYLES.get(line[0])
        yield (line, style) if style else line


def progress(items: list[Any], what: str) -> Iterator[Any]:
    if len(items) < _WORTH_A_BAR.get(what, 2000) or not sys.stderr.isatty():
        return iter(items)
    from rich.console import Console
    from rich.progress import track

    return iter(track(items, what, console=Console(stderr=True), transient=True))

"""The one way to print. Whatever a record or a message holds, it reaches the terminal as plain text."""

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
_WORTH_A_BAR = {"Reading sessions": 2, "Asking the model": 1, "Embedding": 50}

Part = str | tuple[str, str]  # text, or (text, style)


def prepare_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


def printable(text: str) -> str:
    """The text with a mark in place of each character that could steer a terminal."""
    return text.translate(_CONTROLS)


def say(*parts: Part, err: bool = False) -> None:
    line = "".join(
        printable(part) if isinstance(part, str) else click.style(printable(part[0]), **_STYLES[part[1]])
        for part in parts
    )
    click.echo(line, err=err, color=False if os.environ.get("NO_COLOR") else None)


def warn(text: str) -> None:
    say((text, "warn"), err=True)


def print_json(result: dict[str, Any]) -> None:
    """A value of bytes is JSON already."""
    encoded = {key: v if isinstance(v, bytes) else json.dumps(v).encode() for key, v in result.items()}
    sys.stdout.flush()
    write = sys.stdout.buffer.write  # piece by piece, since joining would copy megabytes twice
    write(b"{")
    for number, (key, value) in enumerate(encoded.items()):
        write(b'%b"%b": ' % (b", " * bool(number), key.encode()))
        write(value)
    write(b"}\n")


def fail(error: EccError, as_json: bool) -> None:
    if as_json:
        print_json(
            {"error": {"code": error.code, "message": error.message, "hint": error.hint}, **error.details}
        )
    else:
        say(("Error: ", "bad"), error.message, err=True)
        say(("Hint: ", "dim"), error.hint, err=True)


def table(rows: Sequence[Sequence[Part]], indent: str = "") -> None:
    """Aligned columns; the last may be of any length."""
    used = [[_width(cell if isinstance(cell, str) else cell[0]) for cell in row[:-1]] + [0] for row in rows]
    widths = [max(column) for column in zip(*used, strict=True)]
    for row, cells in zip(rows, used, strict=True):
        gaps = [" " * (width - cell + 2) for width, cell in zip(widths, cells, strict=True)]
        say(indent, *[part for pair in zip(row, gaps, strict=True) for part in pair][:-1])


def listed(title: Part, lines: Sequence[Part | list[Part]], most: int) -> None:
    """A titled list, if there is anything in it. A line of several parts is a list."""
    if lines:
        say(title)
        for line in lines[:most]:
            say("  ", *(line if isinstance(line, list) else [line]))
        more(len(lines) - most)


def more(count: int, flag: str = "--json", indent: str = "  ") -> None:
    """The last line of a list that was cut short."""
    if count > 0:
        say((f"{indent}and {count} more, which {flag} lists", "dim"))


def _width(text: str) -> int:
    """In a terminal's cells: two for a Chinese character, none for an accent."""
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
        style = (
            "title" if line[:4] in ("--- ", "+++ ") else {"+": "good", "-": "bad", "@": "name"}.get(line[0])
        )
        yield (line, style) if style else line


def progress(items: list[Any], what: str) -> Iterator[Any]:
    if len(items) < _WORTH_A_BAR.get(what, 2000) or not sys.stderr.isatty():
        return iter(items)
    from rich.console import Console
    from rich.progress import track

    return iter(track(items, what, console=Console(stderr=True), transient=True))

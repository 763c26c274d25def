"""One budget over all layers of the context, and an account of what it left out."""

from collections.abc import Iterable
from typing import NamedTuple

from ecc_git.context.wording import size
from ecc_git.store.index.reader import Row

NO_ROOM = "there was no room"


class Layer(NamedTuple):
    """One headed section of the context."""

    name: str
    text: str
    rows: list[Row]
    left_out: list[tuple[Row, str]]  # with the reason


def fill(
    name: str, heading: str, lines: Iterable[tuple[Row, str]], room: int, *, in_order: bool = True
) -> Layer:
    """Fill a layer with whole lines. With `in_order`, stop at the first line that does not fit."""
    kept = []
    left_out: list[tuple[Row, str]] = []
    room -= size(heading) + 1
    for row, line in lines:
        if size(line) > room or (in_order and left_out):
            left_out.append((row, NO_ROOM))
        else:
            room -= size(line)
            kept.append((row, line))
    text = "\n".join([heading, *(line for _, line in kept)]) if kept else ""
    return Layer(name, text, [row for row, _ in kept], left_out)


def joined(layers: list[Layer]) -> str:
    return "\n\n".join(layer.text for layer in layers if layer.text)


def used(layers: list[Layer]) -> int:
    return sum(size(layer.text) + 1 for layer in layers if layer.text)

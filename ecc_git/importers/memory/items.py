"""What the readers of other tools' memory yield, and the importer writes."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Fact(NamedTuple):
    source: str
    text: str  # with its subject
    fields: dict[str, Any]
    bare: str = ""  # the item or file that it is from, which the first release stored without a subject
    exported: bool = False  # whether `memory export` wrote it


class Day(NamedTuple):
    source: str
    date: str
    lines: list[Fact]
    paragraphs: Sequence[str] = ()  # The first release stored each as a fact, even one that led into a list.


class Task(NamedTuple):
    source: str
    context: dict[str, Any]


Item = Fact | Day | Task

"""The layers of the context: how each record is worded, and how its lines fill one shared budget."""

from collections.abc import Iterable
from typing import NamedTuple

from ecc_git.context.wording import LONGEST, instinct_line, size
from ecc_git.core import clock
from ecc_git.kinds.memory.trust import age_days, age_note
from ecc_git.store.index.lessons import Lesson
from ecc_git.store.index.reader import Row
from ecc_git.text.phrases import one_line

NO_ROOM = "there was no room"


def lesson_line(lesson: Lesson, confidence: float) -> str:
    if lesson.is_edit:
        return f"- Project convention: {one_line(lesson.text, LONGEST)} [{lesson.id}]"
    return instinct_line(lesson.id, lesson.text, lesson.cue, lesson.source, confidence, lesson.paths)


def fact_line(row: Row, now: float | None = None) -> str:
    """Word a fact. Without `now` the line gives its date, since its age would change every day."""
    if now:
        when = age_note(age_days(row.decays_from, now))
    else:
        when = f"as of {clock.local_date(row.decays_from)}" if row.decays_from else ""
    notes = [row.id, when, "imported" * (row.origin == "imported")]
    return f"- Fact: {one_line(row.text, LONGEST // 2)} [{'; '.join(filter(None, notes))}]"


def pointer_line(row: Row) -> str:
    """Name a record. An imported fact opens with its subject, and may be years old on its first day."""
    if row.kind != "fact" or row.origin != "imported":
        return f"- {row.id}: {one_line(row.cue or row.text, 50)}"
    when = f" [as of {clock.local_date(row.decays_from)}]" if row.decays_from else ""
    return f"- {row.id}: {one_line(row.text, 140)}{when}"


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

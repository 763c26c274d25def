"""The layers of the context: how each record is worded, and how its lines fill one shared budget."""

from collections.abc import Iterable
from typing import NamedTuple

from ecc_git.core import clock, utf8
from ecc_git.kinds.memory.trust import age_days, age_note
from ecc_git.store.index.lessons import Lesson
from ecc_git.store.index.reader import Row
from ecc_git.text.phrases import comparable, one_line

_STARTS, _ENDS = ("- ", "* ", ". ", "。"), (".", "。", " - ", " * ", " #")
_LONGEST = 1200
_FORCE = ((0.9, "Core rule"), (0.7, "Apply"), (0.5, "When relevant"), (0.0, "Suggestion"))

NO_ROOM = "there was no room"


def is_loaded(row: Row, loaded: str) -> bool:
    """Return whether the host's own files hold the record's text as a whole sentence or list item."""
    text = comparable(row.text) if loaded else ""
    return (
        len(text) > 5
        and text in loaded
        and any(f"{start}{text}{end}" in f". {loaded}." for start in _STARTS for end in _ENDS)
    )


def lesson_line(lesson: Lesson, confidence: float) -> str:
    if lesson.is_edit:
        return f"- Project convention: {one_line(lesson.text, _LONGEST)} [{lesson.id}]"
    force = next(word for least, word in _FORCE if confidence >= least)
    text, notes = one_line(lesson.text), [lesson.id]
    if lesson.origin == "imported":
        notes.append(f"imported from {one_line(lesson.data.get('imported_from', 'a file'), 60)}")
    if lesson.origin == "team":
        notes.append(f"from the team {lesson.team}".rstrip() + ", so the person's own rules win")
    if len(text) > _LONGEST:
        text = one_line(text, _LONGEST // 2)
        notes.append(f"the rest: `ecc-git show {lesson.id}`")
    when = f", {one_line(lesson.cue, 300)}" if lesson.cue else ""
    return f"- {force}{when}: {text} [{'; '.join(notes)}]"


def fact_line(row: Row, now: float | None = None) -> str:
    """Word a fact. Without `now` the line gives its date, since its age would change every day."""
    if now:
        when = age_note(age_days(row.decays_from, now))
    else:
        when = f"as of {clock.local_date(row.decays_from)}" if row.decays_from else ""
    notes = [row.id, when, "imported" * (row.origin == "imported")]
    return f"- Fact: {one_line(row.text, _LONGEST // 2)} [{'; '.join(filter(None, notes))}]"


def pointer_line(row: Row) -> str:
    return f"- {row.id}: {one_line(row.cue or row.text, 50)}"


def size(text: str) -> int:
    """Return what a line costs. Hosts cap by UTF-16 units or by tokens, and UTF-8 bytes bound both."""
    return len(utf8.encode(text)) + 1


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

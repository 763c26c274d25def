"""Finding the stored lessons that the person said again or contradicted."""

from collections.abc import Iterator
from typing import NamedTuple

from ecc_git.kinds.instincts.confidence import CONFIRM, CONTRADICT
from ecc_git.proposals.known import linked_record, stored_neighbours
from ecc_git.proposals.signal import Relation, Signal
from ecc_git.store.evidence import add_event
from ecc_git.store.index.lessons import LESSON_KINDS, Lesson
from ecc_git.store.index.reader import Row
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace
from ecc_git.text.advice import contradicts, covers, situated


class Verdict(NamedTuple):
    row: Lesson
    event: str
    signal: Signal


def verdicts(workspace: Workspace, said: list[Signal]) -> Iterator[Verdict]:
    """Yield each lesson in force that these remarks confirm or contradict."""
    for signal in (signal for signal in said if signal.is_own_word):
        for row, event in _by_link(workspace, signal) or _by_words(workspace, signal):
            if not row.team and _was_in_force(lesson := Lesson(*row), signal):
                yield Verdict(lesson, event, signal)


def _by_link(workspace: Workspace, signal: Signal) -> list[tuple[Row, str]]:
    link = signal.link
    row = linked_record(workspace, link) if link and link.kind in LESSON_KINDS else None
    if not (link and row) or link.relation is Relation.REFINES:
        return []
    return [(row, CONFIRM if link.relation is Relation.REPEATS else CONTRADICT)]


def _by_words(workspace: Workspace, signal: Signal) -> Iterator[tuple[Row, str]]:
    for row in stored_neighbours(workspace, signal.rule, LESSON_KINDS):
        confined = situated(row.text, row.cue)
        if covers(row.text, signal.rule) or covers(confined, signal.rule):
            yield row, CONFIRM
        elif signal.kind != "approval" and contradicts(confined, signal.rule):
            yield row, CONTRADICT


def _was_in_force(lesson: Lesson, signal: Signal) -> bool:
    if not lesson.is_edit:
        return signal.time >= lesson.stated
    # An edit of a skill can only have been ignored where that skill was in use.
    active = {name.rpartition(":")[2] for name in signal.hints.get("active", "").split()}
    return signal.time > lesson.stated and lesson.skill in ("", *active)


def write_evidence(transaction: Transaction, found: list[Verdict]) -> None:
    """Record the verdicts. A confirmation counts once a session, and a contradiction once a message."""
    for lesson, event, signal in found:
        if not lesson.is_edit:  # an edit has no confidence
            add_event(transaction, lesson, event, signal.session if event == CONFIRM else signal.message)

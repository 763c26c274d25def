"""What a session says about the stored lessons."""

from collections.abc import Iterator
from typing import NamedTuple

from ecc_git.core import clock
from ecc_git.kinds.instincts.confidence import CONFIRM, CONTRADICT
from ecc_git.proposals.known import linked_record, stored_neighbours
from ecc_git.proposals.signal import Relation, Signal
from ecc_git.store.evidence import add_event
from ecc_git.store.index.reader import Row
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace
from ecc_git.text.advice import contradicts, covers, situated

_LESSON_KINDS = ("instinct", "edit")


class Verdict(NamedTuple):
    row: Row
    event: str
    signal: Signal


def verdicts(workspace: Workspace, said: list[Signal]) -> Iterator[Verdict]:
    """The stored instincts and edits that the person said again, or said the opposite of."""
    for signal in (signal for signal in said if signal.is_own_word):
        for row, event in _by_link(workspace, signal) or _by_words(workspace, signal):
            if "team" not in row.data and _was_in_force(row, signal):
                yield Verdict(row, event, signal)


def _by_link(workspace: Workspace, signal: Signal) -> list[tuple[Row, str]]:
    link = signal.link
    row = linked_record(workspace, link) if link and link.kind in _LESSON_KINDS else None
    if not (link and row) or link.relation is Relation.REFINES:
        return []
    return [(row, CONFIRM if link.relation is Relation.REPEATS else CONTRADICT)]


def _by_words(workspace: Workspace, signal: Signal) -> Iterator[tuple[Row, str]]:
    for row in stored_neighbours(workspace, signal.rule, _LESSON_KINDS):
        confined = situated(row.text, row.cue)
        if covers(row.text, signal.rule) or covers(confined, signal.rule):
            yield row, CONFIRM
        elif signal.kind != "approval" and contradicts(confined, signal.rule):
            yield row, CONTRADICT


def _was_in_force(row: Row, signal: Signal) -> bool:
    if row.kind == "instinct":  # what was said earlier is part of its present confidence
        return bool(signal.time >= (row.data["stated"] or 0))
    # An edit of a skill can only have been ignored where that skill was in use.
    active = {name.rpartition(":")[2] for name in signal.hints.get("active", "").split()}
    return signal.time > (clock.parse(row.data["created"]) or 0) and row.topic in ("", *active)


def write_evidence(transaction: Transaction, found: list[Verdict]) -> None:
    """A confirmation counts once a session, and a contradiction once a message."""
    for row, event, signal in found:
        if row.kind == "instinct":
            add_event(transaction, row, event, signal.session if event == CONFIRM else signal.message)

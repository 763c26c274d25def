"""What a session says about the stored lessons."""

from collections.abc import Iterator
from typing import NamedTuple

from ecc_git import clock
from ecc_git.detect.sessions import Session
from ecc_git.index.reader import Row
from ecc_git.instincts.confidence import APPROVED, CONFIRM, CONTRADICT, UNCONTESTED
from ecc_git.learning.rounds import Round, Write
from ecc_git.proposals.assess import stored_neighbours
from ecc_git.proposals.proposal import Signal
from ecc_git.store.evidence import add_event, events_of
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace
from ecc_git.text.advice import contradicts, covers, read_advice, situated


class Verdict(NamedTuple):
    row: Row
    event: str
    signal: Signal


def is_own_word(signal: Signal) -> bool:
    return signal.origin != "agent" and bool(signal.quote) and "echo" not in signal.hints


def verdicts(workspace: Workspace, said: list[Signal]) -> Iterator[Verdict]:
    """The stored lessons that the person said again, or said the opposite of."""
    for signal in filter(is_own_word, said):
        for row in stored_neighbours(workspace, signal.rule):
            wordings = (row.text, situated(row.text, row.cue))
            if "team" in row.data or signal.time < (row.data["stated"] or 0):
                continue  # read-only, or said before the lesson had its present value
            if any(covers(text, signal.rule) for text in wordings):
                yield Verdict(row, CONFIRM, signal)
            elif signal.kind != "approval" and contradicts(wordings[1], signal.rule):
                yield Verdict(row, CONTRADICT, signal)


def evidence(round_: Round) -> Iterator[Write]:
    if not (session := round_.session):
        return
    found = list(verdicts(session.workspace, round_.said))
    judged = {verdict.row.path for verdict in found}
    uncontested = [row for row in _uncontested(session, round_.said) if row.path not in judged]

    def write(transaction: Transaction) -> None:
        for row, event, signal in found:
            add_event(transaction, row, event, session.name if event == CONFIRM else signal.message)
        for row in uncontested:
            _add_weekly(transaction, row)

    if found or uncontested:
        yield write


def _uncontested(session: Session, said: list[Signal]) -> Iterator[Row]:
    """Shown for a matching prompt, with no correction on its subject."""
    workspace = session.workspace
    corrected = {term for s in said if s.kind != "approval" for term in read_advice(s.rule).terms}
    matched = dict.fromkeys(name for entry in session.entries for name in entry.get("matched", ()))
    for name in matched:
        row = workspace.index.find("instinct", name, workspace.scopes)
        # Above the bar it moves nothing, and is only worth a commit where it stops decay.
        if (
            row
            and (row.weight < APPROVED or row.decays_from)
            and corrected.isdisjoint(read_advice(row.text).terms)
        ):
            yield row


def _add_weekly(transaction: Transaction, row: Row) -> None:
    events = (event.data for event in events_of(transaction.store.index, row))
    if not any(e["event"] == UNCONTESTED and clock.now() - e["time"] < clock.WEEK for e in events):
        add_event(transaction, row, UNCONTESTED, f"week {clock.now() // clock.WEEK:.0f}")

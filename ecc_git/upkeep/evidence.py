"""The step of upkeep that records what a finished session says about the stored instincts."""

from collections.abc import Iterator

from ecc_git.core import clock
from ecc_git.detect.sessions import Session
from ecc_git.insights.effectiveness.verdicts import verdicts, write_evidence
from ecc_git.kinds.instincts.confidence import APPROVED, UNCONTESTED
from ecc_git.proposals.signal import Signal
from ecc_git.store.evidence import add_event, events_of
from ecc_git.store.index.reader import Row
from ecc_git.store.transaction import Transaction
from ecc_git.text.advice import read_advice
from ecc_git.upkeep.rounds import Round, Write


def record_evidence(round_: Round) -> Iterator[Write]:
    if not (session := round_.session):
        return
    found = list(verdicts(session.workspace, round_.said))
    judged = {verdict.row.path for verdict in found}
    uncontested = [row for row in _uncontested(session, round_.said) if row.path not in judged]

    def write(transaction: Transaction) -> None:
        write_evidence(transaction, found)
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

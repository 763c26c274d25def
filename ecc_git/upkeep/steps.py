"""The bookkeeping steps, which share one commit. Each step can be repeated, and catches up on missed work."""

from collections.abc import Iterator, Sequence

from ecc_git.core import clock, files
from ecc_git.detect.sessions import Session
from ecc_git.insights.effectiveness.relapses import verdicts, write_evidence
from ecc_git.kinds.instincts.confidence import APPROVED, UNCONTESTED
from ecc_git.kinds.tasks.record import ARCHIVED, OPEN, last_active
from ecc_git.proposals.signal import Signal
from ecc_git.store.evidence import add_event, events_of
from ecc_git.store.index.queries import tasks_with_status
from ecc_git.store.index.reader import Row
from ecc_git.store.messages import UPKEEP
from ecc_git.store.transaction import Transaction
from ecc_git.suggest import procedures
from ecc_git.text.advice import read_advice
from ecc_git.upkeep import profiles, skill_uses, tidy
from ecc_git.upkeep.daily.notes import expire_notes, write_notes
from ecc_git.upkeep.rounds import Round, Step, Write

IDLE_DAYS = 7
DUPLICATE_CHECK_DAYS = 30


def record_evidence(round_: Round) -> Iterator[Write]:
    """Record what the session that has ended says for and against the stored instincts."""
    if not (session := round_.session):
        return
    found = list(verdicts(session.workspace, round_.said))
    judged = {verdict.row.path for verdict in found}
    uncontested = [row for row in _uncontested(session, round_.said) if row.path not in judged]

    def write(transaction: Transaction) -> None:
        write_evidence(transaction, found)
        for row in uncontested:
            events = (event.data for event in events_of(transaction.store.index, row))
            if not any(e["event"] == UNCONTESTED and clock.now() - e["time"] < clock.WEEK for e in events):
                add_event(transaction, row, UNCONTESTED, f"week {clock.now() // clock.WEEK:.0f}")

    if found or uncontested:
        yield write


def _uncontested(session: Session, said: list[Signal]) -> Iterator[Row]:
    """Yield the instincts that were shown for a matching prompt and drew no correction on their subject."""
    workspace = session.workspace
    corrected = {term for s in said if s.kind != "approval" for term in read_advice(s.rule).terms}
    matched = dict.fromkeys(name for entry in session.entries for name in entry.get("matched", ()))
    for name in matched:
        row = workspace.index.find("instinct", name, workspace.scopes)
        # At or above APPROVED the event raises nothing, so it is worth a commit only where it stops decay.
        matters = row and (row.weight < APPROVED or row.decays_from)
        if row and matters and corrected.isdisjoint(read_advice(row.text).terms):
            yield row


def archive_idle_tasks(round_: Round) -> Iterator[Write]:
    def idle() -> dict[str, float]:
        active = {row.path: last_active(row.data) for row in tasks_with_status(round_.store.index, OPEN)}
        cutoff = clock.now() - IDLE_DAYS * clock.DAY
        return {path: time for path, time in active.items() if time and time <= cutoff}

    def write(transaction: Transaction) -> None:
        for path, time in idle().items():
            if round_.may_change(path):
                # It ends when it was last active, so that any later step on another machine reopens it.
                fields = {"status": ARCHIVED, "ended": clock.stamp(time)}
                transaction.write(path, transaction.document(path).with_fields(fields).text)

    if idle():
        yield write


def check_duplicates(round_: Round) -> list[Write]:
    path = round_.store.local("observer", "duplicates.json")
    checked, stored = files.read_state(path), round_.store.index.counts("fact")
    for workspace in round_.workspaces:
        scope = workspace.project.id
        if scope in stored and abs(clock.now() - checked.get(scope, 0)) >= DUPLICATE_CHECK_DAYS * clock.DAY:
            # Noted first: a check that outlasts the pass's time limit must not stop every later pass too.
            checked[scope] = clock.now()
            files.write_state(path, checked)
            round_.offer(tidy.duplicates(workspace))
    return []


def propose_from_work(round_: Round) -> list[Write]:
    """Propose skills for repeated procedures, and facts about skills that have proved reliable."""
    for source in (procedures.from_tasks, skill_uses.proven):
        round_.offer(proposal for workspace in round_.workspaces for proposal in source(workspace))
    return []


# Only these steps are about one session. The others look at the whole store, so sessions can share a run.
SESSION_STEPS: tuple[Step, ...] = (profiles.write_profiles, record_evidence)
STEPS: tuple[Step, ...] = (
    *SESSION_STEPS,
    write_notes,
    expire_notes,
    archive_idle_tasks,
    propose_from_work,
    check_duplicates,
)


def run(round_: Round, steps: Sequence[Step] = STEPS, subject: str = UPKEEP) -> str | None:
    """Run the steps and commit what they write. Return the commit, or None if nothing changed."""
    writes = [write for step in steps for write in step(round_)]
    return round_.commit(writes, subject, round_.session.name if round_.session else "")

"""Bookkeeping: a list of steps that share one commit. Each can be repeated, and each catches up."""

from collections.abc import Iterator, Sequence

from ecc_git.core import clock, files
from ecc_git.kinds.tasks.record import ARCHIVED, OPEN, last_active
from ecc_git.store.messages import SESSION, UPKEEP
from ecc_git.store.transaction import Transaction
from ecc_git.suggest import procedures
from ecc_git.upkeep import profiles, skill_uses, tidy
from ecc_git.upkeep.daily.expiry import expire_notes
from ecc_git.upkeep.daily.writing import write_notes
from ecc_git.upkeep.evidence import record_evidence
from ecc_git.upkeep.rounds import Round, Step, Write

IDLE_DAYS = 7
DUPLICATE_CHECK_DAYS = 30


def archive_idle_tasks(round_: Round) -> Iterator[Write]:
    def idle() -> dict[str, float]:
        rows = round_.store.index.where("kind = 'task' AND topic = ? AND scope NOT LIKE 'team:%'", OPEN)
        active = {row.path: last_active(row.data) for row in rows}
        return {
            path: time
            for path, time in active.items()
            if time and clock.now() - time >= IDLE_DAYS * clock.DAY
        }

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


def propose_skills(round_: Round) -> list[Write]:
    round_.offer(proposal for workspace in round_.workspaces for proposal in procedures.from_tasks(workspace))
    return []


STEPS: tuple[Step, ...] = (
    profiles.write_profiles,
    record_evidence,
    write_notes,
    expire_notes,
    archive_idle_tasks,
    propose_skills,
    skill_uses.propose_facts,
    check_duplicates,
)


def run(round_: Round, steps: Sequence[Step] = STEPS, subject: str = UPKEEP) -> str | None:
    """Returns the commit, or None when there was nothing to change."""
    commit = None
    if writes := [write for step in steps for write in step(round_)]:
        with round_.store.transaction() as transaction:
            for write in writes:
                write(transaction)
            commit = transaction.commit(subject, [(SESSION, round_.session.name if round_.session else "")])
    for finish in round_.afterwards:
        finish()
    return commit

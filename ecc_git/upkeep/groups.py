"""Learning from waiting sessions in groups, so that the state that they share is saved once for many.

A pass that is killed reads its last group again, and reading a session twice counts nothing twice.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ecc_git.detect import unread
from ecc_git.detect.failure_lessons import propose_plain
from ecc_git.detect.journal import Journal
from ecc_git.detect.offline import run_cues
from ecc_git.detect.sessions import Session
from ecc_git.insights.effectiveness import outcomes, relapses
from ecc_git.model import call as model
from ecc_git.proposals.intake import Intake, intake
from ecc_git.proposals.signal import Signal
from ecc_git.sessions.log_index import LogIndex
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.suggest import habits
from ecc_git.upkeep import skill_uses
from ecc_git.upkeep.backlog import Backlog, Unfinished
from ecc_git.upkeep.daily.day_state import gather

_LARGEST_GROUP = 64  # which bounds the memory, and the time for which the inbox is locked


class Learned(NamedTuple):
    sessions: list[Session]
    signals: list[list[Signal]]  # for each session, those that the person has not decided on
    offered: list[str]  # the ids of the waiting proposals that the sessions take part in


def in_groups(due: Sequence[Unfinished]) -> Iterator[Sequence[Unfinished]]:
    """Yield groups that double in size, so that even a short pass finishes some.

    The last session is alone, since a session that broke the previous pass was moved there.
    """
    rest, size = due[:-1], 1
    while rest:
        yield rest[:size]
        rest, size = rest[size:], min(2 * size, _LARGEST_GROUP)
    if due:
        yield due[-1:]


def learn_from(store: Store, group: Sequence[Unfinished], backlog: Backlog, log: LogIndex) -> Learned:
    model_is_on = model.is_on(store.settings)
    sessions = [Session(Workspace(store, item.project), item.name, log=log) for item in group]
    by_project: dict[str, list[Session]] = defaultdict(list)
    journals: dict[str, Journal] = {}
    items = dict(zip(sessions, group, strict=True))

    def in_turn(chosen: Iterable[Session]) -> Iterator[Session]:
        """Tell the backlog which session is at work, in case that session breaks the pass."""
        for session in chosen:
            backlog.start(items[session])
            yield session

    for session in in_turn(sessions):
        project = session.workspace.project
        by_project[project.id].append(session)
        journal = journals.setdefault(project.id, Journal(session.workspace))
        journal.record(session.said)
        journal.failures.note(session.name, session.events, project.worktree, model_is_on)
        if model_is_on:
            journal.enqueue(session.said, was_asked=False)
    for name, own in by_project.items():
        journals[name].save_failures()
        for note in (habits.note_sightings, skill_uses.count, gather):
            note(own[-1].workspace, in_turn(own))
    entries = (entry for session in sessions for entry in session.entries)
    unread.note_read(store, {Path(e["transcript"]) for e in entries if e.get("transcript")}, model_is_on)
    with intake(store, assess_all=False) as batch:
        signals = [_take_in(batch, one, journals[one.workspace.project.id]) for one in in_turn(sessions)]
        for name, own in by_project.items():
            propose_plain(batch, journals[name], {session.name for session in own})
            habits.propose_recurring(batch, own[-1].workspace)
    return Learned(sessions, signals, [proposal.id for proposal in batch.offered])


def _take_in(batch: Intake, session: Session, journal: Journal) -> list[Signal]:
    """Add a session's signals and remedies to the batch, and return the signals that a proposal took in."""
    start = len(batch.taken)
    run_cues(batch, session.workspace, journal, session.said)
    taken = batch.taken[start:]
    fresh = [signal for signal, proposal in taken if proposal]
    outcomes.note(session, [signal for signal, _ in taken], relapses.notice(batch, session, fresh))
    return fresh

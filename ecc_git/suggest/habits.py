"""Recording what the agent did in each session, and proposing the habits that recur across sessions."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ecc_git.core import clock, files
from ecc_git.detect.sessions import Session
from ecc_git.proposals import offers
from ecc_git.proposals.intake import Intake
from ecc_git.proposals.known import is_settled
from ecc_git.proposals.proposal import NewInstinct, Proposal
from ecc_git.sessions.observations import KEPT_DAYS
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.suggest.mining.miners import sightings
from ecc_git.suggest.mining.recurrence import Habit, Sighting, recurring
from ecc_git.text.digest import digest

MOST_WAITING = 5  # mined and distilled proposals in the inbox


def note_sightings(workspace: Workspace, sessions: Iterable[Session]) -> None:
    path = workspace.store.local("sightings", f"{workspace.project.id}.json")
    state = _recent(path)
    for session in sessions:
        found = sightings(session.events, session.workspace.project.worktree)
        state[session.name] = {"time": clock.now(), "sightings": found}
    files.write_state(path, state)


def delete_old(store: Store) -> None:
    """Delete sightings when the log expires, in idle projects too, since they hold commands and paths."""
    for name in files.names_in(store.local("sightings")):
        path = store.local("sightings", name)
        if not (kept := _recent(path)):
            files.remove(path)
        elif kept != files.read_state(path):
            files.write_state(path, kept)


def _recent(path: Path) -> dict[str, Any]:
    oldest = clock.now() - KEPT_DAYS * clock.DAY
    return {name: seen for name, seen in files.read_state(path).items() if seen["time"] > oldest}


def propose_recurring(batch: Intake, workspace: Workspace) -> None:
    state = files.read_state(workspace.store.local("sightings", f"{workspace.project.id}.json"))
    fields = len(Sighting._fields)  # an earlier release kept more
    by_session = {
        name: [Sighting(*row[:fields]) for row in seen["sightings"]] for name, seen in state.items()
    }
    for habit in recurring(by_session):
        # One mark for all its sightings: a habit that was turned down is not offered again.
        mark = digest("habit", workspace.project.id, habit.key)
        waiting = [proposal for proposal in batch.proposals.values() if proposal.mined]
        if mark in batch.spent or (mark[:8] not in batch.proposals and len(waiting) >= MOST_WAITING):
            continue
        if earlier := batch.proposals.get(mark[:8]):
            earlier.given_reason = habit.reason
            if isinstance(earlier.change, NewInstinct):
                earlier.change.confidence = habit.confidence
        elif not is_settled(workspace, batch.proposals.values(), habit.action):
            batch.offer(_proposal(workspace, habit, mark))


def _proposal(workspace: Workspace, habit: Habit, mark: str) -> Proposal:
    proposal = offers.of_lesson(
        workspace,
        habit.action,
        mark=mark,
        reason=habit.reason,
        trigger=habit.trigger,
        domain=habit.domain,
        sessions=habit.sessions[-10:],
    )
    proposal.mined, proposal.change = habit.kind, NewInstinct(habit.confidence)
    return proposal

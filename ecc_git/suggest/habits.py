"""Recording what the agent did in each session, and proposing the habits that recur across sessions."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ecc_git.core import clock, files
from ecc_git.detect.sessions import Session
from ecc_git.kinds.skills.discovery import all_skills, find_skill
from ecc_git.kinds.skills.generate import Step
from ecc_git.proposals import offers
from ecc_git.proposals.intake import Intake
from ecc_git.proposals.known import stored_neighbours
from ecc_git.proposals.proposal import NewInstinct, Proposal
from ecc_git.proposals.router import Router
from ecc_git.proposals.skills import SkillDraft, propose_skill
from ecc_git.sessions.observations import KEPT_DAYS
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.suggest.mining.miners import sightings
from ecc_git.suggest.mining.recurrence import Habit, Sighting, recurring
from ecc_git.text.advice import contradicts, covers
from ecc_git.text.digest import digest

MOST_WAITING = 5  # mined and distilled proposals in the inbox
_COMMANDS_OF_A_SKILL = 3  # a shorter workflow becomes an instinct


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
    by_session = {name: [Sighting(*row) for row in seen["sightings"]] for name, seen in state.items()}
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
        elif not _is_settled(batch, workspace, habit.action):
            batch.offer(_proposal(workspace, habit, mark))


def _is_settled(batch: Intake, workspace: Workspace, action: str) -> bool:
    """Tell whether a lesson or proposal covers or contradicts the action, which overrules the habit."""
    said = [row.text for row in stored_neighbours(workspace, action)]
    said += [p.rule for p in batch.proposals.values() if not p.hold and p.scope_id in workspace.scopes]
    return any(covers(rule, action) or contradicts(rule, action) for rule in said)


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
    commands = re.findall(r"`[^`]+`", habit.action)
    if habit.kind == "workflow" and len(commands) >= _COMMANDS_OF_A_SKILL:
        draft = SkillDraft(
            key=f"procedure {workspace.project.id} {habit.key}",
            reason=habit.reason,
            scope=workspace.project.id,
            topic=f"{commands[0]} workflow",
            steps=[Step(f"Run {command}.") for command in commands],
            when=[habit.trigger],
            cautions=["Keep this order, and stop at the first command that fails."],
            done_when=[f"{commands[-1]} has passed, after all the commands before it."],
        )
        as_skill = propose_skill(workspace, draft)
        as_skill.id, as_skill.signals, as_skill.mined = proposal.id, proposal.signals, proposal.mined
        return as_skill
    if habit.kind == "fix" and habit.skill and (skill := find_skill(all_skills(workspace), habit.skill)):
        proposal.rule = f"{habit.trigger[:1].upper()}{habit.trigger[1:]}: {habit.action}"
        Router(workspace).to_file(proposal, skill.target)
    return proposal

"""Counting each skill's uses and successes, and proposing a fact about a skill that has proved reliable."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ecc_git.core import files
from ecc_git.detect.cues import detect
from ecc_git.detect.sessions import Session
from ecc_git.proposals.offers import fact_proposal
from ecc_git.proposals.proposal import Proposal
from ecc_git.sessions.events import Event, Interrupt, Message, SkillUse, ToolResult
from ecc_git.store.workspace import Workspace

OVER_USES, OVER_SUCCESS = 10, 0.8


def outcomes(events: list[Event]) -> Iterator[tuple[str, bool]]:
    """Yield each use of a skill and whether it succeeded. A use lasts until the user next speaks.

    A use failed if it was interrupted, its last tool call failed, or the user then corrected the agent.
    """
    running: dict[str, int] = {}
    passed, interrupted = True, False
    for event in events:
        if isinstance(event, SkillUse):
            if not running:
                passed, interrupted = True, False
            running[event.name] = event.line
        elif isinstance(event, ToolResult):
            passed = event.ok
        elif isinstance(event, Interrupt):
            interrupted = True
        elif isinstance(event, Message) and running and event.line not in running.values():
            corrected = detect(event.text, after_rejection=event.after_rejection).kind == "correction"
            yield from ((name, passed and not interrupted and not corrected) for name in running)
            running = {}
    yield from ((name, passed and not interrupted) for name in running)


def count(workspace: Workspace, sessions: Iterable[Session]) -> None:
    """Save each session's skill uses under its name, so that reading it again counts nothing twice."""
    if found := {session.name: uses for session in sessions if (uses := list(outcomes(session.events)))}:
        path = _path(workspace)
        files.write_state(path, files.read_state(path) | found)


def proven(workspace: Workspace) -> Iterator[Proposal]:
    uses = defaultdict(list)
    for found in files.read_state(_path(workspace)).values():
        for name, succeeded in found:
            uses[name].append(succeeded)
    for name, results in uses.items():
        if len(results) > OVER_USES and sum(results) / len(results) > OVER_SUCCESS:
            text = f"The skill {name} has proved reliable in {workspace.project.name}."
            reason = f"{sum(results)} of its {len(results)} uses succeeded."
            yield fact_proposal(workspace, text, reason)


def _path(workspace: Workspace) -> str:
    return str(workspace.store.local("skill-uses", f"{workspace.project.id}.json"))

"""A distilled proposal before it is written out, which most never are."""

from collections.abc import Callable
from typing import NamedTuple

from ecc_git import clock
from ecc_git.learning.proposal import Proposal, Signal
from ecc_git.locations import GLOBAL
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest


class Candidate(NamedTuple):
    what: str  # playbook, avoid, skill or team-edit
    marks: list[str]  # one that is spent or waiting stands for all
    build: Callable[[], Proposal | None]  # None when there is nothing to add; it may add marks


def mark(workspace: Workspace, *parts: str) -> str:
    return digest("distill", workspace.project.id, *parts)


def lesson(workspace: Workspace, rule: str, trigger: str, quote: str, session: str, reason: str) -> Proposal:
    """Its id and marks are the candidate's, and are set when it is offered."""
    now, scope = clock.now(), GLOBAL if workspace.project.id == GLOBAL else "project"
    signal = Signal(quote, "pattern", rule, "observed", "tool", session, now, "", [])
    change = {"fixed": True, "reason": reason}
    state = workspace.project.state()
    return Proposal("", state, rule, trigger, "workflow", scope, now, signals=[signal], change=change)

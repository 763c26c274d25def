"""A distilled proposal before it is written out, which most never are."""

from collections.abc import Callable
from typing import NamedTuple

from ecc_git.proposals import offers
from ecc_git.proposals.proposal import Proposal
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
    return offers.of_lesson(
        workspace,
        rule,
        mark="",
        reason=reason,
        trigger=trigger,
        domain="workflow",
        quote=quote,
        sessions=[session],
    )

"""A distilled proposal that is built only on demand, since most have been decided on or are waiting."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from ecc_git.proposals import offers
from ecc_git.proposals.proposal import Proposal
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest


class Candidate(NamedTuple):
    what: Literal["playbook", "avoid", "skill", "team-edit"]
    marks: list[str]  # the candidate is dropped if any of these is spent or waiting
    build: Callable[[], Proposal | None]  # returns None if there is nothing to add


def mark(workspace: Workspace, *parts: str) -> str:
    return digest("distill", workspace.project.id, *parts)


def stamp(proposal: Proposal, what: str, marks: list[str]) -> None:
    """Give a proposal the id and the marks of its candidate."""
    proposal.id, proposal.mined = marks[0][:8], what
    proposal.signals[0].message = marks[0]
    proposal.signals[0].marks += marks


def lesson(workspace: Workspace, rule: str, subject: str, reason: str) -> Proposal:
    """Propose a rule for tasks like `subject`. The proposal gets the candidate's marks when it is offered."""
    when = f'when the task is like "{subject}"'
    return offers.of_lesson(workspace, rule, mark="", reason=reason, trigger=when, domain="workflow")

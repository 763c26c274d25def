"""A reviewer's changes to a proposal: its wording, its scope and its target."""

from typing import NamedTuple

from ecc_git.core.errors import EccError
from ecc_git.core.locations import GLOBAL
from ecc_git.proposals.proposal import Proposal
from ecc_git.proposals.router import Router
from ecc_git.text.phrases import one_line

_HINTS = {"scope", "section", "replaces", "guard"}


class Amendment(NamedTuple):
    """The reviewer's changes. None leaves a value as it is, and an empty trigger means "always"."""

    rule: str | None = None
    trigger: str | None = None
    domain: str | None = None
    scope: str | None = None
    to: str | None = None
    section: str | None = None
    replaces: str | None = None
    overlay: bool = False
    guard: str | None = None  # the mode of the drafted guard, or "none"


def apply_amendment(router: Router, proposal: Proposal, amendment: Amendment) -> None:
    if amendment.scope == "project" and proposal.project["id"] == GLOBAL:
        raise EccError("no-project", f"Proposal {proposal.id} came from no project.", "Keep it global.")
    if proposal.whole_files:
        message = f"Proposal {proposal.id} is a whole file, and cannot be reworded."
        hint = "Apply it, then edit the file in the store and `ecc-git save`."
        raise EccError("not-editable", message, hint)
    given = {key: one_line(value) for key, value in amendment._asdict().items() if isinstance(value, str)}
    proposal.rule = given.get("rule") or proposal.rule
    proposal.trigger = given.get("trigger", proposal.trigger)
    proposal.domain = given.get("domain") or proposal.domain
    proposal.scope = given.get("scope") or proposal.scope
    proposal.edited = True
    proposal.amended.update({key: given[key] for key in given.keys() & _HINTS})
    _redirect(router, proposal, given.get("to"))
    if (amendment.section or amendment.replaces) and not proposal.edit:
        message = f"Proposal {proposal.id} edits no file, so it has no section and replaces no text."
        raise EccError("not-an-edit", message, "Name a skill or project-file with --to.")
    if amendment.overlay:
        if not (proposal.edit and proposal.skill):
            message = "Only an edit of a skill can be an overlay."
            raise EccError("not-a-skill", message, "Name the skill with --to.")
        proposal.edit.overlay = True


def _redirect(router: Router, proposal: Proposal, where: str | None) -> None:
    if where:
        router.redirect(proposal, where)
    elif proposal.file and proposal.scope == GLOBAL and not proposal.skill:
        router.redirect(proposal, "instinct")  # a project's file cannot hold for every project
    elif proposal.file:
        router.place_anew(proposal, proposal.file)

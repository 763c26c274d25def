"""Collecting the candidates that past tasks suggest, and offering as many as the inbox has room for."""

from collections.abc import Mapping, Sequence
from typing import Any

from ecc_git.insights.distill import avoid
from ecc_git.insights.distill.candidate import Candidate
from ecc_git.insights.distill.playbooks import Playbooks, proven_skills, team_edits
from ecc_git.kinds.tasks.examples import label_of
from ecc_git.kinds.tasks.insights import Insights
from ecc_git.kinds.tasks.runs import TaskKind, feedback_rate
from ecc_git.proposals.intake import Intake, intake
from ecc_git.proposals.proposal import Proposal
from ecc_git.store.workspace import Workspace
from ecc_git.suggest.habits import MOST_WAITING

_GOOD, _GOOD_UNRATED = 5, 15  # good ratings that a playbook needs if all tasks are rated, and if none is
_LEAST_RATE = 0.05


def ratings_needed(rate: float | None) -> int:
    """Return how many good ratings a playbook needs. The rarer feedback is, the more ratings it takes."""
    return int(_GOOD / max(rate, _LEAST_RATE) + 1e-9) if rate else _GOOD_UNRATED


def distill(insights: Insights, dry_run: bool = False) -> dict[str, Any]:
    """Propose what the recent tasks teach, and return the report that `insights distill` prints.

    Its `proposals` are new, `waiting` were proposed before, and `deferred` counts those without room.
    """
    workspace, recent, kinds = insights.workspace, insights.recent(), insights.recent_kinds()
    rate = feedback_rate(recent)
    playbooks = Playbooks(insights, ratings_needed(rate))
    candidates = list(playbooks.candidates(kinds))
    candidates += avoid.from_notes(workspace, recent, kinds)
    candidates += proven_skills(workspace) if insights.playbooks else ()
    candidates += team_edits(workspace, kinds)
    candidates += avoid.from_steps(workspace, kinds)
    return {
        "days": insights.days,
        "tasks": len(recent),
        "feedback_rate": rate,
        "needed": playbooks.needed,
        **_offer(workspace, candidates, dry_run),
        "not_ready": sorted(
            _labelled(playbooks.not_ready, kinds), key=lambda kind: kind["good"], reverse=True
        ),
        "bad_without_note": sum(run.rating == "bad" and not run.note.strip() for run in recent),
        "dry_run": dry_run,
    }


def _labelled(entries: Sequence[Mapping[str, Any]], kinds: Sequence[TaskKind]) -> list[dict[str, Any]]:
    named = {kind.name: kind for kind in kinds}
    return [{**entry, "label": label_of(named[entry["name"]])} for entry in entries]


def _offer(workspace: Workspace, candidates: list[Candidate], dry_run: bool) -> dict[str, Any]:
    if not candidates:
        return {"proposals": [], "waiting": [], "deferred": 0}
    with intake(workspace.store, dry_run) as batch:
        before = {mark: proposal for proposal in batch.proposals.values() for mark in proposal.marks}
        waiting = {before[m].id: before[m] for one in candidates for m in one.marks if m in before}
        for proposal in waiting.values():
            if proposal.edited:
                proposal.question = ""  # the reviewer's wording has answered it
        proposed, deferred = _offer_new(batch, candidates, batch.spent | before.keys())
    return {
        "proposals": [proposal.summary() | {"what": proposal.mined} for proposal in proposed],
        "waiting": [proposal.summary() | {"what": proposal.mined} for proposal in waiting.values()],
        "deferred": deferred,
    }


def _offer_new(batch: Intake, candidates: list[Candidate], taken: set[str]) -> tuple[list[Proposal], int]:
    room = MOST_WAITING - sum(bool(proposal.mined) for proposal in batch.proposals.values())
    proposed: list[Proposal] = []
    deferred = 0
    for candidate in candidates:
        if not taken.isdisjoint(candidate.marks):
            continue
        if len(proposed) >= room:
            deferred += 1
            taken.update(candidate.marks)
        elif (proposal := candidate.build()) and taken.isdisjoint(proposal.marks):
            proposal.id, proposal.mined = candidate.marks[0][:8], candidate.what
            proposal.signals[0].message = candidate.marks[0]
            proposal.signals[0].marks += candidate.marks
            taken.update(proposal.marks)
            batch.offer(proposal)
            proposed.append(proposal)
    return proposed, deferred

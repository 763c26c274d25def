"""Collecting the candidates that past tasks suggest, and offering as many as the inbox has room for."""

from typing import Any

from ecc_git.core.lazy import JsonObject
from ecc_git.insights.distill import avoid
from ecc_git.insights.distill.candidate import Candidate, stamp
from ecc_git.insights.distill.playbooks import Playbooks, proven_skills, team_edits
from ecc_git.insights.distill.wording import REQUEST, Wording
from ecc_git.kinds.tasks.insights import PATTERN_DAYS, Insights
from ecc_git.kinds.tasks.runs import feedback_rate
from ecc_git.model.wording import WordingRequest, agent_answer
from ecc_git.proposals.intake import Intake, intake
from ecc_git.proposals.proposal import Proposal
from ecc_git.store.workspace import Workspace
from ecc_git.suggest import procedures
from ecc_git.suggest.habits import MOST_WAITING

_GOOD, _GOOD_UNRATED = 5, 15  # good ratings that a playbook needs if all tasks are rated, and if none is
_LEAST_RATE = 0.05


def ratings_needed(rate: float | None) -> int:
    """Return how many good ratings a playbook needs. The rarer feedback is, the more ratings it takes."""
    return int(_GOOD / max(rate, _LEAST_RATE) + 1e-9) if rate else _GOOD_UNRATED


def wording_requests(workspace: Workspace, days: int = PATTERN_DAYS) -> list[WordingRequest]:
    return Wording(_playbooks(Insights(workspace, days))).requests()


def take_answer(workspace: Workspace, answer: JsonObject) -> JsonObject:
    return distill(Insights(workspace), answer=agent_answer(REQUEST, answer))


def distill(
    insights: Insights,
    dry_run: bool = False,
    *,
    answer: JsonObject | None = None,
    use_model: bool = False,
    deadline: float | None = None,
) -> dict[str, Any]:
    """Propose what the recent tasks teach, and return the report that `insights distill` prints.

    Its `proposals` are new, `waiting` were proposed before, and `deferred` counts those without room.
    Playbooks and skills take their words from an agent's `answer` or from the model, or else quote.
    """
    workspace, recent, kinds = insights.workspace, insights.recent(), insights.recent_kinds()
    playbooks = _playbooks(insights)
    wording = Wording(playbooks, dry_run)
    if answer:
        wording.take(answer)
    elif use_model:
        wording.ask_model(deadline)
    candidates = list(playbooks.candidates())
    candidates += avoid.from_notes(workspace, recent, kinds)
    candidates += proven_skills(workspace) if insights.playbooks else ()
    candidates += team_edits(workspace, kinds)
    candidates += avoid.from_steps(workspace, kinds)
    worded = {mark for proposal in wording.proposed for mark in proposal.marks}
    proposed, waiting, deferred = _offer(
        workspace, [c for c in candidates if worded.isdisjoint(c.marks)], dry_run
    )
    proposed = [*wording.proposed, *proposed]
    if not dry_run and any(proposal.kind == "playbook" for proposal in proposed):
        procedures.withdraw_for_playbooks(workspace)
    return {
        "days": insights.days,
        "tasks": len(recent),
        "feedback_rate": feedback_rate(recent),
        "needed": playbooks.needed,
        "proposals": list(map(_summary, proposed)),
        "waiting": list(map(_summary, waiting)),
        "deferred": deferred,
        "not_ready": sorted(playbooks.not_ready.values(), key=lambda kind: kind["good"], reverse=True),
        "bad_without_note": sum(run.rating == "bad" and not run.note.strip() for run in recent),
        "skipped": [item._asdict() for item in wording.skipped],
        "notices": wording.notices,
        "dry_run": dry_run,
    }


def _playbooks(insights: Insights) -> Playbooks:
    return Playbooks(insights, ratings_needed(feedback_rate(insights.recent())))


def _summary(proposal: Proposal) -> JsonObject:
    return proposal.summary() | {"what": proposal.mined or proposal.kind}


def _offer(
    workspace: Workspace, candidates: list[Candidate], dry_run: bool
) -> tuple[list[Proposal], list[Proposal], int]:
    """Return the new proposals, those that were waiting, and the number that found no room."""
    if not candidates:
        return [], [], 0
    with intake(workspace.store, dry_run) as batch:
        before = {mark: proposal for proposal in batch.proposals.values() for mark in proposal.marks}
        waiting = {before[m].id: before[m] for one in candidates for m in one.marks if m in before}
        for proposal in waiting.values():
            if proposal.edited:
                proposal.question = ""  # the reviewer's wording has answered it
        proposed, deferred = _offer_new(batch, candidates, batch.spent | before.keys())
    return proposed, list(waiting.values()), deferred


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
            stamp(proposal, candidate.what, candidate.marks)
            taken.update(proposal.marks)
            batch.offer(proposal)
            proposed.append(proposal)
    return proposed, deferred

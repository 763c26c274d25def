"""Facts on their way to review."""

from ecc_git.kinds.memory import likeness
from ecc_git.kinds.memory.statements import why_passing
from ecc_git.kinds.memory.storage import Facts
from ecc_git.proposals import known, offers
from ecc_git.proposals.changes import NewFact
from ecc_git.proposals.proposal import Hold, Proposal
from ecc_git.proposals.signal import Detector, Origin
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest
from ecc_git.text.phrases import one_line
from ecc_git.text.quotes import cleaned


def fact_proposal(workspace: Workspace, text: str, reason: str, origin: Origin = "observed") -> Proposal:
    """For `Intake.offer`. It is then checked and reviewed like a fact that a person stated."""
    text = one_line(cleaned(text))
    mark = digest("fact", workspace.project.id, text)
    proposal = offers.of_lesson(workspace, text, mark=mark, reason=reason, origin=origin)
    proposal.change, proposal.fixed = NewFact(), False
    proposal.signals[0].hints["target"] = "fact"
    return proposal


def compare_with_facts(workspace: Workspace, proposal: Proposal) -> None:
    """Hold back a fact that is stored or will not last, and ask about the facts that it would replace."""
    facts = Facts(workspace, proposal.scope_id)
    is_reported = any(signal.detector in (Detector.AGENT, Detector.MODEL) for signal in proposal.signals)
    passing = "" if proposal.edited else why_passing(proposal.rule)
    if stored := facts.duplicate(proposal.rule):
        known.hold_as_known(proposal, stored.id)
    elif known.was_known(proposal):
        proposal.hold, proposal.held = Hold.TAKEN_BACK, "said before the fact was forgotten"
    elif passing and not is_reported:
        proposal.hold, proposal.held = Hold.PASSING, f"passing state: {passing}"
    elif proposal.must_answer:
        return
    elif rivals := likeness.rivals(workspace, proposal.rule, facts.scopes):
        verb = "contradicts" if likeness.Relation.CONTRADICTION in rivals.values() else "nearly repeats"
        known.ask_to_replace(proposal, verb, list(rivals))
    elif passing:
        proposal.question = f"This may be passing state: {passing}. Will it last?"

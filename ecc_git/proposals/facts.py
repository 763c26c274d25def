"""Facts on their way to review."""

from ecc_git.detect.sayings import cleaned
from ecc_git.memory import likeness
from ecc_git.memory.saving import Facts
from ecc_git.memory.wording import why_passing
from ecc_git.proposals import offers
from ecc_git.proposals.proposal import Proposal
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest
from ecc_git.text.phrases import one_line


def fact_proposal(workspace: Workspace, text: str, reason: str, origin: str = "observed") -> Proposal:
    """For `Intake.offer`. It is then checked and reviewed like a fact that a person stated."""
    text = one_line(cleaned(text))
    mark = digest("fact", workspace.project.id, text)
    proposal = offers.of_lesson(workspace, text, mark=mark, reason=reason, origin=origin)
    proposal.kind, proposal.change = "fact", {"reason": reason}
    proposal.signals[0].hints["target"] = "fact"
    return proposal


def compare_with_facts(workspace: Workspace, proposal: Proposal) -> None:
    """Hold back what is stored or will not last, and ask about what it would replace."""
    facts = Facts(workspace, proposal.scope_id)
    if known := facts.duplicate(proposal.rule):
        proposal.held = f"already known as {known.id}"
        for signal in proposal.signals:
            signal.hints["known"] = known.id
    elif all("known" in signal.hints for signal in proposal.signals):
        proposal.held = "said before the fact was forgotten"
    elif not proposal.edited and (reason := why_passing(proposal.rule)):
        proposal.held = f"passing state: {reason}"
    elif rivals := likeness.rivals(workspace, proposal.rule, facts.scopes):
        verb = "contradicts" if likeness.CONTRADICTION in rivals.values() else "nearly repeats"
        named = " and ".join(f'{row.id} ("{one_line(row.text, 80)}")' for row in rivals)
        # A project's fact does not remove a global one, which other projects keep.
        proposal.supersedes = [row.path for row in rivals if row.scope == proposal.scope_id]
        outcome = "Should it take its place?" if proposal.supersedes else "Applying it keeps both."
        proposal.question = f"This {verb} {named}. {outcome}"

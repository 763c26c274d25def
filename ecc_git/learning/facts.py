"""Facts on their way to review."""

from ecc_git.learning import offers
from ecc_git.learning.proposal import Proposal
from ecc_git.learning.sayings import cleaned
from ecc_git.memory import likeness
from ecc_git.memory.saving import Facts
from ecc_git.memory.wording import why_passing
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import one_line


def fact_proposal(
    workspace: Workspace, text: str, *, key: str, reason: str, category: str | None = None
) -> Proposal | None:
    """For `Intake.offer`. None if the fact is stored already."""
    text, facts = cleaned(text), Facts(workspace, workspace.project.id)
    if not text.strip() or facts.duplicate(text):
        return None
    _, path, file = facts.draft(text, category=category, origin="observed", why=cleaned(reason))
    return offers.of_files(workspace, "fact", {path: file}, key=key, summary=one_line(text), reason=reason)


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

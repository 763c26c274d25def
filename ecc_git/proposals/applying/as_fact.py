"""Turning a proposal into a fact."""

from ecc_git.kinds.memory.storage import Facts
from ecc_git.kinds.skills.editor import Editor
from ecc_git.proposals.applying.as_instinct import why
from ecc_git.proposals.proposal import Proposal


def write(editor: Editor, proposal: Proposal) -> tuple[str, str]:
    workspace, transaction = editor.workspace, editor.transaction
    for path in proposal.supersedes:
        transaction.delete(path)
    facts = Facts(workspace, proposal.scope_id)
    name = facts.write(transaction, proposal.rule, origin=proposal.origin, why=why(proposal))
    return name, f"add {proposal.rule.rstrip('.。')}"

"""Turning a proposal into an instinct."""

from ecc_git import clock
from ecc_git.instincts.confidence import APPROVED
from ecc_git.instincts.editing import Draft, free_id, write_new
from ecc_git.learning.proposal import Proposal, Signal
from ecc_git.locations import GLOBAL
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace

_MOST_QUOTES = 10


def write(workspace: Workspace, transaction: Transaction, proposal: Proposal) -> tuple[str, str]:
    """Returns the record's id, and what the commit's subject says."""
    name = free_id(workspace, proposal.rule)
    for old in filter(None, map(workspace.index.at, proposal.supersedes)):
        if old.scope == GLOBAL != proposal.scope_id:
            name = old.id  # hides it here, and leaves it to other projects
        else:
            transaction.delete(old.path)
    confidence = proposal.change.get("confidence", APPROVED)
    draft = Draft(
        name,
        proposal.trigger,
        proposal.rule,
        confidence,
        proposal.domain,
        proposal.origin,
        "session",
        why(proposal),
    )
    write_new(workspace, transaction, proposal.scope_id, draft)
    return name, proposal.rule.rstrip(".。")


def why(proposal: Proposal) -> str:
    latest = sorted(proposal.counted, key=lambda signal: signal.time)[-_MOST_QUOTES:]
    return "\n".join(
        [f"{proposal.reason} Score {proposal.sum}.", "", *(_quote_line(s) for s in latest if s.quote)]
    )


def _quote_line(signal: Signal) -> str:
    session = f", session {signal.session}" if signal.session else ""
    unverified = ", reported by the agent and unverified" if signal.origin == "agent" else ""
    return f'- {clock.stamp(signal.time)[:10]}{session}{unverified}: "{signal.quote}"'

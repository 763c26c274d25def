"""Turning a proposal into an instinct."""

from ecc_git.core import clock
from ecc_git.core.locations import GLOBAL
from ecc_git.kinds.instincts.editing import Draft, free_id, write_new
from ecc_git.kinds.skills.edit import Edit
from ecc_git.kinds.skills.editor import Editor
from ecc_git.proposals.changes import NewInstinct
from ecc_git.proposals.proposal import Proposal
from ecc_git.proposals.signal import Signal

_MOST_QUOTES = 10


def write(editor: Editor, proposal: Proposal, change: NewInstinct) -> tuple[str, str]:
    workspace, transaction = editor.workspace, editor.transaction
    # A project's lesson only hides the global one that it supersedes, which other projects keep.
    name = remove_superseded(editor, proposal) or free_id(workspace, proposal.rule)
    draft = Draft(
        name,
        proposal.trigger,
        proposal.rule,
        change.confidence,
        proposal.domain,
        proposal.origin,
        "session",
        why(proposal),
    )
    write_new(workspace, transaction, proposal.scope_id, draft._replace(guard=proposal.guard))
    return name, proposal.rule.rstrip(".。")


def remove_superseded(editor: Editor, proposal: Proposal) -> str | None:
    """Returns the id of a team's instinct, or of a global one that is left to other projects."""
    left = None
    for old in filter(None, map(editor.workspace.index.at, proposal.supersedes)):
        if "team" in old.data or (old.kind == "instinct" and old.scope == GLOBAL != proposal.scope_id):
            left = old.id
        elif editor.transaction.file(old.path):
            if old.kind == "edit":
                editor.take_out(Edit.from_row(old))
            editor.transaction.delete(old.path)
    return left


def why(proposal: Proposal) -> str:
    latest = sorted(proposal.counted, key=lambda signal: signal.time)[-_MOST_QUOTES:]
    return "\n".join(
        [f"{proposal.reason} Score {proposal.sum}.", "", *(_quote_line(s) for s in latest if s.quote)]
    )


def _quote_line(signal: Signal) -> str:
    session = f", session {signal.session}" if signal.session else ""
    unverified = ", reported by the agent and unverified" if signal.origin == "agent" else ""
    return f'- {clock.stamp(signal.time)[:10]}{session}{unverified}: "{signal.quote}"'

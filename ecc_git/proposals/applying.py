"""Writing an approved proposal into a transaction, as the kind of change that it asks for."""

from typing import NamedTuple

from pygit2.enums import FileMode

from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.core.locations import GLOBAL, scope_folder
from ecc_git.kinds.instincts.editing import Draft, free_id, write_new
from ecc_git.kinds.memory.storage import Facts
from ecc_git.kinds.skills import generate
from ecc_git.proposals.changes import NewInstinct, NewSkill, WholeFiles
from ecc_git.proposals.proposal import Proposal
from ecc_git.proposals.signal import Signal
from ecc_git.records.merge import merge
from ecc_git.store.index.reader import Row
from ecc_git.store.objects import File
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace

_MOST_QUOTES = 10


class Written(NamedTuple):
    record: str  # the id of the record
    subject: str  # for the commit, without its prefix


def write_instinct(
    workspace: Workspace, transaction: Transaction, proposal: Proposal, change: NewInstinct
) -> Written:
    # A superseded lesson that others keep is hidden here, by taking its id.
    kept = [old.id for old in superseded(workspace, proposal) if is_kept_by_others(old, proposal)]
    name = kept[-1] if kept else free_id(workspace, proposal.rule)
    draft = Draft(
        name,
        proposal.trigger,
        proposal.rule,
        change.confidence,
        proposal.domain,
        proposal.origin,
        source="session",
        why=why(proposal),
        guard=proposal.guard,
    )
    write_new(workspace, transaction, proposal.scope_id, draft)
    return Written(name, proposal.rule.rstrip(".。"))


def write_fact(workspace: Workspace, transaction: Transaction, proposal: Proposal) -> Written:
    for path in proposal.supersedes:
        transaction.delete(path)
    facts = Facts(workspace, proposal.scope_id)
    name = facts.write(transaction, proposal.rule, origin=proposal.origin, why=why(proposal))
    return Written(name, f"add {proposal.rule.rstrip('.。')}")


def write_skill(transaction: Transaction, proposal: Proposal, change: NewSkill) -> Written:
    name = change.name
    path = f"{scope_folder(proposal.scope_id)}/{generate.path_of('skill', name)}"
    if transaction.file(path):
        hint = f"Add to it with --to {name}, or choose a name with --to new-skill:NAME."
        raise EccError("exists", f"The skill {name} exists already.", hint)
    is_reworded = " ".join(change.steps) != proposal.rule
    steps = [proposal.rule] if is_reworded else change.steps
    triggers = [proposal.trigger] if proposal.trigger else []
    draft = generate.Draft(name, [generate.Step(step) for step in steps], proposal.origin, triggers)
    transaction.write(path, generate.render("skill", draft))
    return Written(name, f"add the skill {name}")


def write_files(transaction: Transaction, proposal: Proposal, change: WholeFiles) -> Written:
    """Write the proposal's files. A file that has changed since it was proposed is merged three ways."""
    kinds = transaction.store.kinds
    for path, text in change.files.items():
        base, current = change.bases.get(path, "").encode(), transaction.file(path)
        merged = merge(base, current.data if current else b"", (text or "").encode())
        advanced = kinds.unit_of(path) and base != (current.data if current else b"")
        removed = base and text and not current
        if advanced or removed or not merged.clean:  # a study's files are never merged by line
            hint = f"Reject it, with `ecc-git reject {proposal.id}`, or edit the file by hand."
            raise EccError("conflict", f"{path} has changed in the same place since this was proposed.", hint)
        if text is None:
            transaction.delete(path)
        else:
            transaction.write(path, merged.data.decode())
        if path in change.executable:
            transaction.put(path, File(merged.data, FileMode.BLOB_EXECUTABLE))
    place = kinds.locate(change.record_path)
    return Written(place.id if place else "", proposal.rule.rstrip(".。"))


def superseded(workspace: Workspace, proposal: Proposal) -> list[Row]:
    return list(filter(None, map(workspace.index.at, proposal.supersedes)))


def is_kept_by_others(old: Row, proposal: Proposal) -> bool:
    """Return whether a superseded lesson is a team's, or a global instinct that other projects keep."""
    return bool(old.team) or (old.kind == "instinct" and old.scope == GLOBAL and proposal.scope_id != GLOBAL)


def why(proposal: Proposal) -> str:
    """Return the text of a record's section on why it was learned."""
    latest = sorted(proposal.counted, key=lambda signal: signal.time)[-_MOST_QUOTES:]
    quotes = [_quote_line(signal) for signal in latest if signal.quote]
    return "\n".join([f"{proposal.reason} Score {proposal.sum}.", "", *quotes])


def _quote_line(signal: Signal) -> str:
    session = f", session {signal.session}" if signal.session else ""
    unverified = ", reported by the agent and unverified" if signal.origin == "agent" else ""
    return f'- {clock.stamp(signal.time)[:10]}{session}{unverified}: "{signal.quote}"'

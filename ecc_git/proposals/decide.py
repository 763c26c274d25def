"""The reviewer's decisions: apply, amend or reject proposals."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ecc_git.core import resources
from ecc_git.core.errors import EccError
from ecc_git.core.locations import scope_folder
from ecc_git.proposals import inbox, intake
from ecc_git.proposals.assess import assess, assess_alone
from ecc_git.proposals.commit import Applied, commit, preview
from ecc_git.proposals.proposal import Proposal
from ecc_git.proposals.router import Amendment, Router, apply_amendment
from ecc_git.records.document import render
from ecc_git.records.kind import BOOKKEEPING
from ecc_git.store import history
from ecc_git.store.messages import RECORD
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest

# These refusals are about the store, so every further proposal would meet them too.
_STORE_REFUSALS = (
    "busy",
    "damaged-store",
    "detached-head",
    "disk-full",
    "in-progress",
    "not-writable",
    "unfinished",
)


class Approval(NamedTuple):
    named: bool = True  # if not, a proposal that needs an answer or quotes someone else is left waiting
    amendment: Amendment = Amendment()
    keep_both: bool = False
    commit_outside: bool = True
    raise_refusal: bool = True  # after the other named proposals have been applied


AS_IT_IS, IF_CLEAR = Approval(), Approval(named=False)


@contextmanager
def _deciding(store: Store, dry_run: bool = False) -> Iterator[dict[str, Proposal]]:
    """Yield the proposals. They are assessed before, as the store may have changed, and after deciding."""
    held = nullcontext(inbox.load(store)) if dry_run else inbox.editing(store)
    with held as proposals, store.pinned_head():
        assess(store, proposals)
        try:
            yield proposals
        finally:
            assess(store, proposals)


def amend(store: Store, name: str, amendment: Amendment) -> None:
    with _deciding(store) as proposals:
        proposal = deepcopy(inbox.pick(proposals, name))  # so that a refusal leaves no half of a change
        apply_amendment(Router(Workspace(store, proposal.home)), proposal, amendment)
        proposals[proposal.id] = proposal


def apply_each(
    store: Store, chosen: Sequence[str], approval: Approval = AS_IT_IS, dry_run: bool = False
) -> dict[str, Any]:
    """Apply the proposals with these ids, one commit each. A refused proposal stays as it was."""
    result: dict[str, Any] = {"applied": [], "skipped": []}
    refusal = None
    if not chosen:
        return result
    with _deciding(store, dry_run) as proposals:
        batch = _Batch(store, proposals, approval, set(chosen if approval.named else ()), dry_run)
        for name in chosen:
            try:
                outcome = batch.apply(name)
                if isinstance(outcome, Applied):
                    result["applied"].append(outcome._asdict())
                elif outcome is not None:
                    result["skipped"].append({"id": name, "reason": outcome})
            except EccError as error:
                result["skipped"].append({"id": name, "reason": error.message})
                if error.code in _STORE_REFUSALS:
                    refusal = error
                    break
                if approval.named and approval.raise_refusal:
                    refusal = refusal or error
    if refusal:
        if result["applied"] and not dry_run:  # those commits stand
            refusal.details.update(result)
            refusal.hint += " These were applied: " + ", ".join(done["id"] for done in result["applied"])
        raise refusal
    return result


@dataclass
class _Batch:
    """Applies proposals in turn. They are compared only once, so that each decision costs the same."""

    store: Store
    proposals: dict[str, Proposal]
    approval: Approval
    named: set[str]
    dry_run: bool
    settled_by: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.committed = history.applied_proposals(self.store)

    def apply(self, name: str) -> Applied | str | None:
        """Return what was applied, or why the proposal is left, or None if it needs no decision any more."""
        if name not in self.proposals and not self.approval.named:
            return None
        if name in self.settled_by:
            message = f"Proposal {name} contradicts {self.settled_by[name]}, which has just been applied."
            raise EccError("conflict", message, "To have both, apply them with --keep-both.")
        proposal = deepcopy(inbox.pick(self.proposals, name))
        if earlier := self.committed.get(proposal.id):  # a kill fell between the commit and the removal
            self._settle(proposal, [])
            return Applied(proposal.id, next(iter(earlier.trailers(RECORD)), ""), earlier.commit)
        if left := self._prepare(proposal):
            return left
        if self.dry_run:
            shown = preview(self.store, proposal)
            diffs = [{"path": path, "before": old, "after": new} for path, (old, new) in shown.texts.items()]
            return Applied(proposal.id, shown.record, None, diffs=diffs)
        overruled = self._overruled(proposal)
        applied = commit(self.store, proposal, overruled, self.approval.commit_outside)
        self._settle(proposal, overruled)
        return applied

    def _prepare(self, proposal: Proposal) -> str:
        """Amend the proposal, and compare it with what was just applied. Return why it must wait, if so."""
        if not self.approval.named and (proposal.hold or proposal.needs_answer):
            return proposal.held or proposal.question
        if not self.approval.named and proposal.sources:
            return proposal.source_warning
        router, rivals = Router(Workspace(self.store, proposal.home)), proposal.rivals
        if self.approval.amendment != Amendment():
            apply_amendment(router, proposal, self.approval.amendment)
        if not proposal.fixed:
            assess_alone(router, proposal)
        if not self.approval.named and (proposal.hold or proposal.needs_answer):
            return proposal.held or proposal.question
        proposal.rivals = rivals
        if self.approval.keep_both:
            proposal.rivals, proposal.supersedes = [], []
        return ""

    def _overruled(self, proposal: Proposal) -> list[Proposal]:
        """Return the proposal's rivals, and the proposals that evolve its instincts into another kind."""
        overruled = [self.proposals[name] for name in proposal.rivals if name in self.proposals]
        instincts = proposal.whole_files and proposal.whole_files.evolves
        for other in self.proposals.values() if instincts else ():
            is_same = other.whole_files and other.whole_files.evolves == instincts
            is_spared = other.id == proposal.id or other.id in self.named
            if is_same and not is_spared and other.scope_id == proposal.scope_id:
                overruled.append(other)
        return overruled

    def _settle(self, proposal: Proposal, overruled: list[Proposal]) -> None:
        if self.dry_run:
            return
        for settled in (proposal, *overruled):
            del self.proposals[settled.id]
            inbox.remove_file(self.store, settled.id)
            self.settled_by[settled.id] = proposal.id
        intake.remember(self.store, [proposal, *overruled])


def reject(store: Store, names: Sequence[str]) -> list[str]:
    """Decline these proposals in one commit, which holds hashes and no text."""
    with _deciding(store) as proposals:
        chosen = {name: proposals[name] for name in inbox.resolve(store, names)}
        with store.transaction() as transaction:
            for proposal in chosen.values():
                folder, name = f"{scope_folder(proposal.scope_id)}/declined", digest(*proposal.marks)
                text = render({"signals": proposal.marks}, resources.template("declined.md"))
                transaction.write(transaction.path_for(folder, f"{name}.md"), text)
                for path in proposal.whole_files.rejection_deletes if proposal.whole_files else ():
                    transaction.delete(path)
            transaction.commit(f"{BOOKKEEPING}: decline {', '.join(chosen)}")
        for name in chosen:
            del proposals[name]
        intake.remember(store, chosen.values())
    return list(chosen)

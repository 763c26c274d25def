"""The reviewer's decisions: apply, amend or reject a proposal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from ecc_git import resources
from ecc_git.errors import EccError
from ecc_git.learning import as_instinct, inbox, offers
from ecc_git.learning.assess import assess
from ecc_git.learning.proposal import Proposal
from ecc_git.locations import GLOBAL, scope_folder
from ecc_git.records.document import render
from ecc_git.records.kind import BOOKKEEPING
from ecc_git.skills import links
from ecc_git.store import history, objects
from ecc_git.store.messages import ORIGIN, PROPOSAL, RECORD, SESSION, SIGNAL, Trailer
from ecc_git.store.store import Store
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest
from ecc_git.text.phrases import one_line

# Writes a proposal into a transaction, and returns the record's id and the commit's subject.
Writer = Callable[[Workspace, Transaction, Proposal], tuple[str, str]]
_WRITERS: dict[str, Writer] = {
    "instinct": as_instinct.write,
}


def _writer(proposal: Proposal) -> Writer:
    return offers.write if "files" in proposal.change else _WRITERS[proposal.kind]


class Applied(NamedTuple):
    id: str
    record: str
    commit: str | None


class Amendment(NamedTuple):
    rule: str | None = None
    trigger: str | None = None
    domain: str | None = None
    scope: str | None = None


@contextmanager
def _deciding(store: Store) -> Iterator[dict[str, Proposal]]:
    """The store may have changed since a proposal was made, and each decision bears on the others."""
    with inbox.editing(store) as proposals:
        assess(store, proposals)
        yield proposals
        assess(store, proposals)


def amend(store: Store, name: str, amendment: Amendment) -> Proposal:
    with _deciding(store) as proposals:
        proposal = inbox.pick(proposals, name)
        if amendment.scope == "project" and proposal.project["id"] == GLOBAL:
            raise EccError("no-project", f"Proposal {proposal.id} came from no project.", "Keep it global.")
        if "files" in proposal.change:
            hint = "Apply it, then edit the file in the store and `ecc-git save`."
            raise EccError(
                "not-editable", f"Proposal {proposal.id} is a whole file, and cannot be reworded.", hint
            )
        for key, value in amendment._asdict().items():
            if value and value.strip():
                setattr(proposal, key, one_line(value))
                proposal.edited = True
    return proposal


def apply(store: Store, name: str, *, keep_both: bool = False, named: bool = True) -> Applied | None:
    """One commit. A proposal that was not `named` is left waiting if it has come to raise a question."""
    with _deciding(store) as proposals:
        if not named and (name not in proposals or proposals[name].held or proposals[name].needs_answer):
            return None
        proposal = inbox.pick(proposals, name)
        if keep_both:
            proposal.rivals, proposal.supersedes = [], []
        overruled = [proposals[rival] for rival in proposal.rivals]
        applied = _applied_before(store, proposal) or _commit(store, proposal, overruled)
        for settled in (proposal, *overruled):
            del proposals[settled.id]
    return applied


def apply_each(
    store: Store,
    chosen: list[str],
    named: bool = True,
    amendment: Amendment | None = None,
    keep_both: bool = False,
) -> dict[str, Any]:
    result: dict[str, Any] = {"applied": [], "skipped": []}
    for name in chosen:
        try:
            if amendment and any(amendment):
                amend(store, name, amendment)
            applied = apply(store, name, keep_both=keep_both, named=named)
        except EccError as error:
            if result["applied"]:  # those commits stand
                error.details.update(result)
                error.hint += " Applied before that: " + ", ".join(done["id"] for done in result["applied"])
            raise
        if applied:
            result["applied"].append(applied._asdict())
        elif left := inbox.load(store).get(name):
            result["skipped"].append({"id": name, "reason": left.held or left.question})
    return result


def _applied_before(store: Store, proposal: Proposal) -> Applied | None:
    """A kill can fall between the commit and the proposal's removal."""
    for change in history.changes(store, "-1"):
        if proposal.id in change.trailers(PROPOSAL):
            return Applied(proposal.id, next(iter(change.trailers(RECORD)), ""), change.commit)
    return None


def _commit(store: Store, proposal: Proposal, overruled: list[Proposal]) -> Applied:
    workspace = Workspace(store, proposal.home)
    with workspace.transaction(proposal.scope_id) as transaction:
        record, what = _writer(proposal)(workspace, transaction, proposal)
        prefix = store.kinds.prefix_for(transaction.changes)
        commit = transaction.commit(f"{prefix}: {what}", _trailers(proposal, overruled))
    if proposal.kind in links.LOADED_BY_HOSTS and (row := store.index.at(proposal.change["target"])):
        links.link(store, row, proposal.home.root)
    return Applied(proposal.id, record, commit)


def _trailers(proposal: Proposal, overruled: list[Proposal]) -> list[Trailer]:
    marks = [mark for settled in (proposal, *overruled) for mark in settled.marks]
    return [
        *((SESSION, signal.session) for signal in proposal.signals),
        (ORIGIN, proposal.origin),
        (PROPOSAL, proposal.id),
        *((SIGNAL, " ".join(marks[start : start + 5])) for start in range(0, len(marks), 5)),
    ]


def preview(store: Store, proposal: Proposal) -> dict[str, tuple[str, str]]:
    """By path, the text that applying would replace and the text that it would write."""
    transaction = Transaction(store)  # never committed, so it needs no lock
    _writer(proposal)(Workspace(store, proposal.home), transaction, proposal)
    sides = {path: (objects.read(transaction.tree, path), new) for path, new in transaction.pending().items()}
    return {
        path: (old.data.decode() if old else "", new.data.decode() if new else "")
        for path, (old, new) in sides.items()
    }


def reject(store: Store, names: list[str]) -> list[str]:
    with _deciding(store) as proposals:
        chosen = {proposal.id: proposal for proposal in (inbox.pick(proposals, name) for name in names)}
        with store.transaction() as transaction:
            for proposal in chosen.values():
                folder, name = f"{scope_folder(proposal.scope_id)}/declined", digest(*proposal.marks)
                text = render({"signals": proposal.marks}, resources.template("declined.md"))
                transaction.write(transaction.path_for(folder, f"{name}.md"), text)
            transaction.commit(f"{BOOKKEEPING}: decline {', '.join(chosen)}")
        for name in chosen:
            del proposals[name]
    return list(chosen)

"""Making the commit of one approved proposal, or showing what that commit would change."""

from collections.abc import Sequence
from typing import NamedTuple

from ecc_git.kinds.skills import links, outside
from ecc_git.kinds.skills.editor import Editor
from ecc_git.proposals import applying
from ecc_git.proposals.changes import FileEdit, NewFact, NewInstinct, NewSkill, WholeFiles
from ecc_git.proposals.proposal import Proposal
from ecc_git.store import objects
from ecc_git.store.messages import ORIGIN, PROPOSAL, SESSION, SIGNAL, Trailer
from ecc_git.store.store import Store
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace

_MARKS_PER_LINE = 5


class Applied(NamedTuple):
    id: str
    record: str
    commit: str | None
    notes: Sequence[str] = ()
    diffs: Sequence[dict[str, str]] = ()  # only in a dry run


class Preview(NamedTuple):
    texts: dict[str, tuple[str, str]]  # by path: the text as it is, and as it would be
    record: str = ""
    current: str = ""  # for an edit, the text that it follows or replaces
    proposed: str = ""


def commit(store: Store, proposal: Proposal, overruled: list[Proposal], commit_outside: bool) -> Applied:
    workspace = Workspace(store, proposal.home)
    scope = applying.scope_of(proposal, proposal.edit) if proposal.edit else proposal.scope_id
    with outside.changing(store, commit_outside) as files, workspace.transaction(scope) as transaction:
        record, what = _write(workspace, transaction, files, proposal)
        subject = f"{store.kinds.prefix_for(transaction.changes)}: {what}"
        files.write_down(subject)
        made = transaction.commit(subject, _trailers(proposal, overruled))
    row = store.index.find(proposal.kind, record, [scope])
    if row and store.kinds.by_name[row.kind].host_loaded:
        links.link(store, row, proposal.home.root)
    return Applied(proposal.id, record, made, files.notes)


def _write(
    workspace: Workspace, transaction: Transaction, files: outside.Outside, proposal: Proposal
) -> applying.Written:
    match change := proposal.change:
        case NewInstinct():
            if proposal.supersedes:  # it may replace an edit, whose line lies outside the store
                applying.remove_superseded(Editor(workspace, transaction, files), proposal)
            return applying.write_instinct(workspace, transaction, proposal, change)
        case NewFact():
            return applying.write_fact(workspace, transaction, proposal)
        case NewSkill():
            return applying.write_skill(transaction, proposal, change)
        case FileEdit():
            return applying.write_edit(Editor(workspace, transaction, files), proposal, change)
        case WholeFiles():
            return applying.write_files(transaction, proposal, change)


def _trailers(proposal: Proposal, overruled: list[Proposal]) -> list[Trailer]:
    marks = [mark for settled in (proposal, *overruled) for mark in settled.marks]
    lines = (marks[start : start + _MARKS_PER_LINE] for start in range(0, len(marks), _MARKS_PER_LINE))
    return [
        *((SESSION, signal.session) for signal in proposal.signals),
        (ORIGIN, proposal.origin),
        (PROPOSAL, proposal.id),
        *((SIGNAL, " ".join(line)) for line in lines),
    ]


def preview(store: Store, proposal: Proposal) -> Preview:
    transaction, files = Transaction(store), outside.Outside(store)  # never carried out, so they need no lock
    workspace = Workspace(store, proposal.home)
    current, proposed = "", proposal.rule
    if proposal.edit:
        edit, placed = applying.place_edit(Editor(workspace, transaction, files), proposal, proposal.edit)
        record = edit.id
        if placed:
            current, proposed = placed.current, placed.patch.line
    else:
        record = _write(workspace, transaction, files, proposal).record
    sides = {path: (objects.read(transaction.tree, path), new) for path, new in transaction.pending().items()}
    texts = {p: (_text(old), _text(new)) for p, (old, new) in sides.items() if not p.endswith("/project.md")}
    return Preview(texts | files.texts, record, current, proposed)


def _text(file: objects.File | None) -> str:
    return file.text if file else ""

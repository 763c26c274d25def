"""The reviewer's decisions: apply, amend or reject a proposal."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from ecc_git import resources
from ecc_git.errors import EccError
from ecc_git.learning import inbox, offers
from ecc_git.learning.applying import as_edit, as_fact, as_instinct, as_skill
from ecc_git.learning.assess import assess
from ecc_git.learning.proposal import Proposal
from ecc_git.learning.routing import Router
from ecc_git.locations import GLOBAL, scope_folder
from ecc_git.records.document import render
from ecc_git.records.kind import BOOKKEEPING
from ecc_git.skills import links, outside
from ecc_git.skills.editor import Editor
from ecc_git.skills.targets import Target
from ecc_git.store import history, objects
from ecc_git.store.messages import ORIGIN, PROPOSAL, RECORD, SESSION, SIGNAL, Trailer
from ecc_git.store.store import Store
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest
from ecc_git.text.phrases import one_line

# Writes a proposal into a transaction, and returns the record's id and the commit's subject.
Writer = Callable[[Editor, Proposal], tuple[str, str]]
_WRITERS: dict[str, Writer] = {
    "instinct": as_instinct.write,
    "edit": as_edit.write,
    "skill": as_skill.write,
    "fact": as_fact.write,
}


def _writer(proposal: Proposal) -> Writer:
    return offers.write if "files" in proposal.change else _WRITERS[proposal.kind]


class Applied(NamedTuple):
    id: str
    record: str
    commit: str | None
    notes: Sequence[str] = ()


class Amendment(NamedTuple):
    rule: str | None = None
    trigger: str | None = None
    domain: str | None = None
    scope: str | None = None
    to: str | None = None
    section: str | None = None
    replaces: str | None = None
    overlay: bool = False
    guard: str | None = None  # the mode of the drafted guard, or "none"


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
        given = {
            key: one_line(value)
            for key, value in amendment._asdict().items()
            if isinstance(value, str) and value.strip()
        }
        for key in given.keys() & {"rule", "trigger", "domain", "scope"}:
            setattr(proposal, key, given[key])
        proposal.edited = True
        proposal.change.setdefault("amended", {}).update(
            {key: given[key] for key in given.keys() & {"section", "replaces", "guard"}}
        )
        _redirect(Router(Workspace(store, proposal.home)), proposal, given.get("to"), amendment.overlay)
    return proposal


def _redirect(router: Router, proposal: Proposal, where: str | None, overlay: bool) -> None:
    edit = proposal.change.get("edit")
    if where:
        router.redirect(proposal, where)
    elif edit and proposal.scope == GLOBAL and not Target(*edit["target"]).skill:
        router.redirect(proposal, "instinct")  # a project's file cannot hold for every project
    elif edit:
        router.to_file(proposal, Target(*edit["target"]))
    if overlay:
        if proposal.kind != "edit" or not Target(*proposal.change["edit"]["target"]).skill:
            raise EccError(
                "not-a-skill", "Only an edit of a skill can be an overlay.", "Name the skill with --to."
            )
        proposal.change["edit"]["overlay"] = True


def apply(
    store: Store,
    name: str,
    *,
    keep_both: bool = False,
    named: bool = True,
    commit: bool = True,
    also_named: Sequence[str] = (),
) -> Applied | None:
    """One commit. A proposal that was not `named` is left waiting if it has come to raise a question."""
    with _deciding(store) as proposals:
        if not named and (name not in proposals or proposals[name].held or proposals[name].needs_answer):
            return None
        proposal = inbox.pick(proposals, name)
        if keep_both:
            proposal.rivals, proposal.supersedes = [], []
        overruled = [proposals[rival] for rival in proposal.rivals + proposal.change.get("members", [])]
        overruled += [twin for twin in _twins(proposal, proposals) if twin.id not in also_named]
        applied = _applied_before(store, proposal) or _commit(store, proposal, overruled, commit)
        for settled in (proposal, *overruled):
            del proposals[settled.id]
    return applied


def _twins(proposal: Proposal, proposals: dict[str, Proposal]) -> Iterator[Proposal]:
    """The same instincts, evolved into another kind of file."""
    for other in proposals.values() if "evolves" in proposal.change else ():
        same = other.change.get("evolves") == proposal.change["evolves"]
        if same and other is not proposal and other.scope_id == proposal.scope_id:
            yield other


def apply_each(
    store: Store,
    chosen: list[str],
    named: bool = True,
    amendment: Amendment | None = None,
    keep_both: bool = False,
    commit: bool = True,
) -> dict[str, Any]:
    result: dict[str, Any] = {"applied": [], "skipped": []}
    for name in chosen:
        try:
            if amendment and any(amendment):
                amend(store, name, amendment)
            applied = apply(
                store,
                name,
                keep_both=keep_both,
                named=named,
                commit=commit,
                also_named=chosen if named else (),
            )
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


def _commit(store: Store, proposal: Proposal, overruled: list[Proposal], commit_outside: bool) -> Applied:
    workspace = Workspace(store, proposal.home)
    scope = as_edit.scope_of(proposal) if proposal.kind == "edit" else proposal.scope_id
    with outside.changing(store, commit_outside) as files, workspace.transaction(scope) as transaction:
        record, what = _writer(proposal)(Editor(workspace, transaction, files), proposal)
        subject = f"{store.kinds.prefix_for(transaction.changes)}: {what}"
        files.write_down(subject)
        commit = transaction.commit(subject, _trailers(proposal, overruled))
    if proposal.kind in links.LOADED_BY_HOSTS and (row := store.index.find(proposal.kind, record, [scope])):
        links.link(store, row, proposal.home.root)
    return Applied(proposal.id, record, commit, files.notes)


def _trailers(proposal: Proposal, overruled: list[Proposal]) -> list[Trailer]:
    marks = [mark for settled in (proposal, *overruled) for mark in settled.marks]
    return [
        *((SESSION, signal.session) for signal in proposal.signals),
        (ORIGIN, proposal.origin),
        (PROPOSAL, proposal.id),
        *((SIGNAL, " ".join(marks[start : start + 5])) for start in range(0, len(marks), 5)),
    ]


class Preview(NamedTuple):
    texts: dict[str, tuple[str, str]]  # by path: as it is, and as it would be
    current: str = ""  # for an edit, the text that it follows or replaces
    proposed: str = ""


def preview(store: Store, proposal: Proposal) -> Preview:
    transaction, files = Transaction(store), outside.Outside(store)  # never carried out, so they need no lock
    editor = Editor(Workspace(store, proposal.home), transaction, files)
    placed = as_edit.place(editor, proposal)[1] if proposal.kind == "edit" else None
    if proposal.kind != "edit":
        _writer(proposal)(editor, proposal)
    sides = {path: (objects.read(transaction.tree, path), new) for path, new in transaction.pending().items()}
    texts = {
        path: (old.data.decode() if old else "", new.data.decode() if new else "")
        for path, (old, new) in sides.items()
    }
    return Preview(
        texts | files.texts, placed.current if placed else "", placed.patch.line if placed else proposal.rule
    )


def reject(store: Store, names: list[str]) -> list[str]:
    with _deciding(store) as proposals:
        chosen = {proposal.id: proposal for proposal in (inbox.pick(proposals, name) for name in names)}
        with store.transaction() as transaction:
            for proposal in chosen.values():
                folder, name = f"{scope_folder(proposal.scope_id)}/declined", digest(*proposal.marks)
                text = render({"signals": proposal.marks}, resources.template("declined.md"))
                transaction.write(transaction.path_for(folder, f"{name}.md"), text)
                for path in proposal.change.get("rejection_deletes", ()):
                    transaction.delete(path)
            transaction.commit(f"{BOOKKEEPING}: decline {', '.join(chosen)}")
        for proposal in chosen.values():
            for name in (proposal.id, *proposal.change.get("members", ())):
                proposals.pop(name, None)
    return list(chosen)

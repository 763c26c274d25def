"""The reviewer's decisions: apply, amend or reject a proposal."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from ecc_git import resources
from ecc_git.errors import EccError
from ecc_git.locations import GLOBAL, scope_folder
from ecc_git.proposals import inbox, offers, unverified
from ecc_git.proposals.applying import as_edit, as_fact, as_instinct, as_skill
from ecc_git.proposals.assess import assess
from ecc_git.proposals.proposal import Proposal
from ecc_git.proposals.routing import Router
from ecc_git.records.document import render
from ecc_git.records.kind import BOOKKEEPING
from ecc_git.skills import links, outside
from ecc_git.skills.editor import Editor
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

# Refusals that are about one proposal, and need not stop the others.
_OF_ONE = ("conflict", "exists", "locked", "no-place", "not-editable", "not-found")


def _writer(proposal: Proposal) -> Writer:
    return offers.write if "files" in proposal.change else _WRITERS[proposal.kind]


class Applied(NamedTuple):
    id: str
    record: str
    commit: str | None
    notes: Sequence[str] = ()
    diffs: Sequence[dict[str, str]] = ()  # of a dry run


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


class Approval(NamedTuple):
    named: bool = True  # if not, a proposal that raises a question or cannot be placed is left waiting
    amendment: Amendment = Amendment()
    keep_both: bool = False
    commit_outside: bool = True


AS_IT_IS, IF_CLEAR = Approval(), Approval(named=False)


@contextmanager
def _deciding(store: Store) -> Iterator[dict[str, Proposal]]:
    """The store may have changed since a proposal was made, and each decision bears on the others."""
    with inbox.editing(store) as proposals:
        assess(store, proposals)
        try:
            yield proposals
        except EccError:  # a refusal leaves no half of an amendment behind
            proposals |= inbox.load(store)
            raise
        finally:
            assess(store, proposals)


def amend(store: Store, name: str, amendment: Amendment) -> None:
    with _deciding(store) as proposals:
        _amend(store, inbox.pick(proposals, name), amendment)


def _amend(store: Store, proposal: Proposal, amendment: Amendment) -> None:
    if amendment.scope == "project" and proposal.project["id"] == GLOBAL:
        raise EccError("no-project", f"Proposal {proposal.id} came from no project.", "Keep it global.")
    if "files" in proposal.change:
        hint = "Apply it, then edit the file in the store and `ecc-git save`."
        raise EccError(
            "not-editable", f"Proposal {proposal.id} is a whole file, and cannot be reworded.", hint
        )
    given = {key: one_line(value) for key, value in amendment._asdict().items() if isinstance(value, str)}
    for key in ("rule", "trigger", "domain", "scope"):
        setattr(proposal, key, given.get(key) or getattr(proposal, key))
    proposal.edited = True
    proposal.change.setdefault("amended", {}).update(
        {key: given[key] for key in given.keys() & {"section", "replaces", "guard"}}
    )
    _redirect(Router(Workspace(store, proposal.home)), proposal, given.get("to"))
    if (amendment.section or amendment.replaces) and not proposal.file:
        message = f"Proposal {proposal.id} edits no file, so it has no section and replaces no text."
        raise EccError("not-an-edit", message, "Name a skill or project-file with --to.")
    if amendment.overlay:
        if not proposal.skill:
            message = "Only an edit of a skill can be an overlay."
            raise EccError("not-a-skill", message, "Name the skill with --to.")
        proposal.change["edit"]["overlay"] = True


def _redirect(router: Router, proposal: Proposal, where: str | None) -> None:
    if where:
        router.redirect(proposal, where)
    elif proposal.file and proposal.scope == GLOBAL and not proposal.skill:
        router.redirect(proposal, "instinct")  # a project's file cannot hold for every project
    elif proposal.file:
        router.place_anew(proposal, proposal.file)


def apply(
    store: Store, name: str, approval: Approval = AS_IT_IS, also_named: Sequence[str] = ()
) -> Applied | None:
    """One commit. If it is refused, the proposal stays as it was."""
    with _deciding(store) as proposals:
        if not (proposal := _approved(store, proposals, name, approval)):
            return None
        overruled = _overruled(proposal, proposals, also_named)
        applied = _applied_before(store, proposal) or _commit(
            store, proposal, overruled, approval.commit_outside
        )
        for settled in (proposal, *overruled):
            del proposals[settled.id]
        unverified.remember(store, [proposal, *overruled])
    return applied


def _approved(store: Store, proposals: dict[str, Proposal], name: str, approval: Approval) -> Proposal | None:
    if not approval.named and (name not in proposals or proposals[name].held or proposals[name].needs_answer):
        return None
    proposal = inbox.pick(proposals, name)
    if approval.amendment != Amendment():
        _amend(store, proposal, approval.amendment)
        assess(store, proposals)
        if not approval.named and proposal.needs_answer:
            raise EccError("conflict", proposal.question, "Apply it by its id.")
    if approval.keep_both:
        proposal.rivals, proposal.supersedes = [], []
    return proposal


def _overruled(
    proposal: Proposal, proposals: dict[str, Proposal], also_named: Sequence[str]
) -> list[Proposal]:
    """The proposals that applying this one settles."""
    names = proposal.rivals + proposal.change.get("members", [])
    names += [twin.id for twin in _twins(proposal, proposals) if twin.id not in also_named]
    return [proposals[name] for name in names if name in proposals]


def _twins(proposal: Proposal, proposals: dict[str, Proposal]) -> Iterator[Proposal]:
    """The same instincts, evolved into another kind of file."""
    for other in proposals.values() if "evolves" in proposal.change else ():
        same = other.change.get("evolves") == proposal.change["evolves"]
        if same and other is not proposal and other.scope_id == proposal.scope_id:
            yield other


def apply_each(
    store: Store, chosen: list[str], approval: Approval = AS_IT_IS, dry_run: bool = False
) -> dict[str, Any]:
    result: dict[str, Any] = {"applied": [], "skipped": []}
    for name in chosen:
        try:
            if dry_run:
                applied = _rehearse(store, name, approval)
            else:
                applied = apply(store, name, approval, chosen if approval.named else ())
        except EccError as error:
            if not approval.named and error.code in _OF_ONE:
                result["skipped"].append({"id": name, "reason": error.message})
                continue
            if result["applied"] and not dry_run:  # those commits stand
                error.details.update(result)
                error.hint += " Applied before that: " + ", ".join(done["id"] for done in result["applied"])
            raise
        if applied:
            result["applied"].append(applied._asdict())
        elif left := inbox.load(store).get(name):
            result["skipped"].append({"id": name, "reason": left.held or left.question})
    return result


def _rehearse(store: Store, name: str, approval: Approval) -> Applied | None:
    proposals = inbox.load(store)
    assess(store, proposals)
    if not (proposal := _approved(store, proposals, name, approval)):
        return None
    shown = preview(store, proposal)
    diffs = [{"path": path, "before": old, "after": new} for path, (old, new) in shown.texts.items()]
    return Applied(proposal.id, shown.record, None, diffs=diffs)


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
    record: str = ""
    current: str = ""  # for an edit, the text that it follows or replaces
    proposed: str = ""


def preview(store: Store, proposal: Proposal) -> Preview:
    transaction, files = Transaction(store), outside.Outside(store)  # never carried out, so they need no lock
    editor = Editor(Workspace(store, proposal.home), transaction, files)
    current, proposed = "", proposal.rule
    if proposal.kind == "edit":
        edit, placed = as_edit.place(editor, proposal)
        record = edit.id
        if placed:
            current, proposed = placed.current, placed.patch.line
    else:
        record, _ = _writer(proposal)(editor, proposal)
    sides = {path: (objects.read(transaction.tree, path), new) for path, new in transaction.pending().items()}
    texts = {p: (_text(old), _text(new)) for p, (old, new) in sides.items() if not p.endswith("/project.md")}
    return Preview(texts | files.texts, record, current, proposed)


def _text(file: objects.File | None) -> str:
    return file.data.decode(errors="replace") if file else ""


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
        unverified.remember(store, chosen.values())
    return list(chosen)

"""Making the commit of one approved proposal, or showing what that commit would change."""

from collections.abc import Sequence
from typing import NamedTuple

from pygit2.enums import FileMode

from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.core.locations import GLOBAL, scope_folder
from ecc_git.kinds.instincts.editing import Draft, free_id, write_new
from ecc_git.kinds.memory.storage import Facts
from ecc_git.kinds.skills import generate, links, outside
from ecc_git.kinds.skills.edit import Edit, Patch, edits_of, item_text
from ecc_git.kinds.skills.editor import Editor
from ecc_git.kinds.skills.placement import Outline, Placed, can_swap
from ecc_git.kinds.skills.record import render_edit
from ecc_git.proposals.proposal import FileEdit, NewFact, NewInstinct, NewSkill, Proposal, WholeFiles
from ecc_git.records.merge import merge
from ecc_git.store import objects
from ecc_git.store.messages import ORIGIN, PROPOSAL, SESSION, SIGNAL, Trailer
from ecc_git.store.store import Store
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import comparable, one_line

_MARKS_PER_LINE = 5
_MOST_QUOTES = 10


class Written(NamedTuple):
    record: str  # the id of the record
    subject: str  # for the commit, without its prefix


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
    scope = _scope_of(proposal, proposal.edit) if proposal.edit else proposal.scope_id
    with outside.changing(store, commit_outside) as files, workspace.transaction(scope) as transaction:
        record, what = _write(Editor(workspace, transaction, files), proposal)
        subject = f"{store.kinds.prefix_for(transaction.changes)}: {what}"
        files.write_down(subject)
        made = transaction.commit(subject, _trailers(proposal, overruled))
    row = store.index.find(proposal.kind, record, [scope])
    if row and store.kinds.by_name[row.kind].host_loaded:
        links.link(store, row, proposal.home.root)
    return Applied(proposal.id, record, made, files.notes)


def _write(editor: Editor, proposal: Proposal) -> Written:
    match change := proposal.change:
        case NewInstinct():
            return _write_instinct(editor, proposal, change)
        case NewFact():
            return _write_fact(editor, proposal)
        case NewSkill():
            return _write_skill(editor.transaction, proposal, change)
        case FileEdit():
            return _write_edit(editor, proposal, change)
        case WholeFiles():
            return _write_files(editor.transaction, proposal, change)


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
    editor = Editor(Workspace(store, proposal.home), transaction, files)
    current, proposed = "", proposal.rule
    if proposal.edit:
        edit, placed = _place_edit(editor, proposal, proposal.edit)
        record = edit.id
        if placed:
            current, proposed = placed.current, placed.patch.line
    else:
        record = _write(editor, proposal).record
    sides = {path: (objects.read(transaction.tree, path), new) for path, new in transaction.pending().items()}
    texts = {p: (_text(old), _text(new)) for p, (old, new) in sides.items() if not p.endswith("/project.md")}
    return Preview(texts | files.texts, record, current, proposed)


def _text(file: objects.File | None) -> str:
    return file.text if file else ""


def _write_instinct(editor: Editor, proposal: Proposal, change: NewInstinct) -> Written:
    # A superseded lesson that others keep is hidden here, by taking its id.
    kept = _remove_superseded(editor, proposal)
    error = proposal.failure.error if proposal.failure else ""
    name = kept[-1] if kept else free_id(editor.workspace, f"fix {error}" if error else proposal.rule)
    draft = Draft(
        name,
        proposal.trigger,
        proposal.rule,
        change.confidence,
        proposal.domain,
        proposal.origin,
        source="session",
        why=_why(proposal),
        guard=proposal.guard,
        paths=proposal.paths,
        error=error,
    )
    write_new(editor.workspace, editor.transaction, proposal.scope_id, draft)
    return Written(name, proposal.rule.rstrip(".。"))


def _write_fact(editor: Editor, proposal: Proposal) -> Written:
    for path in proposal.supersedes:
        editor.transaction.delete(path)
    facts = Facts(editor.workspace, proposal.scope_id)
    name = facts.write(editor.transaction, proposal.rule, origin=proposal.origin, why=_why(proposal))
    return Written(name, f"add {proposal.rule.rstrip('.。')}")


def _write_skill(transaction: Transaction, proposal: Proposal, change: NewSkill) -> Written:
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


def _write_files(transaction: Transaction, proposal: Proposal, change: WholeFiles) -> Written:
    """Write the proposal's files. A file that has changed since it was proposed is merged three ways."""
    kinds = transaction.store.kinds
    for path, text in change.files.items():
        file = transaction.file(path)
        base, current = change.bases.get(path, "").encode(), file.data if file else b""
        merged = merge(base, current, (text or "").encode())
        advanced = kinds.unit_of(path) and base != current
        removed = base and text and not file
        if advanced or removed or not merged.clean:  # a study's files are never merged by line
            hint = f"Reject it, with `ecc-git reject {proposal.id}`, or edit the file by hand."
            raise EccError("conflict", f"{path} has changed in the same place since this was proposed.", hint)
        if text is None:
            transaction.delete(path)
        else:
            transaction.write(path, merged.data.decode())
        if path in change.executable:
            transaction.put(path, objects.File(merged.data, FileMode.BLOB_EXECUTABLE))
    place = kinds.locate(change.record_path)
    return Written(place.id if place else "", proposal.rule.rstrip(".。"))


def _why(proposal: Proposal) -> str:
    """Return the text of a record's section on why it was learned."""
    lines = [f"{proposal.reason} Score {proposal.sum}.", ""]
    if proposal.failure:
        lines += [f"- {label}: {_as_code(text)}" for label, text in proposal.failure.rows]
    for signal in sorted(proposal.counted, key=lambda signal: signal.time)[-_MOST_QUOTES:]:
        if signal.quote:
            session = f", session {signal.session}" if signal.session else ""
            unverified = ", reported by the agent and unverified" if signal.origin == "agent" else ""
            shared = ", from a shared history" if signal.source else ""
            lines.append(f'- {clock.stamp(signal.time)[:10]}{session}{unverified}{shared}: "{signal.quote}"')
    return "\n".join(lines)


def _as_code(text: str) -> str:
    fence = "`" * (text.count("`") + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _scope_of(proposal: Proposal, plan: FileEdit) -> str:
    """Return the scope of an edit's record, which is that of the file that it edits."""
    target = plan.target
    in_project = target.root == "project" or (target.root == "store" and not target.path.startswith(GLOBAL))
    return proposal.project["id"] if in_project else GLOBAL


def _write_edit(editor: Editor, proposal: Proposal, plan: FileEdit) -> Written:
    edit, _ = _place_edit(editor, proposal, plan)
    editor.transaction.write(edit.path, render_edit(edit, proposal.origin, _why(proposal), proposal.guard))
    rule = one_line(proposal.rule.rstrip(".。"), max(20, 72 - len(edit.target.name)))
    if plan.verbatim:
        verb = "correct" if plan.replaces else "remove a copy of"
        return Written(edit.id, f'{verb} "{rule}" in {edit.target.name}')
    return Written(edit.id, f'add "{rule}" to {edit.target.name}')


def _place_edit(editor: Editor, proposal: Proposal, plan: FileEdit) -> tuple[Edit, Placed | None]:
    """Put the rule into the file as it is now, so that what was written there since the proposal stays."""
    scope = _scope_of(proposal, plan)
    name, target = free_id(editor.workspace, proposal.rule), plan.target
    path = editor.transaction.path_for(f"{scope_folder(scope)}/edits", f"{name}.md")
    patch = Patch(plan.verbatim[1], removed=plan.verbatim[0]) if plan.verbatim else None
    edit = Edit(path, scope, name, proposal.rule, target, plan.section, plan.replaces, patch)
    edit = _supersede(editor, edit)
    _remove_superseded(editor, proposal)
    if plan.overlay:
        return edit, None
    text = editor.read(edit)
    if text is not None and edit.patch and not can_swap(text, edit.patch):
        message = f"{target.name} has changed in the same place since this was proposed."
        raise EccError("conflict", message, "Run `ecc-git audit` again.")
    needs_section = not (plan.new_section or edit.replaces or edit.patch)
    if text is not None and needs_section and not Outline(text).section(edit.section):
        message = f'{target.name} has lost its section "{edit.section}" since this was proposed.'
        raise EccError("conflict", message, "Name another with --section, or redirect it with --to.")
    placed = editor.put_in(edit)
    return edit._replace(patch=placed.patch), placed


def _remove_superseded(editor: Editor, proposal: Proposal) -> list[str]:
    """Delete the lessons that a proposal replaces, and return the ids of those that others keep.

    Others keep a team's lesson, and a global instinct that is replaced in only one project.
    """
    kept = []
    for old in filter(None, map(editor.workspace.index.at, proposal.supersedes)):
        if old.team or (old.kind == "instinct" and old.scope == GLOBAL and proposal.scope_id != GLOBAL):
            kept.append(old.id)
        elif editor.transaction.file(old.path):
            if old.kind == "edit":
                editor.take_out(Edit.from_row(old))
            editor.transaction.delete(old.path)
    return kept


def _supersede(editor: Editor, edit: Edit) -> Edit:
    """Revert the learned edit whose text this edit replaces, so that each can be undone exactly."""
    wanted = comparable(item_text(edit.replaces))
    for old in edits_of(editor.workspace) if wanted else ():
        if old.target == edit.target and wanted in comparable(old.patch.line if old.patch else old.rule):
            editor.take_out(old)
            editor.transaction.delete(old.path)
            removed = old.patch.removed if old.patch else ""
            patch = edit.patch._replace(removed=removed) if edit.patch and removed else None
            return edit._replace(section=old.section, replaces=old.replaces, patch=patch)
    return edit

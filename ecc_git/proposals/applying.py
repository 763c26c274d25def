"""Writing an approved proposal into a transaction, as the kind of change that it asks for."""

from typing import NamedTuple

from pygit2.enums import FileMode

from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.core.locations import GLOBAL, scope_folder
from ecc_git.kinds.instincts.editing import Draft, free_id, write_new
from ecc_git.kinds.memory.storage import Facts
from ecc_git.kinds.skills import generate
from ecc_git.kinds.skills.edit import Edit, edits_of, item_text
from ecc_git.kinds.skills.editor import Editor
from ecc_git.kinds.skills.instructions import comparable
from ecc_git.kinds.skills.placement import Outline, Placed
from ecc_git.kinds.skills.record import render_edit
from ecc_git.proposals.changes import FileEdit, NewInstinct, NewSkill, WholeFiles
from ecc_git.proposals.proposal import Proposal
from ecc_git.proposals.signal import Signal
from ecc_git.records.merge import merge
from ecc_git.store.index.reader import Row
from ecc_git.store.objects import File
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import one_line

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


def scope_of(proposal: Proposal, plan: FileEdit) -> str:
    """Return the scope of an edit's record, which is that of the file that it edits."""
    target = plan.target
    in_project = target.root == "project" or (target.root == "store" and not target.path.startswith(GLOBAL))
    return proposal.project["id"] if in_project else GLOBAL


def write_edit(editor: Editor, proposal: Proposal, plan: FileEdit) -> Written:
    edit, _ = place_edit(editor, proposal, plan)
    editor.transaction.write(edit.path, render_edit(edit, proposal.origin, why(proposal), proposal.guard))
    rule = one_line(proposal.rule.rstrip(".。"), max(20, 72 - len(edit.target.name)))
    return Written(edit.id, f'add "{rule}" to {edit.target.name}')


def place_edit(editor: Editor, proposal: Proposal, plan: FileEdit) -> tuple[Edit, Placed | None]:
    """Put the rule into the file as it is now, so that what was written there since the proposal stays."""
    scope = scope_of(proposal, plan)
    name, target = free_id(editor.workspace, proposal.rule), plan.target
    path = editor.transaction.path_for(f"{scope_folder(scope)}/edits", f"{name}.md")
    edit = _supersede(
        editor, Edit(path, scope, name, proposal.rule, target, plan.section, plan.replaces, None)
    )
    remove_superseded(editor, proposal)
    if plan.overlay:
        return edit, None
    text = editor.read(edit)
    if text is not None and not (plan.new_section or edit.replaces or Outline(text).section(edit.section)):
        message = f'{target.name} has lost its section "{edit.section}" since this was proposed.'
        raise EccError("conflict", message, "Name another with --section, or redirect it with --to.")
    placed = editor.put_in(edit)
    return edit._replace(patch=placed.patch), placed


def remove_superseded(editor: Editor, proposal: Proposal) -> None:
    """Delete the lessons that a proposal replaces, and take an edit's line out of its file."""
    for old in superseded(editor.workspace, proposal):
        if editor.transaction.file(old.path) and not is_kept_by_others(old, proposal):
            if old.kind == "edit":
                editor.take_out(Edit.from_row(old))
            editor.transaction.delete(old.path)


def _supersede(editor: Editor, edit: Edit) -> Edit:
    """Revert the learned edit whose text this edit replaces, so that each can be undone exactly."""
    wanted = comparable(item_text(edit.replaces))
    for old in edits_of(editor.workspace) if wanted else ():
        if old.target == edit.target and wanted in comparable(old.patch.line if old.patch else old.rule):
            editor.take_out(old)
            editor.transaction.delete(old.path)
            return edit._replace(section=old.section, replaces=old.replaces)
    return edit

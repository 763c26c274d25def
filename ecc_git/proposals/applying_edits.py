"""Turning a proposal into an edit of a skill or an instruction file."""

from ecc_git.core.errors import EccError
from ecc_git.core.locations import GLOBAL, scope_folder
from ecc_git.kinds.instincts.editing import free_id
from ecc_git.kinds.skills.edit import Edit, edits_of
from ecc_git.kinds.skills.edit_record import render_edit
from ecc_git.kinds.skills.editor import Editor
from ecc_git.kinds.skills.instructions import comparable
from ecc_git.kinds.skills.patch import item_text
from ecc_git.kinds.skills.placement import Outline, Placed
from ecc_git.proposals.applying import Written, is_kept_by_others, superseded, why
from ecc_git.proposals.changes import FileEdit
from ecc_git.proposals.proposal import Proposal
from ecc_git.text.phrases import one_line


def scope_of(proposal: Proposal, plan: FileEdit) -> str:
    """Return the scope of an edit's record, which is that of the file that it edits."""
    target = plan.target
    in_project = target.root == "project" or (target.root == "store" and not target.path.startswith(GLOBAL))
    return proposal.project["id"] if in_project else GLOBAL


def write(editor: Editor, proposal: Proposal, plan: FileEdit) -> Written:
    edit, _ = place(editor, proposal, plan)
    editor.transaction.write(edit.path, render_edit(edit, proposal.origin, why(proposal), proposal.guard))
    rule = one_line(proposal.rule.rstrip(".。"), max(20, 72 - len(edit.target.name)))
    return Written(edit.id, f'add "{rule}" to {edit.target.name}')


def place(editor: Editor, proposal: Proposal, plan: FileEdit) -> tuple[Edit, Placed | None]:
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

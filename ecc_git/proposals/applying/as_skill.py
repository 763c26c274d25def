"""Turning a proposal into a new skill in the store."""

from ecc_git.core.errors import EccError
from ecc_git.core.locations import scope_folder
from ecc_git.kinds.skills import generate
from ecc_git.kinds.skills.editor import Editor
from ecc_git.proposals.changes import NewSkill
from ecc_git.proposals.proposal import Proposal


def write(editor: Editor, proposal: Proposal, change: NewSkill) -> tuple[str, str]:
    name = change.name
    path = f"{scope_folder(proposal.scope_id)}/{generate.path_of('skill', name)}"
    if editor.transaction.file(path):
        hint = f"Add to it with --to {name}, or choose a name with --to new-skill:NAME."
        raise EccError("exists", f"The skill {name} exists already.", hint)
    is_reworded = " ".join(change.steps) != proposal.rule
    steps = [proposal.rule] if is_reworded else change.steps
    triggers = [proposal.trigger] if proposal.trigger else []
    draft = generate.Draft(name, [generate.Step(step) for step in steps], proposal.origin, triggers)
    editor.transaction.write(path, generate.render("skill", draft))
    return name, f"add the skill {name}"

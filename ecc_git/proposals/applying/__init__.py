"""Writing an approved proposal into a transaction, as the kind of change that it asks for."""

from ecc_git.kinds.skills.editor import Editor
from ecc_git.proposals.applying import as_edit, as_fact, as_files, as_instinct, as_skill
from ecc_git.proposals.changes import FileEdit, NewFact, NewInstinct, NewSkill, WholeFiles
from ecc_git.proposals.proposal import Proposal


def write(editor: Editor, proposal: Proposal) -> tuple[str, str]:
    """Return the id of the record that was written, and the subject for its commit."""
    match change := proposal.change:
        case NewInstinct():
            return as_instinct.write(editor, proposal, change)
        case NewFact():
            return as_fact.write(editor, proposal)
        case NewSkill():
            return as_skill.write(editor, proposal, change)
        case FileEdit():
            return as_edit.write(editor, proposal, change)
        case WholeFiles():
            return as_files.write(editor, proposal, change)

"""Writing the whole files that a proposal holds."""

from ecc_git.core.errors import EccError
from ecc_git.kinds.skills.editor import Editor
from ecc_git.proposals.changes import WholeFiles
from ecc_git.proposals.proposal import Proposal
from ecc_git.records.merge import merge
from ecc_git.store import objects


def write(editor: Editor, proposal: Proposal, change: WholeFiles) -> tuple[str, str]:
    """A file that has changed since the proposal is merged three ways."""
    workspace, transaction = editor.workspace, editor.transaction
    for path, text in change.files.items():
        base, current = change.bases.get(path, "").encode(), transaction.file(path)
        merged = merge(base, current.data if current else b"", (text or "").encode())
        advanced = workspace.store.kinds.unit_of(path) and base != (current.data if current else b"")
        removed = base and text and not current
        if advanced or removed or not merged.clean:  # a study's files are never merged by line
            hint = f"Reject it, with `ecc-git reject {proposal.id}`, or edit the file by hand."
            raise EccError("conflict", f"{path} has changed in the same place since this was proposed.", hint)
        if text is None:
            transaction.delete(path)
        else:
            transaction.write(path, merged.data.decode())
        if path in change.executable:
            transaction.put(path, objects.File(merged.data, 0o100755))
    place = workspace.store.kinds.locate(change.record_path)
    return place.id if place else "", proposal.rule.rstrip(".。")

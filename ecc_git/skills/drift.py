"""Where the files and the store's edit records disagree."""

from pathlib import Path

from ecc_git.skills.edit import Edit, Placement, edits_of, patch_here, placements, read_text
from ecc_git.skills.patch import is_in
from ecc_git.store.workspace import Workspace


def missing(workspace: Workspace) -> list[Edit]:
    """Edits that their file lacks: after an update or a plain `git revert` there, or on another machine."""
    found = []
    for edit in edits_of(workspace):
        file = edit.file(workspace)
        text, patch = read_text(file), file and patch_here(workspace.store, edit, file)
        if text is not None and patch and not is_in(text, patch):
            found.append(edit)
    return found


def left_behind(workspace: Workspace) -> list[Placement]:
    """Text in a file whose record is gone, after a plain `git revert` in the store or a sync."""
    gone = (item for item in placements(workspace.store) if workspace.index.at(item.record) is None)
    return [item for item in gone if is_in(read_text(Path(item.file)) or "", item.patch)]


def notices(workspace: Workspace) -> list[str]:
    return [
        f"{edit.target.name} lacks the learned edit {edit.id}."
        f" `ecc-git skill reapply` puts it back; `ecc-git revert {edit.id}` drops it."
        for edit in missing(workspace)
    ] + [
        f"{item.file} still holds the reverted edit {Path(item.record).stem}."
        " `ecc-git skill reapply` takes it out."
        for item in left_behind(workspace)
    ]

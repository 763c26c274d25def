"""Where the files and the store's edit records disagree."""

from collections.abc import Iterator
from pathlib import Path

from ecc_git.kinds.skills.edit import Edit, Placement, edits_of, patch_here, placements, read_text
from ecc_git.kinds.skills.patch import Patch, is_in
from ecc_git.store.workspace import Workspace


def in_files(workspace: Workspace, edits: list[Edit]) -> Iterator[tuple[Edit, Path, str, Patch]]:
    """Each edit whose file this machine has, with the file's text and the patch as it was made here."""
    for edit in edits:
        file = edit.file(workspace)
        text, patch = read_text(file), file and patch_here(workspace.store, edit, file)
        if file and text is not None and patch:
            yield edit, file, text, patch


def missing(workspace: Workspace) -> list[Edit]:
    """Edits that their file lacks: after an update or a plain `git revert` there, or on another machine."""
    found = in_files(workspace, edits_of(workspace))
    return [edit for edit, _, text, patch in found if not is_in(text, patch)]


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

"""Finding files that disagree with the store's records of learned edits."""

from collections.abc import Iterator
from pathlib import Path

from ecc_git.kinds.skills.edit import Edit, Patch, Placement, edits_of, is_in, placements, read_text
from ecc_git.store.workspace import Workspace


def in_files(workspace: Workspace, edits: list[Edit]) -> Iterator[tuple[Edit, Path, str, Patch]]:
    """Yield each edit whose file is on this machine, with that file, its text and the local patch."""
    for edit in edits:
        file = edit.file(workspace)
        text, patch = read_text(file), edit.patch_in(workspace.store, file)
        if file and text is not None and patch:
            yield edit, file, text, patch


def missing(workspace: Workspace) -> list[Edit]:
    """Return the edits that are not in their file, as after a plugin update or on a new machine."""
    found = in_files(workspace, edits_of(workspace))
    return [edit for edit, _, text, patch in found if not is_in(text, patch)]


def left_behind(workspace: Workspace) -> list[Placement]:
    """Return the edits that are still in a file although a revert or a sync removed their record."""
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

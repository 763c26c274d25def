"""Learned edits, and where this machine has written them. `status` uses this, so it loads no YAML."""

from pathlib import Path
from typing import Any, NamedTuple

from ecc_git.core import files, utf8
from ecc_git.kinds.skills.patch import Patch
from ecc_git.kinds.skills.targets import Target
from ecc_git.sessions.checkouts import roots_of
from ecc_git.store.index.reader import Row
from ecc_git.store.repository import Repository
from ecc_git.store.workspace import Workspace

_PLACED = "placed-edits.json"


class Edit(NamedTuple):
    path: str  # of its record
    scope: str
    id: str
    rule: str
    target: Target
    section: str
    replaces: str
    patch: Patch | None  # None for an overlay, which the hook shows without changing the file

    @classmethod
    def from_data(cls, path: str, scope: str, name: str, rule: str, data: dict[str, Any]) -> "Edit":
        patch = Patch(**data["patch"]) if data["patch"] else None
        return cls(path, scope, name, rule, Target(*data["target"]), data["section"], data["replaces"], patch)

    @classmethod
    def from_row(cls, row: Row) -> "Edit":
        return cls.from_data(row.path, row.scope, row.id, row.text, row.data)

    def file(self, workspace: Workspace) -> Path | None:
        """Locate the edited file: for a project, in the current worktree or else in a known checkout."""
        root = workspace.store.root
        known = (folder for folder in roots_of(root, self.scope) if Path(folder).is_dir())
        worktree = workspace.project.worktree if self.scope in workspace.scopes else next(known, "")
        return self.target.locate(root, worktree)


def edits_of(workspace: Workspace) -> list[Edit]:
    """Return the edits that apply in this workspace, oldest first."""
    rows = workspace.index.of_kind("edit", workspace.scopes)
    return [Edit.from_row(row) for row in sorted(rows, key=lambda row: (row.data["created"], row.id))]


class Placement(NamedTuple):
    """The text that this machine wrote for an edit. It is remembered even after the record is gone."""

    record: str
    file: str
    patch: Patch


def placements(store: Repository) -> list[Placement]:
    rows = files.read_state(store.local(_PLACED)).get("placed", [])
    return [Placement(record, file, Patch(*patch)) for record, file, patch in rows]


def note_placement(store: Repository, record: str, file: Path, patch: Patch | None) -> None:
    """Remember the patch that was written to `file`, or forget it if `patch` is None."""
    others = [item for item in placements(store) if (item.record, item.file) != (record, str(file))]
    placed = others + ([Placement(record, str(file), patch)] if patch else [])
    files.write_state(store.local(_PLACED), {"placed": placed}, sync=True)


def patch_here(store: Repository, edit: Edit, file: Path | None) -> Patch | None:
    """Return the patch as this machine wrote it, which `reapply` can make differ from the record."""
    own = (item.patch for item in placements(store) if (item.record, item.file) == (edit.path, str(file)))
    return next(own, edit.patch) if edit.patch else None


def read_text(file: Path | None) -> str | None:
    """Return the text of a file that will be edited, or None if there is no such file."""
    data = files.read_bytes(file) if file and not file.is_dir() else None
    return None if data is None else utf8.decode_exactly(data)

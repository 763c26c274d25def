"""A learned edit, as the index holds it. Light enough for `status`."""

from pathlib import Path
from typing import Any, NamedTuple

from ecc_git.core import files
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
    patch: Patch | None  # None for an overlay

    @classmethod
    def of(cls, path: str, scope: str, name: str, rule: str, data: dict[str, Any]) -> "Edit":
        patch = Patch(**data["patch"]) if data["patch"] else None
        return cls(path, scope, name, rule, Target(*data["target"]), data["section"], data["replaces"], patch)

    @classmethod
    def from_row(cls, row: Row) -> "Edit":
        return cls.of(row.path, row.scope, row.id, row.text, row.data)

    def file(self, workspace: Workspace) -> Path | None:
        """A project's file is that of the worktree in use, or else of a checkout that we know."""
        root = workspace.store.root
        known = (folder for folder in roots_of(root, self.scope) if Path(folder).is_dir())
        worktree = workspace.project.worktree if self.scope in workspace.scopes else next(known, "")
        return self.target.locate(root, worktree)


def edits_of(workspace: Workspace) -> list[Edit]:
    """Oldest first."""
    rows = sorted(
        workspace.index.of_kind("edit", workspace.scopes), key=lambda row: (row.data["created"], row.id)
    )
    return [Edit.from_row(row) for row in rows]


class Placement(NamedTuple):
    """What this machine has put into a file: it outlives the record, and differs from it after `reapply`."""

    record: str
    file: str
    patch: Patch


def placements(store: Repository) -> list[Placement]:
    rows = files.read_state(store.local(_PLACED)).get("placed", [])
    return [Placement(record, file, Patch(*patch)) for record, file, patch in rows]


def note_placement(store: Repository, record: str, file: Path, patch: Patch | None) -> None:
    others = [item for item in placements(store) if (item.record, item.file) != (record, str(file))]
    placed = others + ([Placement(record, str(file), patch)] if patch else [])
    files.write_state(store.local(_PLACED), {"placed": placed}, sync=True)


def patch_here(store: Repository, edit: Edit, file: Path) -> Patch | None:
    own = (item.patch for item in placements(store) if (item.record, item.file) == (edit.path, str(file)))
    return next(own, edit.patch) if edit.patch else None


def read_text(file: Path | None) -> str | None:
    """Bytes that are not UTF-8 survive a round trip."""
    data = files.read_bytes(file) if file and not file.is_dir() else None
    return None if data is None else data.decode(errors="surrogateescape")

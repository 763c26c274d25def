"""Learned edits: the exact text that each added to a file, and where this machine has written it."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from ecc_git.core import files, utf8
from ecc_git.kinds.skills.discovery import Target
from ecc_git.sessions.checkouts import roots_of
from ecc_git.store.index.reader import Row
from ecc_git.store.repository import Repository
from ecc_git.store.workspace import Workspace
from ecc_git.text.phrases import comparable

_MARKER = r"[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]+(?:\[[ xX]\] )?"
_PLACED = "placed-edits.json"


class Patch(NamedTuple):
    """Text that was inserted before a line ending, so a missing final newline makes no difference."""

    line: str  # what was added, or what took the place of `removed`
    joint: str = ""  # the line endings between the previous item and `line`
    opening: str = ""  # for a list that an edit began: what precedes its first item, such as a heading
    removed: str = ""


def is_in(text: str, patch: Patch) -> bool:
    return _find(text, patch) is not None


def take_out(text: str, patch: Patch) -> str:
    span = _find(text, patch)
    if span is None:
        return text
    before, after = text[: span[0]], text[span[1] :]
    if patch.removed:
        return before + patch.removed + after
    if patch.opening and before.endswith(patch.opening):
        if sibling := re.match(rf"\r?\n(?={_MARKER})", after):  # the next item now opens the list
            return before + after[sibling.end() :]
        if "#" not in patch.opening or not after.strip() or after.lstrip().startswith("#"):
            return before.removesuffix(patch.opening) + after
    elif patch.joint and before.endswith(patch.joint):
        return before.removesuffix(patch.joint) + after
    return before + re.sub(r"^\r?\n", "", after)


def item_text(line: str) -> str:
    return re.sub(f"^{_MARKER}", "", line)


def _find(text: str, patch: Patch) -> tuple[int, int] | None:
    """Return the span of the patch's line, even if a formatter changed its list marker or full stop."""
    if patch.removed:
        start = text.find(patch.line)
        return None if start < 0 else (start, start + len(patch.line))
    wanted = comparable(item_text(patch.line))
    lines = [found for found in re.finditer(r"[^\r\n]+", text) if wanted in comparable(found[0])]
    exact = [found for found in lines if found[0] == patch.line]
    alike = [
        found for found in lines if re.match(_MARKER, found[0]) and comparable(item_text(found[0])) == wanted
    ]
    return next((found.span() for found in exact + alike), None)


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

    def patch_in(self, store: Repository, file: Path | None) -> Patch | None:
        """Return the patch as this machine wrote it, which `reapply` can make differ from the record."""
        own = (item.patch for item in placements(store) if (item.record, item.file) == (self.path, str(file)))
        return next(own, self.patch) if self.patch else None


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


def read_text(file: Path | None) -> str | None:
    """Return the text of a file that will be edited, or None if there is no such file."""
    data = files.read_bytes(file) if file and not file.is_dir() else None
    return None if data is None else utf8.decode_exactly(data)

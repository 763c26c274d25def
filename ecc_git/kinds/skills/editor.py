"""Writing learned edits into their files and removing them again, inside or outside the store."""

from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from ecc_git.core import utf8
from ecc_git.core.errors import EccError
from ecc_git.kinds.skills import placement
from ecc_git.kinds.skills.discovery import Target
from ecc_git.kinds.skills.edit import Edit, Patch, edits_of, is_in, patch_here, placements, take_out
from ecc_git.kinds.skills.edit_record import EDIT
from ecc_git.kinds.skills.outside import Outside
from ecc_git.records.document import parse
from ecc_git.records.problems import Fault, Invalid
from ecc_git.records.validate import inspect_as
from ecc_git.store import objects
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace

LOCK_MARKER = "ecc-git:locked"


def is_locked(workspace: Workspace, target: Target, text: str) -> bool:
    patterns = [pattern.strip() for pattern in workspace.store.settings["edits.locked"].split(",")]
    return LOCK_MARKER in text or any(
        fnmatch(name, p) for p in patterns if p for name in (target.name, target.skill) if name
    )


@dataclass
class Editor:
    """Edits a stored file through the transaction, and any other file through `outside`."""

    workspace: Workspace
    transaction: Transaction
    outside: Outside

    def read(self, edit: Edit) -> str | None:
        if edit.target.root == "store":
            stored = self.transaction.file(edit.target.path)
            return stored.text if stored else None
        file = edit.file(self.workspace)
        return self.outside.read(file) if file else None

    def _patch(self, edit: Edit) -> Patch | None:
        return patch_here(self.workspace.store, edit, edit.file(self.workspace))

    def put_in(self, edit: Edit) -> placement.Placed:
        text = self.read(edit)
        if text is None:
            hint = "Redirect it with --to instinct."
            raise EccError("not-found", f"{edit.target.name} is gone from this machine.", hint)
        if is_locked(self.workspace, edit.target, text):
            hint = "Redirect it with --to instinct or --overlay, or unlock the file."
            raise EccError("locked", f"{edit.target.name} is locked against edits.", hint)
        if "\0" in text:
            hint = "Save it as UTF-8, which the hosts expect, or redirect it with --to instinct."
            raise EccError("no-place", f"{edit.target.name} is in UTF-16, or is not a text file.", hint)
        if edit.replaces:
            placed = placement.replace_rule(text, edit.rule, edit.replaces)
        else:
            siblings = (other for other in edits_of(self.workspace) if other.target == edit.target)
            patches = [patch for other in siblings if (patch := self._patch(other))]
            placed = placement.add_rule(text, edit.rule, edit.section, patches)
        self._validate(edit, text, placed.text)
        self._write(edit, placed.text, placed.patch)
        return placed

    def take_out(self, edit: Edit) -> None:
        text, patch = self.read(edit), self._patch(edit)
        if text is not None and patch:
            self._write(edit, take_out(text, patch), None)
        for item in placements(self.workspace.store):  # the edit may also be in another worktree
            file = Path(item.file)
            elsewhere = item.record == edit.path and file != edit.file(self.workspace)
            if elsewhere and (text := self.outside.read(file)) is not None:
                self.outside.write(file, take_out(text, item.patch), edit.path, None)

    def follow_records(self) -> None:
        """Make the files agree with the edit records that the transaction removes, changes or brings back."""
        index, changes = self.workspace.index, self.transaction.pending()
        places = {path: self.workspace.store.kinds.locate(path) for path in changes}
        paths = [path for path, place in places.items() if place and place.kind is EDIT]
        old = [Edit.from_row(row) for row in map(index.at, paths) if row]
        new = [edit for path in paths if changes[path] and (edit := self._pending_edit(path))]
        for path in {edit.target.path for edit in old + new if edit.target.root == "store" and edit.patch}:
            # A merge of lines would take a shared heading away with the first edit under it.
            if changes.get(path) and (current := objects.read(self.transaction.tree, path)):
                self.transaction.put(path, current)
        for edit in old:
            self.take_out(edit)
        for edit in new:
            text = self.read(edit)
            if edit.patch and text is not None and not is_in(text, edit.patch):
                self.put_in(edit)

    def _pending_edit(self, path: str) -> Edit | None:
        place, file = self.workspace.store.kinds.locate(path), self.transaction.file(path)
        try:
            entry = EDIT.describe(parse(file.data.decode())) if file else None
        except (Fault, UnicodeDecodeError):
            return None  # the transaction's validators report it
        if place is None or entry is None:
            return None
        return Edit.from_data(path, place.scope, place.id, entry.text, entry.data)

    def _write(self, edit: Edit, text: str, patch: Patch | None) -> None:
        if edit.target.root == "store":
            self.transaction.write(edit.target.path, text)
        else:
            self.outside.write(edit.file(self.workspace) or Path(), text, edit.path, patch)

    def _validate(self, edit: Edit, before: str, after: str) -> None:
        """Refuse an edit that gives the file a problem that it did not have before."""
        place = self.workspace.store.kinds.locate_loose(edit.target.path)
        old, new = (
            inspect_as(place, edit.target.path, utf8.encode(text)).problems for text in (before, after)
        )
        if added := [problem for problem in new if problem.message not in {known.message for known in old}]:
            raise Invalid(added)

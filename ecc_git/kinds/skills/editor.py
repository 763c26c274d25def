"""Writing learned edits into their files, removing them, and reapplying those that a file has lost."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple, TypedDict

from ecc_git.core import utf8
from ecc_git.core.errors import EccError
from ecc_git.instructions.generated import is_generated
from ecc_git.kinds.skills import drift, placement
from ecc_git.kinds.skills.discovery import INSTRUCTION_FILES, Target, all_skills, find_skill
from ecc_git.kinds.skills.edit import Edit, Patch, edits_of, is_in, placements, read_text, take_out
from ecc_git.kinds.skills.outside import Outside, changing
from ecc_git.kinds.skills.record import EDIT
from ecc_git.records.document import parse
from ecc_git.records.kind import LESSON, Place
from ecc_git.records.problems import Fault, Invalid
from ecc_git.records.validate import inspect_as
from ecc_git.store import objects
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace
from ecc_git.text.advice import contradicts, covers
from ecc_git.text.phrases import one_line

LOCK_MARKER = "ecc-git:locked"


def is_locked(workspace: Workspace, target: Target, text: str) -> bool:
    patterns = [pattern.strip() for pattern in workspace.store.settings["edits.locked"].split(",")]
    names = [name for name in (target.name, target.skill) if name]
    return LOCK_MARKER in text or any(fnmatch(name, pattern) for pattern in patterns for name in names)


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
        return edit.patch_in(self.workspace.store, edit.file(self.workspace))

    def put_in(self, edit: Edit) -> placement.Placed:
        text = self.read(edit)
        if text is None:
            hint = "Redirect it with --to instinct."
            raise EccError("not-found", f"{edit.target.name} is gone from this machine.", hint)
        if is_locked(self.workspace, edit.target, text):
            hint = "Redirect it with --to instinct or --overlay, or unlock the file."
            raise EccError("locked", f"{edit.target.name} is locked against edits.", hint)
        if not edit.target.skill and is_generated(text):
            hint = "Add the rule to the file that it is made from, or redirect it with --to instinct."
            raise EccError("generated", f"{edit.target.name} says that a program generates it.", hint)
        if "\0" in text:
            hint = "Save it as UTF-8, which the hosts expect, or redirect it with --to instinct."
            raise EccError("no-place", f"{edit.target.name} is in UTF-16, or is not a text file.", hint)
        if (exact := edit.patch) and placement.can_swap(text, exact):
            placed = placement.Placed(text.replace(exact.removed, exact.line), exact, exact.removed)
        elif edit.replaces:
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
        located = {path: self.workspace.store.kinds.locate(path) for path in changes}
        places = {path: place for path, place in located.items() if place and place.kind is EDIT}
        old = [Edit.from_row(row) for row in map(index.at, places) if row]
        new = [edit for path, place in places.items() if (edit := self._pending_edit(path, place))]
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

    def _pending_edit(self, path: str, place: Place) -> Edit | None:
        if not (file := self.transaction.file(path)):
            return None
        try:
            entry = EDIT.describe(parse(file.data.decode()))
        except (Fault, UnicodeDecodeError):
            return None  # the transaction's validators report it
        return Edit.from_data(path, place.scope, place.id, entry.text, entry.data)

    def _write(self, edit: Edit, text: str, patch: Patch | None) -> None:
        if edit.target.root == "store":
            self.transaction.write(edit.target.path, text)
        else:
            self.outside.write(edit.file(self.workspace) or Path(), text, edit.path, patch)

    def _validate(self, edit: Edit, before: str, after: str) -> None:
        """Refuse an edit that gives the file a problem that it did not have before."""
        path = edit.target.path
        place = self.workspace.store.kinds.locate_loose(path)
        old, new = (inspect_as(place, path, utf8.encode(text)).problems for text in (before, after))
        if added := [problem for problem in new if problem.message not in {known.message for known in old}]:
            raise Invalid(added)


class Choice(StrEnum):
    KEEP = "keep"
    DROP = "drop"
    SKIP = "skip"


class Conflict(TypedDict):
    id: str
    target: str
    reason: str


class Reapplied(NamedTuple):
    restored: list[str]
    dropped: list[str]  # the file already says the same, or the person gave the edit up
    removed: list[str]  # the record was reverted, so its text was taken out
    conflicts: list[Conflict]
    notes: list[str]


def edits_in(workspace: Workspace, name: str | None) -> list[Edit]:
    """Return the edits of the named skill, role or instruction file, or all edits if `name` is None."""
    edits = edits_of(workspace)
    if name is None:
        return edits
    own = [edit for edit in edits if name.rpartition(":")[2] in (edit.target.skill, edit.target.name)]
    if not own and name not in INSTRUCTION_FILES and not find_skill(all_skills(workspace), name):
        hint = "Give CLAUDE.md, AGENTS.md, or a name from `ecc-git skill list`."
        raise EccError("not-found", f"No skill is called {name}.", hint)
    return own


def reapply(
    workspace: Workspace, name: str | None, ask: Callable[[Edit, str], Choice], commit: bool, dry_run: bool
) -> Reapplied:
    """Make the files agree with the edit records. `ask` is given each conflicting edit and the reason."""
    result, wanted = Reapplied([], [], [], [], []), edits_in(workspace, name)
    for item in [] if name else drift.left_behind(workspace):
        file, edit_id = Path(item.file), Path(item.record).stem
        result.removed.append(edit_id)
        if not dry_run:
            with changing(workspace.store, commit) as files:
                files.write(file, take_out(files.read(file) or "", item.patch), item.record, None)
                files.write_down(f"{LESSON}: revert {edit_id}")
            result.notes.extend(files.notes)
    for edit in [edit for edit in drift.missing(workspace) if edit in wanted]:
        edit, choice, conflict = _fit(edit, read_text(edit.file(workspace)) or "")
        if conflict and not dry_run:
            choice = ask(edit, conflict)
        try:
            if choice is not Choice.SKIP and not dry_run:
                result.notes.extend(_carry_out(workspace, edit, choice, commit))
        except EccError as error:
            choice, conflict = Choice.SKIP, error.message
        if choice is Choice.SKIP:
            result.conflicts.append(Conflict(id=edit.id, target=edit.target.name, reason=conflict))
        else:
            (result.dropped if choice is Choice.DROP else result.restored).append(edit.id)
    return result


def _fit(edit: Edit, text: str) -> tuple[Edit, Choice, str]:
    """Adapt an edit to its file's present text. Return it, what to do by default, and any conflict."""
    outline = placement.Outline(text)
    statements = outline.statements()
    if any(covers(statement, edit.rule) for statement in statements):
        return edit, Choice.DROP, ""
    if not outline.section(edit.section) and edit.patch and "#" not in edit.patch.opening:
        edit = edit._replace(section=placement.fitting_section(text, edit.rule))
    if conflict := _conflict(edit, statements):
        return edit._replace(replaces=""), Choice.SKIP, conflict
    return edit, Choice.KEEP, ""


def _conflict(edit: Edit, statements: list[str]) -> str:
    if edit.replaces:
        old = edit.replaces.casefold().strip("-*. ")
        found = any(old in part.casefold() or covers(part, edit.replaces) for part in statements)
        return "" if found else f'The text that it replaced has changed: "{one_line(edit.replaces, 100)}"'
    opposite = next((part for part in statements if contradicts(part, edit.rule)), None)
    return f'The file now says: "{one_line(opposite, 100)}"' if opposite else ""


def _carry_out(workspace: Workspace, edit: Edit, choice: Choice, commit: bool) -> list[str]:
    with changing(workspace.store, commit) as files, workspace.store.transaction() as transaction:
        if choice is Choice.DROP:
            transaction.delete(edit.path)
        else:
            Editor(workspace, transaction, files).put_in(edit)
        verb = "drop" if choice is Choice.DROP else "restore"
        subject = f"{LESSON}: {verb} {edit.id} in {edit.target.name}"
        files.write_down(subject)
        transaction.commit(subject)
    return files.notes


def texts_before_and_after(workspace: Workspace, edits: list[Edit]) -> dict[str, tuple[str, str]]:
    """Return, by file, its text without the learned edits and its present text."""
    texts: dict[str, tuple[str, str]] = {}
    for _, file, text, patch in drift.in_files(workspace, edits[::-1]):
        texts[str(file)] = take_out(texts.get(str(file), (text,))[0], patch), text
    return texts

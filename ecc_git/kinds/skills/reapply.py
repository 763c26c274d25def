"""Restoring learned edits to files that lack them, as after a plugin update or on a new machine."""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple, TypedDict

from ecc_git.core.errors import EccError
from ecc_git.kinds.skills import drift, outside
from ecc_git.kinds.skills.discovery import INSTRUCTION_FILES, all_skills, find_skill
from ecc_git.kinds.skills.edit import Edit, edits_of, read_text, take_out
from ecc_git.kinds.skills.editor import Editor
from ecc_git.kinds.skills.placement import Outline, fitting_section
from ecc_git.records.kind import LESSON
from ecc_git.store.workspace import Workspace
from ecc_git.text.advice import contradicts, covers
from ecc_git.text.phrases import one_line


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
            with outside.changing(workspace.store, commit) as files:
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
    outline = Outline(text)
    statements = outline.statements()
    if any(covers(statement, edit.rule) for statement in statements):
        return edit, Choice.DROP, ""
    if not outline.section(edit.section) and edit.patch and "#" not in edit.patch.opening:
        edit = edit._replace(section=fitting_section(text, edit.rule))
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
    with outside.changing(workspace.store, commit) as files, workspace.store.transaction() as transaction:
        if choice is Choice.DROP:
            transaction.delete(edit.path)
        else:
            Editor(workspace, transaction, files).put_in(edit)
        subject = (
            f"{LESSON}: {'drop' if choice is Choice.DROP else 'restore'} {edit.id} in {edit.target.name}"
        )
        files.write_down(subject)
        transaction.commit(subject)
    return files.notes


def texts_before_and_after(workspace: Workspace, edits: list[Edit]) -> dict[str, tuple[str, str]]:
    """Return, by file, its text without the learned edits and its present text."""
    texts: dict[str, tuple[str, str]] = {}
    for _, file, text, patch in drift.in_files(workspace, edits[::-1]):
        texts[str(file)] = take_out(texts.get(str(file), (text,))[0], patch), text
    return texts

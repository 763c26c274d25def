"""Bringing learned edits back into files that an update, a revert or another machine left without them."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ecc_git.errors import EccError
from ecc_git.records.kind import LESSON
from ecc_git.skills import drift, outside
from ecc_git.skills.edit import Edit, edits_of, patch_here, read_text
from ecc_git.skills.editor import Editor
from ecc_git.skills.patch import take_out
from ecc_git.skills.placement import Outline, fitting_section
from ecc_git.store.workspace import Workspace
from ecc_git.text.advice import contradicts, covers
from ecc_git.text.phrases import one_line

KEEP, DROP, SKIP = "keep", "drop", "skip"
Ask = Callable[[Edit, str], str]  # given an edit and its conflict, one of those three


class Reapplied(NamedTuple):
    restored: list[str]
    dropped: list[str]
    removed: list[str]
    conflicts: list[dict[str, str]]
    notes: list[str]


def reapply(workspace: Workspace, name: str | None, ask: Ask, commit: bool, dry_run: bool) -> Reapplied:
    result = Reapplied([], [], [], [], [])
    for item in [] if name else drift.left_behind(workspace):
        result.removed.append(Path(item.record).stem)
        if not dry_run:
            with outside.changing(workspace.store, commit) as files:
                files.write(
                    Path(item.file),
                    take_out(files.read(Path(item.file)) or "", item.patch),
                    item.record,
                    None,
                )
                files.write_down(f"{LESSON}: revert {result.removed[-1]}")
            result.notes.extend(files.notes)
    for edit in drift.missing(workspace):
        if name in (None, edit.target.skill, edit.target.name):
            _settle(workspace, edit, ask, result, commit, dry_run)
    return result


def _settle(
    workspace: Workspace, edit: Edit, ask: Ask, result: Reapplied, commit: bool, dry_run: bool
) -> None:
    text = read_text(edit.file(workspace)) or ""
    said = Outline(text).statements()
    choice, conflict = DROP if any(covers(part, edit.rule) for part in said) else KEEP, ""
    if choice == KEEP and (conflict := _conflict(edit, said)):
        choice = SKIP if dry_run else ask(edit, conflict)
        edit = edit._replace(replaces="")
    if not Outline(text).section(edit.section) and edit.patch and "#" not in edit.patch.opening:
        edit = edit._replace(section=fitting_section(text, edit.rule))
    try:
        if choice != SKIP and not dry_run:
            result.notes.extend(_carry_out(workspace, edit, choice, commit))
    except EccError as error:
        choice, conflict = SKIP, error.message
    if choice == SKIP:
        result.conflicts.append({"id": edit.id, "target": edit.target.name, "reason": conflict})
    else:
        (result.dropped if choice == DROP else result.restored).append(edit.id)


def _conflict(edit: Edit, said: list[str]) -> str:
    if edit.replaces:
        old = edit.replaces.casefold().strip("-*. ")
        found = any(old in part.casefold() or covers(part, edit.replaces) for part in said)
        return "" if found else f'The text that it replaced has changed: "{one_line(edit.replaces, 100)}"'
    opposite = next((part for part in said if contradicts(part, edit.rule)), None)
    return f'The file now says: "{one_line(opposite, 100)}"' if opposite else ""


def _carry_out(workspace: Workspace, edit: Edit, choice: str, commit: bool) -> list[str]:
    with outside.changing(workspace.store, commit) as files, workspace.store.transaction() as transaction:
        if choice == DROP:
            transaction.delete(edit.path)
        else:
            Editor(workspace, transaction, files).put_in(edit)
        subject = f"{LESSON}: {'drop' if choice == DROP else 'restore'} {edit.id} in {edit.target.name}"
        files.write_down(subject)
        transaction.commit(subject)
    return files.notes


def learned_against_original(workspace: Workspace, name: str | None) -> dict[str, tuple[str, str]]:
    """By file: its text without the learned edits, and as it is."""
    texts: dict[str, tuple[str, str]] = {}
    for edit in reversed(edits_of(workspace)):
        file = edit.file(workspace)
        text, patch = read_text(file), file and patch_here(workspace.store, edit, file)
        if name in (None, edit.target.skill, edit.target.name) and text is not None and patch:
            texts[str(file)] = take_out(texts.get(str(file), (text,))[0], patch), text
    return texts

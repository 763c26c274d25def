"""Bringing learned edits back into files that an update, a revert or another machine left without them."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ecc_git.core.errors import EccError
from ecc_git.kinds.skills import drift, outside
from ecc_git.kinds.skills.discovery import all_skills, find_skill
from ecc_git.kinds.skills.edit import Edit, Placement, edits_of, read_text
from ecc_git.kinds.skills.editor import Editor
from ecc_git.kinds.skills.patch import take_out
from ecc_git.kinds.skills.placement import Outline, fitting_section
from ecc_git.kinds.skills.targets import INSTRUCTION_FILES
from ecc_git.records.kind import LESSON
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


def edits_in(workspace: Workspace, name: str | None) -> list[Edit]:
    """Those of one skill, role or instruction file, or all."""
    edits = edits_of(workspace)
    if name is None:
        return edits
    own = [edit for edit in edits if name.rpartition(":")[2] in (edit.target.skill, edit.target.name)]
    if not own and name not in INSTRUCTION_FILES and not find_skill(all_skills(workspace), name):
        hint = "Give CLAUDE.md, AGENTS.md, or a name from `ecc-git skill list`."
        raise EccError("not-found", f"No skill is called {name}.", hint)
    return own


def reapply(workspace: Workspace, name: str | None, ask: Ask, commit: bool, dry_run: bool) -> Reapplied:
    result, wanted = Reapplied([], [], [], [], []), {edit.path for edit in edits_in(workspace, name)}
    for item in [] if name else drift.left_behind(workspace):
        result.removed.append(Path(item.record).stem)
        result.notes.extend([] if dry_run else _remove(workspace, item, commit))
    for edit in drift.missing(workspace):
        if edit.path in wanted:
            _settle(workspace, edit, ask, result, commit, dry_run)
    return result


def _remove(workspace: Workspace, item: Placement, commit: bool) -> list[str]:
    file = Path(item.file)
    with outside.changing(workspace.store, commit) as files:
        files.write(file, take_out(files.read(file) or "", item.patch), item.record, None)
        files.write_down(f"{LESSON}: revert {Path(item.record).stem}")
    return files.notes


def _settle(
    workspace: Workspace, edit: Edit, ask: Ask, result: Reapplied, commit: bool, dry_run: bool
) -> None:
    text = read_text(edit.file(workspace)) or ""
    outline = Outline(text)
    said = outline.statements()
    choice, conflict = DROP if any(covers(part, edit.rule) for part in said) else KEEP, ""
    if choice == KEEP and (conflict := _conflict(edit, said)):
        choice = SKIP if dry_run else ask(edit, conflict)
        edit = edit._replace(replaces="")
    if not outline.section(edit.section) and edit.patch and "#" not in edit.patch.opening:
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


def learned_against_original(workspace: Workspace, edits: list[Edit]) -> dict[str, tuple[str, str]]:
    """By file: its text without the learned edits, and as it is."""
    texts: dict[str, tuple[str, str]] = {}
    for _, file, text, patch in drift.in_files(workspace, edits[::-1]):
        texts[str(file)] = take_out(texts.get(str(file), (text,))[0], patch), text
    return texts

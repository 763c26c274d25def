"""Copying a skill into the store, with its other files and its learned edits."""

import os
from pathlib import Path
from typing import NamedTuple

from ecc_git.core import files, git
from ecc_git.core.errors import EccError
from ecc_git.core.locations import GLOBAL, scope_folder
from ecc_git.hosts.table import in_home, skill_folders
from ecc_git.kinds.skills import lint
from ecc_git.kinds.skills.discovery import all_skills, find_skill
from ecc_git.kinds.skills.edit import Edit, edits_of, note_placement
from ecc_git.kinds.skills.folder import on_disk
from ecc_git.records.kind import LESSON
from ecc_git.records.problems import Invalid
from ecc_git.records.validate import MAX_FILE_BYTES, inspect
from ecc_git.store.index.reader import Row
from ecc_git.store.objects import File
from ecc_git.store.store import Store
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace

_SOURCES = "skill-sources.json"
_LITTER = {".git", "__pycache__", ".DS_Store", "Thumbs.db", "node_modules", ".venv"}
_PLAIN, _EXECUTABLE = 0o100644, 0o100755


class Kept(NamedTuple):
    path: str  # of its SKILL.md in the store
    source: Path
    files: list[str]
    edits: list[str]
    commit: str | None


def add(workspace: Workspace, given: str, choice: str | None, replace: bool) -> Kept:
    source, usual_scope = _source(workspace, given)
    scope, content = workspace.scope_for(choice or usual_scope), contents(source)
    folder = f"{scope_folder(scope)}/skills/{source.name}"
    _validate(workspace.store, source, folder, content)
    with workspace.transaction(scope) as transaction:
        stored = contents(workspace.store.root / folder) if transaction.holds(folder) else {}
        if stored and stored != content and not replace:
            hint = "Add --force to replace it. The history keeps the old copy."
            raise EccError("exists", f"The store has a different skill called {source.name}.", hint)
        for name in stored.keys() | content.keys():
            transaction.put(f"{folder}/{name}", content.get(name))
        own = [(edit, file) for edit in edits_of(workspace) if (file := _file_in(workspace, edit, source))]
        records = [_retarget(transaction, edit, file, scope, folder) for edit, file in own]
        commit = transaction.commit(f"{LESSON}: {'update' if stored else 'keep'} the skill {source.name}")
        path, store = f"{folder}/SKILL.md", workspace.store
        files.write_state(store.local(_SOURCES), sources(store) | {path: str(source)})
        for (edit, file), record in zip(own, records, strict=True):
            if record != edit.path:  # or the original would seem to hold a reverted edit
                note_placement(store, edit.path, file, None)
    return Kept(path, source, sorted(content), [edit.id for edit, _ in own], commit)


def sources(store: Store) -> dict[str, str]:
    """Return the folder on this machine from which each stored skill was copied, by the record's path."""
    return files.read_state(store.local(_SOURCES))


def differs(store: Store, path: str, source: Path) -> bool:
    """Tell whether the `source` folder differs from the stored skill at `path`."""
    try:
        return contents(source) != contents((store.root / path).parent)
    except (EccError, OSError):
        return True  # it now holds what could not have been copied


def why_it_stays(workspace: Workspace, row: Row, source: Path) -> str:
    """Return why a link cannot replace the skill's original folder, or "" if it can."""
    root = None if row.scope == GLOBAL else Path(workspace.project.worktree)
    folders = (root / folder if root else Path(in_home(folder)) for folder in skill_folders())
    if source.parent.resolve() not in (folder.resolve() for folder in folders):
        return "it is not where this scope's links go"
    if git.ask(source.parent, "ls-files", "--", source.name):
        return "git tracks it"
    return "it differs from the stored copy" if differs(workspace.store, row.path, source) else ""


def contents(folder: Path) -> dict[str, File]:
    found = {}
    for parent, subfolders, names in os.walk(folder, onerror=_raise):
        subfolders[:] = [name for name in subfolders if name not in _LITTER]
        for path in (Path(parent, name) for name in [*subfolders, *names] if name not in _LITTER):
            if path.is_symlink() or not path.is_dir():
                found[path.relative_to(folder).as_posix()] = _file(path, folder)
    return found


def _raise(error: OSError) -> None:
    raise error


def _file(path: Path, folder: Path) -> File:
    # A link out of a downloaded skill could bring a private file into a store that is synced.
    if not path.is_file() or not path.resolve().is_relative_to(folder.resolve()):
        message = f"{path} is neither a file nor a link to one of the skill's own."
        raise EccError("invalid", message, "Put a copy in its place, or remove it.")
    with path.open("rb") as file:
        return File(file.read(MAX_FILE_BYTES + 1), _EXECUTABLE if path.stat().st_mode & 0o100 else _PLAIN)


def _source(workspace: Workspace, given: str) -> tuple[Path, str | None]:
    """Return the folder of the skill that `given` names, and the scope in which the skill is now visible."""
    skills, path = all_skills(workspace), Path(os.path.abspath(given))
    folder = path.parent if path.name == "SKILL.md" else path
    if os.path.isfile(folder / "SKILL.md"):
        skill = next((skill for skill in skills if skill.file.parent.resolve() == folder.resolve()), None)
    elif "/" not in given and (skill := find_skill(skills, given)):
        folder = skill.file.parent
    else:
        hint = "Give a folder that holds a SKILL.md, or a name from `ecc-git skill list`."
        raise EccError("not-found", f"There is no skill at or called {given}.", hint)
    if folder.resolve().is_relative_to(workspace.store.root.resolve()):
        hint = f"`ecc-git skill link {folder.name}` links it, and `ecc-git save` commits changes to it."
        raise EccError("exists", f"{folder.name} is in the store already.", hint)
    return folder, GLOBAL if skill and skill.target.root != "project" else None


def _validate(store: Store, source: Path, folder: str, content: dict[str, File]) -> None:
    """Validate the files before the transaction does, so that a problem names the person's own file."""
    problems = [
        problem._replace(path=str(source / name))
        for name, file in content.items()
        for problem in inspect(store.kinds, f"{folder}/{name}", *file).problems
    ]
    if problems := problems + list(lint.disagreements(on_disk(source))):
        raise Invalid(sorted(problems))


def _file_in(workspace: Workspace, edit: Edit, source: Path) -> Path | None:
    file = edit.file(workspace) if edit.target.skill else None
    return file if file and file.resolve().is_relative_to(source.resolve()) else None


def _retarget(transaction: Transaction, edit: Edit, file: Path, scope: str, folder: str) -> str:
    """Point a learned edit at the stored copy of its skill, and return the new path of the edit's record."""
    inner = f"roles/{file.name}" if file.name != "SKILL.md" else file.name
    changes: dict[str, object] = {"root": "store", "path": f"{folder}/{inner}", "plugin": None}
    if patch := edit.patch_in(transaction.store, file):
        changes["patch"] = {key: value for key, value in patch._asdict().items() if value}
    text, record = transaction.document(edit.path).with_fields(changes).text, edit.path
    moved = transaction.path_for(f"{scope_folder(scope)}/edits", f"{edit.id}.md")
    if scope != edit.scope and not transaction.file(moved):
        transaction.delete(edit.path)
        record = moved
    transaction.write(record, text)
    return record

"""A skill's folder as the validators read it: on disk, or as git is about to commit it."""

import os
import posixpath
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ecc_git.core import files, git, utf8
from ecc_git.records.document import Document, parse
from ecc_git.records.problems import Fault
from ecc_git.store import checking
from ecc_git.store.store import Store


class Folder(NamedTuple):
    """Read access to one skill's files, by names that are relative to its folder."""

    path: PurePosixPath  # as problems name it
    read: Callable[[str], bytes | None]
    exists: Callable[[str], bool]
    roles: list[str]

    def text(self, name: str) -> str:
        return utf8.decode(self.read(name) or b"")

    def shown(self, name: str) -> str:
        return str(self.path / name)

    def document(self) -> Document | None:
        """Parse SKILL.md. Return None if it is malformed, which the record's validator reports."""
        try:
            return parse(self.text("SKILL.md"))
        except Fault:
            return None


def on_disk(place: Path, shown: str | None = None) -> Folder:
    return Folder(
        PurePosixPath(shown or place.as_posix()),
        lambda name: files.read_bytes(place / name) if os.path.isfile(place / name) else None,
        lambda name: os.path.exists(place / name),
        sorted(file.stem for file in place.glob("roles/*.md")),
    )


def in_store(store: Store) -> list[Folder]:
    found = [*store.root.glob("global/skills/*/SKILL.md"), *store.root.glob("projects/*/skills/*/SKILL.md")]
    return [on_disk(file.parent, file.parent.relative_to(store.root).as_posix()) for file in sorted(found)]


def holding(paths: Iterable[Path]) -> list[Folder]:
    """Return the skills that lie below these paths or contain them."""
    owners = (checking.skill_folder(file) for path in paths for file in checking.files_under(path))
    return [on_disk(place) for place in dict.fromkeys(owners) if place]


def beside(folders: list[Folder]) -> list[Folder]:
    """Return the other skills that have the same parent folder as one of these."""
    own = {os.path.realpath(folder.path) for folder in folders}
    parents = sorted({Path(folder.path).parent for folder in folders})
    found = (file.parent for parent in parents for file in sorted(parent.glob("*/SKILL.md")))
    return [on_disk(place) for place in found if os.path.realpath(place) not in own]


def about_to_commit(root: Path) -> tuple[list[Folder], list[Folder]]:
    """Return the skills that the staged changes touch, and the repository's other skills."""
    paths = [PurePosixPath(path) for path in checking.staged_paths(root)]
    places = [path.parent for path in paths if path.name == "SKILL.md"]
    if not places:
        return [], []
    changes = {change.path: change.data for change in checking.staged_changes(root)}
    present = {str(part) for path in paths for part in (path, *path.parents)}
    role_files = [path for path in paths if path.parent.name == "roles" and path.suffix == ".md"]
    touched = {parent for path in changes for parent in PurePosixPath(path).parents}

    def read(path: str) -> bytes | None:
        if path in changes or path not in present:
            return changes.get(path)
        return utf8.encode(git.ask(root, "cat-file", "blob", f"HEAD:{path}") or "")

    def folder(place: PurePosixPath) -> Folder:
        return Folder(
            place,
            lambda name: read(str(place / name)),
            lambda name: posixpath.normpath(place / name) in present,
            [path.stem for path in role_files if path.parent.parent == place],
        )

    return (
        [folder(place) for place in places if place in touched],
        [on_disk(root / place, str(place)) for place in places if place not in touched],
    )

"""A skill's folder as the validators read it: on disk, or as git is about to commit it."""

import os
import posixpath
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ecc_git.core import files, git
from ecc_git.records.document import Document, parse
from ecc_git.records.problems import Fault
from ecc_git.store import checking, staged
from ecc_git.store.store import Store


class Folder(NamedTuple):
    """Every name is relative to the folder."""

    path: PurePosixPath  # as it is reported
    read: Callable[[str], bytes | None]
    exists: Callable[[str], bool]
    roles: list[str]

    def text(self, name: str) -> str:
        return (self.read(name) or b"").decode(errors="replace")

    def shown(self, name: str) -> str:
        return str(self.path / name)

    def document(self) -> Document | None:
        """None if it is broken, which the record's own validator reports."""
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
    """The skills below these paths, and those that they belong to."""
    owners = (checking.skill_folder(file) for path in paths for file in checking.files_under(path))
    return [on_disk(place) for place in dict.fromkeys(owners) if place]


def beside(folders: list[Folder]) -> list[Folder]:
    """The other skills in the same folders of skills."""
    own = {os.path.realpath(folder.path) for folder in folders}
    shelves = sorted({Path(folder.path).parent for folder in folders})
    found = (file.parent for shelf in shelves for file in sorted(shelf.glob("*/SKILL.md")))
    return [on_disk(place) for place in found if os.path.realpath(place) not in own]


def about_to_commit(root: Path) -> tuple[list[Folder], list[Folder]]:
    """The skills that the commit touches, and the repository's others."""
    paths = [PurePosixPath(path) for path in staged.staged_paths(root)]
    places = [path.parent for path in paths if path.name == "SKILL.md"]
    if not places:
        return [], []
    changes = {change.path: change.data for change in staged.staged_changes(root)}
    present = {str(part) for path in paths for part in (path, *path.parents)}
    touched = {parent for path in changes for parent in PurePosixPath(path).parents}

    def read(path: str) -> bytes | None:
        if path in changes or path not in present:
            return changes.get(path)
        return (git.ask(root, "cat-file", "blob", f"HEAD:{path}") or "").encode(errors="replace")

    def folder(place: PurePosixPath) -> Folder:
        roles = place / "roles"
        own = (
            [p.stem for p in paths if p.parent == roles and p.suffix == ".md"]
            if str(roles) in present
            else []
        )
        return Folder(
            place,
            lambda name: read(str(place / name)),
            lambda name: posixpath.normpath(place / name) in present,
            own,
        )

    return (
        [folder(place) for place in places if place in touched],
        [on_disk(root / place, str(place)) for place in places if place not in touched],
    )

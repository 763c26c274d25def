"""Symbolic links from the hosts' folders to the store's skills, commands and agents.

Which records are linked is local state. A link goes when its record does, and returns with it.
"""

import os
from contextlib import suppress
from itertools import count
from pathlib import Path

from ecc_git.core import files, git
from ecc_git.core.locations import GLOBAL
from ecc_git.core.locks import Lock
from ecc_git.hosts.table import HOSTS, in_home
from ecc_git.store.index.reader import Row
from ecc_git.store.store import Store

LOADED_BY_HOSTS = ("skill", "command", "agent")
_STATE = "links.json"
_ORIGINALS = "originals.json"


def linked(store: Store) -> dict[str, str]:
    """Return the path of every link that should exist, with the path of its record."""
    return files.read_state(store.local(_STATE))


def standing(store: Store, path: str) -> list[str]:
    """Return the links that now point at the record at `path`."""
    own = (place for place, record in linked(store).items() if record == path)
    return [place for place in own if _points_at(place, _target(store, path))]


def set_aside(store: Store, row: Row, original: Path) -> Path:
    """Move a skill's original folder out of the hosts' sight. It is moved back if the record is deleted."""
    shelf = original.parent.with_name("skills-replaced")
    names = (shelf / (f"{row.id}.{n}" if n else row.id) for n in count())
    aside = next(name for name in names if not os.path.lexists(name))
    shelf.mkdir(exist_ok=True)
    (shelf / ".gitignore").write_text("*\n")
    with Lock(store.local("links.lock")):
        state = files.read_state(store.local(_ORIGINALS)) | {str(aside): [row.path, str(original)]}
        files.write_state(store.local(_ORIGINALS), state, sync=True)
    original.rename(aside)
    return aside


def link(store: Store, row: Row, project_root: str) -> list[str]:
    """Link a record into the hosts' folders and return the links made. An existing file is left alone."""
    root = None if row.scope == GLOBAL else Path(project_root)
    wanted = [str(place) for place in places(row, root)] if root is None or project_root else []
    with Lock(store.local("links.lock")):
        files.write_state(store.local(_STATE), linked(store) | dict.fromkeys(wanted, row.path))
    if root and wanted:
        _keep_out_of_git(root, wanted)
    repair(store)
    return [place for place in wanted if _points_at(place, _target(store, row.path))]


def unlink(store: Store, row: Row) -> list[str]:
    with Lock(store.local("links.lock")):
        removed = standing(store, row.path)
        others = {place: path for place, path in linked(store).items() if path != row.path}
        files.write_state(store.local(_STATE), others)
    for place in removed:
        os.unlink(place)
    return removed


def repair(store: Store) -> list[str]:
    """Make the links agree with HEAD. Return a message for each link that could not be made."""
    problems = []
    for place, path in linked(store).items():
        row, target = store.index.at(path), _target(store, path)
        wanted = row is not None and not row.data["deprecated"]
        if not wanted and _points_at(place, target):
            os.unlink(place)
        elif wanted and not _points_at(place, target) and Path(place).parents[2].is_dir():
            try:
                Path(place).parent.mkdir(parents=True, exist_ok=True)
                os.symlink(target, place, target_is_directory=target.is_dir())
            except OSError as error:
                reason = f"{place} cannot be made: {error.strerror}"
                problems.append(f"{path} is not loaded by the host, since {reason}.")
    return problems + _bring_back_originals(store)


def _bring_back_originals(store: Store) -> list[str]:
    problems = []
    for aside, (path, original) in reversed(files.read_state(store.local(_ORIGINALS)).items()):
        gone = store.index.at(path) is None and not (store.root / path).exists()
        if gone and os.path.lexists(aside) and not os.path.lexists(original):
            try:
                os.rename(aside, original)
            except OSError as error:
                problems.append(f"{aside} cannot be moved back to {original}: {error.strerror}.")
    return problems


def places(row: Row, root: Path | None) -> list[Path]:
    """Return where the hosts look for a record: in the project at `root`, or else in the home folder."""
    if row.kind == "skill":
        paths = [f"{host.skill_folders[0]}/{row.id}" for host in HOSTS.values()]
    else:
        paths = [f"{h.folder}/{row.kind}s/{row.id}.md" for h in HOSTS.values() if row.kind in h.linked_kinds]
    return [root / path if root else Path(in_home(path)) for path in dict.fromkeys(paths)]


def _target(store: Store, path: str) -> Path:
    """Return what a record's link points at: for a skill its folder, as a host may ignore a linked file."""
    return store.root / path.removesuffix("/SKILL.md")


def _points_at(place: str, target: Path) -> bool:
    return os.path.islink(place) and os.path.realpath(place) == os.path.realpath(target)


def _keep_out_of_git(root: Path, made: list[str]) -> None:
    """Add the links to the project's git excludes, because they hold a path of this machine."""
    if exclude := git.ask(root, "rev-parse", "--git-path", "info/exclude"):
        text = files.read_text(root / exclude)
        lines = [f"/{Path(place).relative_to(root).as_posix()}" for place in made]
        if new := [line for line in lines if line not in text.splitlines()]:
            gap = "\n" if text and not text.endswith("\n") else ""
            with suppress(OSError):
                files.append(root / exclude, "\n".join([gap + new[0], *new[1:], ""]).encode())

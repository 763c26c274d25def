"""Symbolic links from the hosts' folders to the store's skills, commands and agents.

Which records are linked is local state. A link goes when its record does, and returns with it.
"""

import os
from contextlib import suppress
from itertools import count
from pathlib import Path

from ecc_git.core import files, git
from ecc_git.core.locations import GLOBAL, claude_home
from ecc_git.core.locks import Lock
from ecc_git.store.index.reader import Row
from ecc_git.store.store import Store

LOADED_BY_HOSTS = ("skill", "command", "agent")
_STATE = "links.json"
_ORIGINALS = "originals.json"


def linked(store: Store) -> dict[str, str]:
    """Each link that is wanted, with the path of its record."""
    return files.read_state(store.local(_STATE))


def standing(store: Store, path: str) -> list[str]:
    return [
        place
        for place, own in linked(store).items()
        if own == path and _points_at(place, _target(store, path))
    ]


def set_aside(store: Store, row: Row, original: Path) -> Path:
    """Make room for a link, with one rename to where no host looks. It returns if the record goes."""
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
    """Returns the links that now stand. Another's file of the same name is left alone."""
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
        state = linked(store)
        own = [place for place, path in state.items() if path == row.path]
        files.write_state(
            store.local(_STATE), {place: path for place, path in state.items() if place not in own}
        )
    removed = [place for place in own if _points_at(place, _target(store, row.path))]
    for place in removed:
        os.unlink(place)
    return removed


def repair(store: Store) -> list[str]:
    """Make the links agree with HEAD. Returns what could not be linked, and why."""
    troubles = []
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
                troubles.append(
                    f"{path} is not loaded by the host, since {place} cannot be made: {error.strerror}."
                )
    return troubles + _bring_back_originals(store)


def _bring_back_originals(store: Store) -> list[str]:
    troubles = []
    for aside, (path, original) in reversed(files.read_state(store.local(_ORIGINALS)).items()):
        gone = store.index.at(path) is None and not (store.root / path).exists()
        if gone and os.path.lexists(aside) and not os.path.lexists(original):
            try:
                os.rename(aside, original)
            except OSError as error:
                troubles.append(f"{aside} cannot be moved back to {original}: {error.strerror}.")
    return troubles


def places(row: Row, root: Path | None) -> list[Path]:
    claude = root / ".claude" if root else Path(claude_home())
    if row.kind != "skill":  # Codex has neither
        return [claude / f"{row.kind}s" / f"{row.id}.md"]
    return [claude / "skills" / row.id, (root or Path.home()) / ".agents" / "skills" / row.id]


def _target(store: Store, path: str) -> Path:
    """A skill is linked as a folder, since Codex ignores a linked SKILL.md."""
    return store.root / path.removesuffix("/SKILL.md")


def _points_at(place: str, target: Path) -> bool:
    return os.path.islink(place) and os.path.realpath(place) == os.path.realpath(target)


def _keep_out_of_git(root: Path, made: list[str]) -> None:
    """The links hold a path of this machine, and must not be committed to the project."""
    if exclude := git.ask(root, "rev-parse", "--git-path", "info/exclude"):
        text = (files.read_bytes(root / exclude) or b"").decode(errors="surrogateescape")
        lines = [f"/{Path(place).relative_to(root).as_posix()}" for place in made]
        if new := [line for line in lines if line not in text.splitlines()]:
            gap = "\n" if text and not text.endswith("\n") else ""
            with suppress(OSError):
                files.append(root / exclude, "\n".join([gap + new[0], *new[1:], ""]).encode())

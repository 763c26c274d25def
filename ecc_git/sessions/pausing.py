"""Where nothing is learned: the projects that are paused, and the folders that are always skipped."""

import os

from ecc_git.core import files
from ecc_git.core.locations import StrPath, local
from ecc_git.sessions.project import Project
from ecc_git.text.digest import digest

ALL = "all"
SKIP_VARIABLE = "ECC_OBSERVE_SKIP_PATHS"
_SKIPPED_PATHS = "observer-sessions,.claude-mem"  # where other memory tools run sessions of their own


def is_skipped_folder(folder: str) -> bool:
    parts = (os.environ.get(SKIP_VARIABLE) or _SKIPPED_PATHS).split(",")
    return any(part and part in folder for part in map(str.strip, parts))


def _marker(store: StrPath, project: Project | None) -> str:
    # By folder and not by id, so that a new remote does not end the pause.
    return local(store, "paused", digest(project.root) if project else ALL)


def is_paused(store: StrPath, project: Project | None) -> bool:
    return os.path.exists(_marker(store, None)) or os.path.exists(_marker(store, project))


def ending(store: StrPath, project: Project) -> str | None:
    """Return the command that ends this project's pause, or None if the project is not paused."""
    if os.path.exists(_marker(store, None)):
        return "`ecc-git resume --all`"
    return "`ecc-git resume`" if is_paused(store, project) else None


def notices(store: StrPath, project: Project) -> list[str]:
    command = ending(store, project)
    return [f"Recording is paused here. {command} ends that."] if command else []


def pause(store: StrPath, project: Project | None) -> None:
    files.replace(_marker(store, project), b"", files.PRIVATE)


def resume(store: StrPath, project: Project | None) -> None:
    """End the pause of a project, or every pause if `project` is None."""
    files.remove(_marker(store, project))
    for name in [] if project else files.names_in(local(store, "paused")):
        files.remove(local(store, "paused", name))

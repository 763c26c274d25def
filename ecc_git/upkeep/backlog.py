"""Tracking the sessions that the background pass has not finished with."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from ecc_git.core import clock, files
from ecc_git.sessions import observations
from ecc_git.sessions.project import Project, identify
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace


class Unfinished(NamedTuple):
    project: Project
    name: str
    last: float  # the time of its latest line
    unread: bool = False


class Backlog:
    """The unfinished sessions. The list is saved after each session, so a pass that times out still helps."""

    def __init__(self, store: Store, projects: Sequence[Project]) -> None:
        """Load the backlog, and add the sessions that have new lines in these projects' logs."""
        self._path = store.local("observer", "cursors.json")
        saved = files.read_state(self._path)
        self.sessions = [Unfinished(Project(**project), *rest) for project, *rest in saved.get("open", [])]
        self._read_to: dict[str, int] = {}
        for project in projects:
            latest = {}
            for path in observations.log_files(store.root, project.id):
                key = f"{project.id}/{os.path.basename(path)}"
                self._read_to[key] = saved.get("logs", {}).get(key, 0)
                for entry, offset in observations.read_from(path, self._read_to[key]):
                    latest[entry["session"]], self._read_to[key] = entry, offset
            for name, entry in latest.items():
                # A project's checkouts share a log, so find the one that the session ran in.
                found = map(identify, filter(None, (entry.get("worktree"), project.root)))
                checkout = next((one for one in found if one.id == project.id), project)
                self._add(Unfinished(checkout, name, entry["time"], unread=True))

    def due(self) -> list[Unfinished]:
        """Return the sessions with unread lines, and those that fell silent, as when the host was killed."""
        silent_since = clock.now() - observations.IDLE_SECONDS
        return [item for item in self.sessions if item.unread or item.last <= silent_since]

    def start(self, item: Unfinished) -> None:
        """Move a session to the end, so that if it breaks this pass, the next pass reads the others first."""
        self.sessions.remove(item)
        self.sessions.append(item)
        self._save()

    def finish(self, item: Unfinished, *, for_good: bool) -> None:
        self.sessions.remove(item)
        if not for_good:
            self.sessions.append(item._replace(unread=False))
        self._save()

    def _add(self, new: Unfinished) -> None:
        """Add or update a session. If its folder became a project midway, it belongs to that project."""
        for place, old in enumerate(self.sessions):
            if old.name == new.name:
                earlier, later = sorted((old, new), key=lambda item: (item.last, bool(item.project.root)))
                if old.project.id == new.project.id or earlier.project.may_become(later.project):
                    self.sessions[place] = later._replace(unread=True)
                    return
        self.sessions.append(new)

    def _save(self) -> None:
        sessions = [[item.project.state(), *item[1:]] for item in self.sessions]
        files.write_state(self._path, {"logs": self._read_to, "open": sessions})


def catch_up(workspace: Workspace) -> None:
    """Profile this project's unfinished sessions, so that a command sees the latest work."""
    unfinished = Backlog(workspace.store, [workspace.project]).sessions
    if names := [item.name for item in unfinished if item.project.id == workspace.project.id]:
        from ecc_git.upkeep.profiles import profile_sessions  # slow to load, and seldom needed

        profile_sessions(workspace, names)

"""Tracking the sessions that the background pass has not finished with."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from ecc_git.core import clock, files
from ecc_git.core.lazy import json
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
        stored = (Unfinished(Project(**project), *rest) for project, *rest in saved.get("open", []))
        self._items: dict[tuple[str, str], Unfinished] = {}  # by project and name
        self._encoded: dict[tuple[str, str], str] = {}  # the same as JSON, so that a save encodes none again
        for item in stored:
            self._put(item)
        self._read_to: dict[str, int] = {}
        self._marks: dict[str, str] = {}
        for project in projects:
            latest = {}
            for path in observations.log_files(store.root, project.id):
                key = f"{project.id}/{os.path.basename(path)}"
                self._read_to[key] = saved.get("logs", {}).get(key, 0)
                mark = observations.mark_before(path, self._read_to[key])
                if saved.get("marks", {}).get(key, mark) != mark:  # it was damaged, and has grown anew
                    self._read_to[key] = 0
                for entry, offset in observations.read_from(path, self._read_to[key]):
                    latest[entry["session"]], self._read_to[key] = entry, offset
                self._marks[key] = observations.mark_before(path, self._read_to[key])
            for name, entry in latest.items():
                # A project's checkouts share a log, so find the one that the session ran in.
                found = map(identify, filter(None, (entry.get("worktree"), project.root)))
                checkout = next((one for one in found if one.id == project.id), project)
                self._add(Unfinished(checkout, name, entry["time"], unread=True))

    @property
    def sessions(self) -> list[Unfinished]:
        return list(self._items.values())

    def due(self) -> list[Unfinished]:
        """Return the sessions with unread lines, and those that fell silent, as when the host was killed."""
        silent_since = clock.now() - observations.IDLE_SECONDS
        return [item for item in self.sessions if item.unread or item.last <= silent_since]

    def start(self, item: Unfinished) -> None:
        """Move a session to the end, so that if it breaks this pass, the next pass reads the others first."""
        self._remove(item)
        self._put(item)
        self._save()

    def finish(self, item: Unfinished, *, for_good: bool) -> None:
        self._remove(item)
        if not for_good:
            self._put(item._replace(unread=False))
        self._save()

    def _add(self, new: Unfinished) -> None:
        """Add or update a session. If its folder became a project midway, it belongs to that project."""
        for old in self._items.values():
            if old.name == new.name:
                earlier, later = sorted((old, new), key=lambda item: (item.last, bool(item.project.root)))
                if old.project.id == new.project.id or earlier.project.may_become(later.project):
                    if later.project.id != old.project.id:
                        self._remove(old)
                    return self._put(later._replace(unread=True))
        self._put(new)

    def _put(self, item: Unfinished) -> None:
        key = item.project.id, item.name
        self._items[key], self._encoded[key] = item, json.dumps([item.project.state(), *item[1:]])

    def _remove(self, item: Unfinished) -> None:
        key = item.project.id, item.name
        del self._items[key], self._encoded[key]

    def _save(self) -> None:
        cursors = f'"logs": {json.dumps(self._read_to)}, "marks": {json.dumps(self._marks)}'
        text = f'{{{cursors}, "open": [{", ".join(self._encoded.values())}]}}'
        files.replace(self._path, text.encode(), files.PRIVATE, sync=False)


def catch_up(workspace: Workspace) -> None:
    """Profile this project's unfinished sessions, so that a command sees the latest work."""
    unfinished = Backlog(workspace.store, [workspace.project]).sessions
    if names := [item.name for item in unfinished if item.project.id == workspace.project.id]:
        from ecc_git.upkeep.profiles import profile_sessions  # slow to load, and seldom needed

        profile_sessions(workspace, names)

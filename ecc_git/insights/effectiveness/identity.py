"""Telling apart lessons that share an id. Sessions note only ids, and an id is unique only in its scope."""

import shlex
from functools import cache

from ecc_git.store.index.lessons import Lesson, as_lesson
from ecc_git.store.index.reader import Index, Row
from ecc_git.store.workspace import Workspace


class Attribution:
    """Finds the lesson that an id meant in a session of some project."""

    def __init__(self, index: Index) -> None:
        self._reach = cache(lambda project: index.with_teams(index.scopes([project])))
        self._named = cache(lambda name: list(filter(None, map(as_lesson, index.named(name, True)))))

    def lesson(self, project: str, name: str, time: float) -> Lesson | None:
        """Return the nearest lesson of this id that existed at the time, or else the nearest one now."""
        reach = self._reach(project)
        near = [lesson for lesson in self._named(name) if lesson.scope in reach]
        if len(near) > 1:
            near.sort(key=lambda lesson: (lesson.learned > time, reach.index(lesson.scope), lesson.is_edit))
        return near[0] if near else None

    def path(self, project: str, name: str, time: float) -> str:
        """Return that lesson's path, or an empty string if it is no longer stored."""
        lesson = self.lesson(project, name, time)
        return lesson.path if lesson else ""


def reference(workspace: Workspace, row: Row) -> str:
    """Return the shell word for this record in `why` and `revert`: its path if its id means another."""
    namesakes = workspace.index.named(row.id, teams_too=True)
    if len(namesakes) == 1 and not row.team:
        return shlex.quote(row.id)
    reach = workspace.reach
    near = [other for other in namesakes if other.scope in reach]
    meant = min(near, key=lambda other: (reach.index(other.scope), other.kind != "instinct"), default=None)
    return shlex.quote(row.id if meant and meant.path == row.path else row.path)

"""Finding the log entries of many sessions, with one pass over each project's log."""

import re
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from ecc_git.core.lazy import JsonObject, json
from ecc_git.sessions import observations
from ecc_git.sessions.project import Project

_SESSION = re.compile(rb'"session": ("(?:[^"\\]|\\.)*")')

_Offsets = dict[str, list[int]]  # where a session's lines start, by log file


class LogIndex:
    """The log as it was when a project was first asked about. Sessions that are read together share one."""

    def __init__(self, store: Path) -> None:
        self._store = store
        self._offsets: dict[str, dict[bytes, _Offsets]] = {}
        self._schedules: dict[str, list[JsonObject]] = {}

    @cached_property
    def projects(self) -> list[Project]:
        return observations.projects(self._store)

    def entries(self, project_id: str, session: str) -> list[JsonObject]:
        """Return a session's entries, oldest first."""
        if project_id not in self._offsets:
            self._offsets[project_id] = self._locate_sessions(project_id)
        places = self._offsets[project_id].get(json.dumps(session).encode(), {})
        found = (entry for path, offsets in places.items() for entry in observations.read_at(path, offsets))
        return [entry for entry in found if entry.get("session") == session]

    def schedules(self, project_id: str) -> list[JsonObject]:
        """Return the entries in which any session of the project scheduled a prompt."""
        if project_id not in self._schedules:
            self._schedules[project_id] = observations.entries(self._store, project_id, "tool", "CronCreate")
        return self._schedules[project_id]

    def _locate_sessions(self, project_id: str) -> dict[bytes, _Offsets]:
        """Map each session's name, as JSON spells it, to its lines. Parsing each line would cost far more."""
        found: dict[bytes, _Offsets] = defaultdict(lambda: defaultdict(list))
        for path in observations.log_files(self._store, project_id):
            for line, offset in observations.lines_from(path):
                for name in set(_SESSION.findall(line)):
                    found[name][path].append(offset)
        return found

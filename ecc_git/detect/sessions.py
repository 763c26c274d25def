"""One session, read from the hook's log and the host's transcript."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ecc_git.core import clock
from ecc_git.core.lazy import JsonObject
from ecc_git.detect.fingerprints import Prompt, prompts_in
from ecc_git.hosts.table import writer_of
from ecc_git.hosts.transcripts import (
    NotATranscript,
    describe,
    find_session,
    is_in_database,
    read_with_disowned,
)
from ecc_git.sessions import observations, observed
from ecc_git.sessions.events import Disowned, Event
from ecc_git.sessions.log_index import LogIndex
from ecc_git.sessions.state import SessionState
from ecc_git.store.workspace import Workspace


class Session:
    def __init__(
        self, workspace: Workspace, name: str, transcript: Path | None = None, log: LogIndex | None = None
    ) -> None:
        """When reading many sessions, give them one `log`, or each will go through the whole log."""
        self._log = log or LogIndex(workspace.store.root)
        self.workspace = workspace
        self.name = name
        self.transcript = transcript

    @cached_property
    def entries(self) -> list[JsonObject]:
        project = self.workspace.project
        found = self._log.entries(project.id, self.name)
        if not found or found[0]["event"] == "session_start":
            return found
        # The session may have begun before its folder became this project.
        former = (other.id for other in self._log.projects if other.may_become(project))
        earlier = [entry for id in former for entry in self._log.entries(id, self.name)]
        return sorted(earlier, key=lambda entry: entry["time"]) + found

    @property
    def has_ended(self) -> bool:
        if not self.entries:
            return True
        last = self.entries[-1]
        return bool(last["event"] == "session_end" or clock.now() - last["time"] >= observations.IDLE_SECONDS)

    @cached_property
    def events(self) -> list[Event]:
        root, project = self.workspace.store.root, self.workspace.project
        # A scheduled prompt can outlast the session that set it.
        schedules = self._log.schedules(project.id) if self.entries else []
        logged = observed.from_log(self.entries, [one for one in schedules if one["session"] != self.name])
        # The transcript also holds what was said while recording was off.
        if not self.transcript and SessionState(root, self.name).gaps:
            return observed.checked_against(logged, self._transcript_events())
        return observed.with_transcript(logged, self._transcript_events())

    @property
    def first_branch(self) -> str:
        """Return the branch on which the session began, or "" if neither its host nor the hook noted it."""
        with suppress(OSError, NotATranscript):
            if (path := self.transcript or self._logged_transcript()) and (branch := describe(path).branch):
                return branch
        return next((str(entry["branch"]) for entry in self.entries if "branch" in entry), "")

    def _transcript_events(self) -> Iterator[Event | Disowned]:
        """Yield the transcript's events, as far as the file can be read."""
        with suppress(OSError, NotATranscript):
            if path := self.transcript or self._logged_transcript():
                yield from read_with_disowned(path)

    def _logged_transcript(self) -> Path | None:
        name = next((entry["transcript"] for entry in reversed(self.entries) if entry.get("transcript")), "")
        if not name or os.path.isfile(name) or is_in_database(Path(name)):
            return Path(name) if name else None
        # A host may move a transcript when it archives it, and rename it when it compresses it.
        return find_session(self.name) if writer_of(name) else None

    @cached_property
    def said(self) -> list[Prompt]:
        return prompts_in(self.events, next((entry["host"] for entry in self.entries if "host" in entry), ""))


def recently_observed(workspace: Workspace, count: int) -> list[str]:
    """Return the ids of the sessions with the latest prompts, newest last."""
    prompts = observations.entries(workspace.store.root, workspace.project.id, "event", "prompt")
    return list(dict.fromkeys(entry["session"] for entry in reversed(prompts)))[:count][::-1]

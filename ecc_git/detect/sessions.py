"""Sessions that the hook has seen."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any

from ecc_git.core import clock
from ecc_git.detect.fingerprints import Prompt, prompts_in
from ecc_git.sessions import observations, observed, state
from ecc_git.sessions.events import Event
from ecc_git.sessions.history import find_session
from ecc_git.store.workspace import Workspace


class Session:
    def __init__(self, workspace: Workspace, name: str, transcript: Path | None = None) -> None:
        self.workspace = workspace
        self.name = name
        self.transcript = transcript

    @cached_property
    def entries(self) -> list[dict[str, Any]]:
        root, project = self.workspace.store.root, self.workspace.project
        found = observations.entries(root, project.id, "session", self.name)
        if not found or found[0]["event"] == "session_start":
            return found
        # It may have begun before its folder became this project.
        former = (other.id for other in observations.projects(root) if other.may_become(project))
        earlier = [entry for id in former for entry in observations.entries(root, id, "session", self.name)]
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
        schedules = observations.entries(root, project.id, "tool", "CronCreate") if self.entries else []
        logged = observed.from_log(self.entries, [one for one in schedules if one["session"] != self.name])
        # The transcript also holds what was said while recording was off.
        if not self.transcript and state.read(root, self.name)["gaps"]:
            return observed.checked_against(logged, self._logged_transcript())
        return observed.with_transcript(logged, self.transcript or self._logged_transcript())

    def _logged_transcript(self) -> Path | None:
        name = next((entry["transcript"] for entry in reversed(self.entries) if entry.get("transcript")), "")
        if not name or os.path.isfile(name):
            return Path(name) if name else None
        # Codex moves a session when it archives it, and renames it when it compresses it.
        return find_session(self.name) if os.path.basename(name).startswith("rollout-") else None

    @cached_property
    def said(self) -> list[Prompt]:
        return prompts_in(self.events, next((entry["host"] for entry in self.entries if "host" in entry), ""))


def recently_observed(workspace: Workspace, count: int) -> list[str]:
    """The sessions of the latest prompts, the newest last."""
    prompts = observations.entries(workspace.store.root, workspace.project.id, "event", "prompt")
    return list(dict.fromkeys(entry["session"] for entry in reversed(prompts)))[:count][::-1]

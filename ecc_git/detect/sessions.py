"""Sessions that the hook has seen."""

from functools import cached_property
from pathlib import Path
from typing import Any

from ecc_git import clock
from ecc_git.detect.sayings import Saying, sayings
from ecc_git.sessions import observations, observed, state
from ecc_git.sessions.events import Event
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
        named = next(
            (Path(entry["transcript"]) for entry in reversed(self.entries) if entry.get("transcript")), None
        )
        # The transcript also holds what was said while recording was off.
        private = state.read(self.workspace.store.root, self.name)["gaps"]
        path = self.transcript or (None if private or not (named and named.is_file()) else named)
        return observed.with_transcript(observed.from_log(self.entries), path)

    @cached_property
    def said(self) -> list[Saying]:
        return sayings(self.events, next((entry["host"] for entry in self.entries if "host" in entry), ""))


def recently_observed(workspace: Workspace, count: int) -> list[str]:
    """The sessions of the latest prompts, the newest last."""
    prompts = observations.entries(workspace.store.root, workspace.project.id, "event", "prompt")
    return list(dict.fromkeys(entry["session"] for entry in reversed(prompts)))[:count][::-1]

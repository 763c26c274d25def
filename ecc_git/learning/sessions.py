"""Sessions that the hook has seen."""

from functools import cached_property
from pathlib import Path
from typing import Any

from ecc_git import clock
from ecc_git.learning.sayings import Saying, sayings
from ecc_git.sessions import observations, observed, state
from ecc_git.sessions.events import Event
from ecc_git.store.workspace import Workspace

IDLE_SECONDS = 6 * 3600  # after which a session counts as ended


class Session:
    def __init__(self, workspace: Workspace, name: str, transcript: Path | None = None) -> None:
        self.workspace = workspace
        self.name = name
        self.transcript = transcript

    @cached_property
    def entries(self) -> list[dict[str, Any]]:
        return observations.entries(
            self.workspace.store.root, self.workspace.project.id, "session", self.name
        )

    @property
    def has_ended(self) -> bool:
        last = self.entries[-1] if self.entries else None
        return not last or last["event"] == "session_end" or clock.now() - last["time"] >= IDLE_SECONDS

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

"""One call of the hook: the host's payload, and the answer that the hook's steps build up."""

import os

from ecc_git.core import clock
from ecc_git.core.lazy import JsonObject
from ecc_git.hosts.host import Answer
from ecc_git.hosts.table import sender_of
from ecc_git.sessions import observations
from ecc_git.sessions.project import identify
from ecc_git.sessions.state import SessionState

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ecc_git.sessions.tool_calls import Touched

_TAIL = 256 << 10  # of a log, in which the latest events of a session are looked for
_OUTPUT_END = 32 << 10


class Call(Answer):
    def __init__(self, store: str, payload: JsonObject, named_host: str = "") -> None:
        super().__init__()
        self.store = store
        self.host = sender_of(payload, named_host)
        self.payload = self.host.read_payload(payload)
        self.event = self.string("hook_event_name")
        self.session = self.string("session_id")[:200]
        self.transcript = self.string("transcript_path")[:4096]
        self.tool = self.string("tool_name")[:200]
        arguments = self.payload.get("tool_input")
        self.arguments: JsonObject = arguments if isinstance(arguments, dict) else {}
        self.project = identify(self.host.project_folder(self.string("cwd").replace("\0", "")))
        self.now = clock.now()
        self.recording = False
        self.may_state_a_fact = False  # the prompt was recorded, and may ask to have a fact remembered
        self.loaded_state: SessionState | None = None
        self._touched: Touched | None = None

    def string(self, key: str) -> str:
        value = self.payload.get(key)
        return value if isinstance(value, str) else ""

    def argument(self, key: str) -> str:
        value = self.arguments.get(key)
        return value if isinstance(value, str) else ""

    @property
    def state(self) -> SessionState:
        """Return the session's state, which is read on first use. Most tool events never need it."""
        self.loaded_state = self.loaded_state or SessionState(self.store, self.session)
        return self.loaded_state

    @property
    def file(self) -> str:
        return self.argument("file_path") or self.argument("notebook_path")

    @property
    def output(self) -> str:
        """Return the start and the end of what the tool printed."""
        text = text if isinstance(text := self.result, str) else ""
        return text if len(text) <= 2 * _OUTPUT_END else f"{text[:_OUTPUT_END]}\n{text[-_OUTPUT_END:]}"

    @property
    def result(self) -> object:
        response = self.payload.get("tool_response", "")
        if isinstance(response, dict) and "stdout" in response:
            response = f"{response['stdout']}\n{response.get('stderr') or ''}".strip()
        return self.payload.get("error") or response

    @property
    def touched(self) -> "Touched":
        if self._touched is None:
            from ecc_git.sessions.tool_calls import Touched

            folder = self.string("cwd")
            self._touched = Touched(
                self.tool, self.argument("command"), self.file, folder, self.project.worktree
            )
        return self._touched

    @property
    def skill(self) -> str:
        """Return the name of the skill that this prompt or tool call loads, or ""."""
        first = (self.string("prompt")[:200].split() or [""])[0]
        is_marked = first[:1] == "/" or (first[:1] == "$" and first[1:2].islower())  # not $HOME, not $100
        if is_marked and first[1:].replace("-", "").replace(":", "").replace("_", "").isalnum():
            return first[1:]
        return self.host.skill_loaded_by(self.tool, self.arguments)[:200]

    @property
    def is_scripted(self) -> bool:
        return self.payload.get("scripted") is True or self.host.is_scripted(self.transcript)

    @property
    def is_unattended(self) -> bool:
        return self.payload.get("scripted") is True or self.host.is_unattended(self.transcript)

    @property
    def takes_tool_context(self) -> bool:
        return self.host.takes_tool_context(self.event, self.payload)

    def latest_events(self) -> list[str]:
        """Return the names of the session's latest events in the log, oldest first."""
        events: list[str] = []
        for path in observations.log_files(self.store, self.project.id)[-2:]:
            entries = observations.read_from(path, max(0, os.path.getsize(path) - _TAIL), self.session)
            events += [entry.get("event", "") for entry, _ in entries if entry.get("session") == self.session]
        return events

    def log(self, event: str, **fields: object) -> None:
        if self.recording:
            entry = {"event": event, "session": self.session, "worktree": self.project.worktree, **fields}
            observations.append(self.store, self.project, self.now, entry)

    def stop_tool(self, mode: str, reason: str) -> None:
        """Stop the tool call with `ask` or `deny`. The first reason stands, but `deny` overrides `ask`."""
        if mode == "ask" and not self.host.can_ask:
            mode, reason = "deny", f"{reason} Ask the person to run it themselves."
        if not self.decision or (mode == "deny" and self.decision != "deny"):
            self.decision, self.reason = mode, reason

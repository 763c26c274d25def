"""One call of the hook: the host's payload, and the answer that builds up."""

from __future__ import annotations

import os

from ecc_git.core import clock
from ecc_git.sessions import observations
from ecc_git.sessions.project import identify, working_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Call:
    def __init__(self, store: str, payload: dict[str, Any]) -> None:
        self.store = store
        self.payload = payload
        self.event = self.string("hook_event_name")
        self.session = self.string("session_id")[:200]
        self.tool = self.string("tool_name")[:200]
        arguments = payload.get("tool_input")
        self.arguments: dict[str, Any] = arguments if isinstance(arguments, dict) else {}
        transcript_name = os.path.basename(self.string("transcript_path"))
        is_codex = "turn_id" in payload or transcript_name.startswith("rollout-")
        self.host = "codex" if is_codex else "claude"
        # A Codex started from inside Claude Code inherits that session's project folder.
        folder = self.string("cwd").replace("\0", "")
        self.project = identify(folder if is_codex and folder else working_folder(folder))
        self.now = clock.now()
        self.recording = False
        self.context: list[str] = []  # for the agent
        self.notices: list[str] = []  # for the person
        self.decision: tuple[str, str] | None = None

    def string(self, key: str) -> str:
        value = self.payload.get(key)
        return value if isinstance(value, str) else ""

    def argument(self, key: str) -> str:
        value = self.arguments.get(key)
        return value if isinstance(value, str) else ""

    @property
    def skill(self) -> str:
        """The skill that this event brings in: by the Skill tool, a prompt, or reading its file."""
        first = (self.string("prompt")[:200].split() or [""])[0]
        is_marked = first[:1] == "/" or (first[:1] == "$" and first[1:2].islower())  # not $HOME, not $100
        if is_marked and first[1:].replace("-", "").replace(":", "").replace("_", "").isalnum():
            return first[1:]
        before, found, _ = self.argument("command").partition("/SKILL.md")
        read = found and self.host == "codex" and self.tool == "Bash"
        return before.rpartition("/")[2][:200] if read else self.argument("skill")[:200]

    @property
    def is_scripted(self) -> bool:
        """Under `claude -p`, an SDK or `codex exec`, which only its rollout's first line tells."""
        if self.host == "claude":
            return os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
        try:
            with open(self.string("transcript_path"), "rb") as rollout:
                return b'"originator":"codex_exec"' in rollout.readline(1 << 16).replace(b" ", b"")
        except (OSError, ValueError):
            return False

    @property
    def is_unattended(self) -> bool:
        if self.host == "claude":
            return os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"
        return self.is_scripted

    def log(self, event: str, **fields: object) -> None:
        if self.recording:
            entry = {"event": event, "session": self.session, "worktree": self.project.worktree, **fields}
            observations.append(self.store, self.project, self.now, entry)

    def stop_tool(self, mode: str, reason: str) -> None:
        """`ask` or `deny`; never `allow`. Codex cannot ask, so there the agent is told to."""
        if mode == "ask" and self.host == "codex":
            mode, reason = "deny", f"{reason} Ask the person to run it themselves."
        if self.decision is None or mode == "deny" != self.decision[0]:
            self.decision = mode, reason

    def reply(self) -> dict[str, Any]:
        specific = {"additionalContext": "\n\n".join(self.context)} if self.context else {}
        if self.decision:
            specific["permissionDecision"], specific["permissionDecisionReason"] = self.decision
        reply: dict[str, Any] = {"systemMessage": " ".join(self.notices)} if self.notices else {}
        return reply | ({"hookSpecificOutput": {"hookEventName": self.event, **specific}} if specific else {})

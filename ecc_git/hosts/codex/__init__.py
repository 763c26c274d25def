"""Codex as a host."""

from __future__ import annotations

import os

from ecc_git.core.lazy import JsonObject
from ecc_git.hosts.host import Host
from ecc_git.sessions.project import working_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from ecc_git.hosts.model_call import Request
    from ecc_git.hosts.setup.place import Place
    from ecc_git.hosts.transcript_format import TranscriptFormat


class Codex(Host):
    name = "codex"
    title = "Codex"
    folder = ".codex"
    home_variable = "CODEX_HOME"
    session_variable = "CODEX_THREAD_ID"
    skill_folders = (".agents/skills", ".codex/skills")
    transcript_prefix = "rollout-"
    can_ask = False
    shows_notices = False

    def sent(self, payload: JsonObject) -> bool:
        transcript = os.path.basename(str(payload.get("transcript_path")))
        return "turn_id" in payload or transcript.startswith(self.transcript_prefix)

    def read_payload(self, payload: JsonObject) -> JsonObject:
        return {"prompt_id": payload.get("turn_id")} | payload

    def project_folder(self, cwd: str) -> str:
        # A Codex that was started inside another host inherits that session's project variable.
        return cwd or working_folder()

    def skill_loaded_by(self, tool: str, arguments: JsonObject) -> str:
        # Codex has no tool for skills: the agent reads a SKILL.md with a shell command.
        before, found, _ = str(arguments.get("command")).partition("/SKILL.md")
        return before.rpartition("/")[2] if found and tool == "Bash" else ""

    def is_scripted(self, transcript: str) -> bool:
        try:
            with open(transcript, "rb") as rollout:
                return b'"originator":"codex_exec"' in rollout.readline(1 << 16).replace(b" ", b"")
        except (OSError, ValueError):
            return False

    def confirms_mcp_writes(self, payload: JsonObject) -> bool:
        return payload.get("permission_mode") != "bypassPermissions"

    def made_worktree(self, folder: Path) -> bool:
        return str(folder.parent.parent) == os.path.join(os.path.realpath(self.home), "worktrees")

    def place(self, project: Path | None = None) -> Place:
        from ecc_git.hosts.codex.settings import CodexPlace

        return CodexPlace(self.name, project / self.folder if project else self.home, project)

    def transcripts(self) -> TranscriptFormat:
        from ecc_git.hosts.codex import transcript

        return transcript

    def ask_model(self, request: Request) -> JsonObject:
        from ecc_git.hosts.codex import model

        return model.answer(request, self.home)

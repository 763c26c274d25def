"""Claude Code as a host."""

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


class ClaudeCode(Host):
    name = "claude"
    title = "Claude Code"
    folder = ".claude"
    home_variable = "CLAUDE_CONFIG_DIR"
    session_variable = "CLAUDE_CODE_SESSION_ID"
    skill_folders = (".claude/skills",)
    linked_kinds = ("command", "agent")

    def project_folder(self, cwd: str) -> str:
        return working_folder(cwd)

    def skill_loaded_by(self, tool: str, arguments: JsonObject) -> str:
        return skill if isinstance(skill := arguments.get("skill"), str) else ""

    def is_scripted(self, transcript: str) -> bool:
        return os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")

    def is_unattended(self, transcript: str) -> bool:
        return os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"

    def made_worktree(self, folder: Path) -> bool:
        return folder.parent == folder.home().resolve() / ".claude-worktrees"

    def registered_plugins(self) -> dict[str, Path]:
        from ecc_git.hosts.claude import settings

        return dict(settings.registered(self.home))

    def place(self, project: Path | None = None) -> Place:
        from ecc_git.hosts.claude.settings import ClaudePlace

        return ClaudePlace(self.name, project / self.folder if project else self.home, project)

    def transcripts(self) -> TranscriptFormat:
        from ecc_git.hosts.claude import transcript

        return transcript

    def ask_model(self, request: Request) -> JsonObject:
        from ecc_git.hosts.claude import model

        return model.answer(request)

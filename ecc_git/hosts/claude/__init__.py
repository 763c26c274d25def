"""Claude Code as a host."""

from __future__ import annotations

import os

from ecc_git.core.lazy import JsonObject
from ecc_git.hosts.host import Host, existing, read_instructions
from ecc_git.sessions.project import working_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from ecc_git.hosts.model_call import Request
    from ecc_git.hosts.setup.place import Place
    from ecc_git.hosts.transcript_format import TranscriptFormat

_OWN_FILES = ("CLAUDE.md", ".claude/CLAUDE.md")
_PERSONAL_FILE = "CLAUDE.local.md"
_IMPORT_HOPS = 4


class ClaudeCode(Host):
    name = "claude"
    title = "Claude Code"
    folder = ".claude"
    home_variable = "CLAUDE_CONFIG_DIR"
    session_variable = "CLAUDE_CODE_SESSION_ID"
    instruction_files = ("CLAUDE.md", "AGENTS.md")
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

    def loaded_instructions(self, worktree: str) -> list[str]:
        shared = existing(worktree, *_OWN_FILES) or existing(worktree, "AGENTS.md")
        return shared + existing(worktree, _PERSONAL_FILE)

    def instruction_text(self, worktree: str) -> str:
        """Return the loaded files, and the project's files that they import with `@path`."""
        paths = [os.path.join(worktree, name) for name in self.loaded_instructions(worktree)]
        texts: dict[str, str] = {}
        for _ in range(_IMPORT_HOPS + 1):
            new = {path: read_instructions(path) for path in paths if path not in texts}
            texts |= new
            imported = (found for path, text in new.items() for found in _imports(path, text))
            paths = [path for path in imported if path.startswith(worktree + os.sep) and os.path.isfile(path)]
        return "\n".join(texts.values())

    def instructions_to_edit(self, worktree: str) -> str | None:
        name = super().instructions_to_edit(worktree)
        if name in _OWN_FILES and existing(worktree, "AGENTS.md"):
            path, shared = os.path.join(worktree, name), os.path.join(worktree, "AGENTS.md")
            if os.path.samefile(path, shared) or "@AGENTS.md" in read_instructions(path).split():
                return "AGENTS.md"  # other hosts then get the lesson too
        return None if name == _PERSONAL_FILE else name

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


def _imports(path: str, text: str) -> list[str]:
    names = [word[1:] for word in text.split() if word[0] == "@"] if "@" in text else []
    return [os.path.normpath(os.path.join(os.path.dirname(path), name)) for name in names]

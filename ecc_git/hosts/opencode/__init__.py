"""OpenCode as a host. Its payloads come from our own plugin, `templates/opencode/ecc-git.js`."""

from __future__ import annotations

import os

from ecc_git.core.lazy import JsonObject
from ecc_git.core.locations import xdg_folder
from ecc_git.hosts.host import Answer, Host
from ecc_git.hosts.opencode import payloads
from ecc_git.sessions.project import working_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from ecc_git.hosts.model_call import Request
    from ecc_git.hosts.setup.place import Place
    from ecc_git.hosts.transcript_format import DatabaseFormat


class OpenCode(Host):
    name = "opencode"
    title = "OpenCode"
    folder = ".opencode"  # in a project; the user's folder follows XDG
    session_variable = "ECC_GIT_OPENCODE_SESSION"  # set by the plugin
    skill_folders = (".agents/skills", ".opencode/skills", ".claude/skills")
    transcript_prefix = "ses_"
    has_database = True
    can_ask = False
    shows_notices = False

    @property
    def home(self) -> str:
        return os.path.join(xdg_folder("XDG_CONFIG_HOME", ".config"), self.name)

    def sent(self, payload: JsonObject) -> bool:
        return "opencode_event" in payload

    def read_payload(self, payload: JsonObject) -> JsonObject:
        return payloads.translated(payload)

    def format_answer(self, event: str, answer: Answer) -> JsonObject:
        if answer.decision:
            return {"deny": answer.reason}
        return {"context": "\n\n".join(answer.context)} if answer.context else {}

    def project_folder(self, cwd: str) -> str:
        # An OpenCode that was started inside another host inherits that session's project variable.
        return cwd or working_folder()

    def skill_loaded_by(self, tool: str, arguments: JsonObject) -> str:
        return name if tool == "Skill" and isinstance(name := arguments.get("skill"), str) else ""

    def is_scripted(self, transcript: str) -> bool:
        return payloads.is_headless()

    def place(self, project: Path | None = None) -> Place:
        from ecc_git.hosts.opencode.settings import OpenCodePlace

        return OpenCodePlace(self.name, project / self.folder if project else self.home, project)

    def transcripts(self) -> DatabaseFormat:
        from ecc_git.hosts.opencode import transcript

        return transcript

    def ask_model(self, request: Request) -> JsonObject:
        from ecc_git.hosts.opencode import model

        return model.answer(request, self.home)

"""Cursor as a host, in its editor and on its command line. It is built from Cursor's documented formats."""

from __future__ import annotations

import os

from ecc_git.core.lazy import JsonObject
from ecc_git.hosts.cursor import hooks
from ecc_git.hosts.host import Answer, Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from ecc_git.hosts.model_call import Request
    from ecc_git.hosts.setup.place import Place
    from ecc_git.hosts.transcript_format import TranscriptFormat


class Cursor(Host):
    name = "cursor"
    title = "Cursor"
    folder = ".cursor"
    session_variable = "CURSOR_CONVERSATION_ID"
    skill_folders = (".agents/skills", ".cursor/skills")
    shows_notices = False

    def __init__(self) -> None:
        self._event = hooks.Event({}, "")  # the event in hand, on which the project and the answer depend

    @property
    def program(self) -> str:
        return "cursor-agent"  # `cursor` opens the editor

    def sent(self, payload: JsonObject) -> bool:
        # Its variables prove nothing, since any host that is started in its terminal inherits them.
        return "cursor_version" in payload or {"conversation_id", "workspace_roots"} <= payload.keys()

    def is_second_call(self, payload: JsonObject) -> bool:
        event = hooks.Event(payload, self.home)
        return event.has_own_hook(event.name)

    def read_payload(self, payload: JsonObject) -> JsonObject:
        self._event = hooks.Event(payload, self.home)
        return self._event.translated()

    def format_answer(self, event: str, answer: Answer) -> JsonObject:
        return self._event.reply(answer)

    def typed_part(self, prompt: str) -> str:
        from ecc_git.hosts.cursor.model import OPENING

        return "" if prompt.startswith(OPENING) else prompt

    def project_folder(self, cwd: str) -> str:
        return self._event.workspace or cwd or os.sep

    def skill_loaded_by(self, tool: str, arguments: JsonObject) -> str:
        # Cursor has no tool for skills: the agent reads a SKILL.md.
        folder, file = os.path.split(str(arguments.get("file_path")))
        return os.path.basename(folder) if (tool, file) == ("Read", "SKILL.md") else ""

    def is_scripted(self, transcript: str) -> bool:
        return False  # neither a payload nor a transcript marks a headless run

    def is_unattended(self, transcript: str) -> bool:
        return self._event.payload.get("is_background_agent") is True

    def folder_noted_beside(self, transcript: Path) -> str:
        from ecc_git.hosts.cursor.transcript import workspace_of

        return workspace_of(transcript)

    def place(self, project: Path | None = None) -> Place:
        from ecc_git.hosts.cursor.settings import CursorPlace

        return CursorPlace(self.name, project / self.folder if project else self.home, project)

    def transcripts(self) -> TranscriptFormat:
        from ecc_git.hosts.cursor import transcript

        return transcript

    def ask_model(self, request: Request) -> JsonObject:
        from ecc_git.hosts.cursor import model

        return model.answer(request)

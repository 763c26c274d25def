"""GitHub Copilot CLI as a host."""

from __future__ import annotations

import os

from ecc_git.core.lazy import JsonObject
from ecc_git.hosts.copilot import payloads
from ecc_git.hosts.host import Answer, Host
from ecc_git.hosts.own_hook import is_registered
from ecc_git.sessions.project import working_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from ecc_git.hosts.model_call import Request
    from ecc_git.hosts.setup.place import Place
    from ecc_git.hosts.transcript_format import TranscriptFormat

PROJECT_FOLDER = ".github"
HOOKS_FILE = "hooks/ecc-git.json"
SESSIONS = "session-state"
TRANSCRIPT = "events.jsonl"


class Copilot(Host):
    name = "copilot"
    title = "Copilot CLI"
    folder = ".copilot"
    home_variable = "COPILOT_HOME"
    session_variable = "COPILOT_AGENT_SESSION_ID"
    skill_folders = (".agents/skills", ".copilot/skills", ".github/skills")
    transcript_prefix = TRANSCRIPT
    shows_notices = False

    def sent(self, payload: JsonObject) -> bool:
        if "session_id" not in payload:
            return "sessionId" in payload
        # Another host that was started inside Copilot inherits its variable, but names its own transcript.
        transcript = os.path.basename(str(payload.get("transcript_path", TRANSCRIPT)))
        return "COPILOT_CLI" in os.environ and "timestamp" in payload and transcript == TRANSCRIPT

    def is_second_call(self, payload: JsonObject) -> bool:
        project = os.environ.get("COPILOT_PROJECT_DIR") or str(payload.get("cwd")).replace("\0", "")
        ending = f" {self.name} {payloads.event_of(payload)} "
        folders = (self.home, os.path.join(project, PROJECT_FOLDER))
        return any(is_registered(os.path.join(each, HOOKS_FILE), ending) for each in folders)

    def read_payload(self, payload: JsonObject) -> JsonObject:
        read = payloads.translated(payload)
        session = read.get("session_id")
        # Only the end of a turn names the transcript, which alone holds what was typed during the turn.
        if (
            not read.get("transcript_path")
            and isinstance(session, str)
            and session.replace("-", "").isalnum()
        ):
            read["transcript_path"] = os.path.join(self.home, SESSIONS, session, TRANSCRIPT)
        return read

    def format_answer(self, event: str, answer: Answer) -> JsonObject:
        reply = {"additionalContext": "\n\n".join(answer.context)} if answer.context else {}
        if answer.decision:
            reply |= {"permissionDecision": answer.decision, "permissionDecisionReason": answer.reason}
        return reply

    def typed_part(self, prompt: str) -> str:
        return payloads.as_typed(prompt)

    def project_folder(self, cwd: str) -> str:
        return os.environ.get("COPILOT_PROJECT_DIR") or cwd or working_folder()

    def skill_loaded_by(self, tool: str, arguments: JsonObject) -> str:
        return skill if tool == "Skill" and isinstance(skill := arguments.get("skill"), str) else ""

    def is_scripted(self, transcript: str) -> bool:
        return False  # neither a payload nor the transcript marks a headless run

    def place(self, project: Path | None = None) -> Place:
        from ecc_git.hosts.copilot.settings import CopilotPlace

        return CopilotPlace(self.name, project / PROJECT_FOLDER if project else self.home, project)

    def transcripts(self) -> TranscriptFormat:
        from ecc_git.hosts.copilot import transcript

        return transcript

    def ask_model(self, request: Request) -> JsonObject:
        from ecc_git.hosts.copilot import model

        return model.answer(request, self.home)

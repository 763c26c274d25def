"""Gemini CLI as a host."""

from __future__ import annotations

import os

from ecc_git.core import files, utf8
from ecc_git.core.lazy import JsonObject
from ecc_git.hosts.gemini import wording
from ecc_git.hosts.host import Answer, Host
from ecc_git.sessions.project import working_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from ecc_git.hosts.model_call import Request
    from ecc_git.hosts.setup.place import Place
    from ecc_git.hosts.transcript_format import TranscriptFormat

_OWN_EVENTS = {name: ours for ours, name in wording.EVENTS.items() if name != ours}


class Gemini(Host):
    name = "gemini"
    title = "Gemini CLI"
    folder = ".gemini"
    home_variable = "GEMINI_CLI_HOME"
    skill_folders = (".agents/skills", ".gemini/skills")
    transcript_prefix = "session-"
    can_ask = False  # its dialog hangs a headless run, which no tool event tells from an interactive one
    repeats_session_end = True

    @property
    def home(self) -> str:
        # The variable stands in for the whole home folder.
        parent = os.path.expanduser(os.environ.get(self.home_variable) or "~")
        return os.path.abspath(os.path.join(parent, self.folder))

    def sent(self, payload: JsonObject) -> bool:
        folder, name = os.path.split(str(payload.get("transcript_path")))
        return (
            str(payload.get("hook_event_name")) in _OWN_EVENTS
            or (os.path.basename(folder) == "chats" and name.startswith(self.transcript_prefix))
            or payload.get("session_id", "") == os.environ.get("GEMINI_SESSION_ID")
        )

    def read_payload(self, payload: JsonObject) -> JsonObject:
        event = str(payload.get("hook_event_name"))
        read = payload | {"hook_event_name": _OWN_EVENTS.get(event, event)}
        if isinstance(prompt := read.pop("prompt", None), str):
            read["scripted"] = wording.is_headless(prompt)
            if event == "BeforeAgent":
                read["prompt"] = wording.typed_part(prompt)
        return read | _tool_fields(payload) if isinstance(payload.get("tool_name"), str) else read

    def takes_tool_context(self, event: str, payload: JsonObject) -> bool:
        return event.startswith("PostToolUse") and not payload.get("tool_errored")

    takes_result_context = takes_tool_context

    def format_answer(self, event: str, answer: Answer) -> JsonObject:
        reply: JsonObject = {"systemMessage": " ".join(answer.notices)} if answer.notices else {}
        if answer.decision:
            reply |= {"decision": answer.decision, "reason": answer.reason}
        if answer.context:
            name, context = wording.EVENTS.get(event, "AfterTool"), "\n\n".join(answer.context)
            reply["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": context}
        return reply

    def typed_part(self, prompt: str) -> str:
        return wording.typed_part(prompt)

    def project_folder(self, cwd: str) -> str:
        return os.environ.get("GEMINI_PROJECT_DIR") or cwd or working_folder()

    def skill_loaded_by(self, tool: str, arguments: JsonObject) -> str:
        return name if tool == "Skill" and isinstance(name := arguments.get("name"), str) else ""

    def is_scripted(self, transcript: str) -> bool:
        # Gemini is always headless under these. Otherwise only a prompt tells, in `read_payload`.
        return "true" in (os.environ.get("CI"), os.environ.get("GITHUB_ACTIONS"))

    def transcript_ending(self, session: str) -> str:
        return session[:8]

    def folder_noted_beside(self, transcript: Path) -> str:
        try:
            return utf8.decode(files.read_bytes(transcript.parent.parent / ".project_root") or b"").strip()
        except OSError:
            return ""

    def place(self, project: Path | None = None) -> Place:
        from ecc_git.hosts.gemini.settings import GeminiPlace

        return GeminiPlace(self.name, project / self.folder if project else self.home, project)

    def transcripts(self) -> TranscriptFormat:
        from ecc_git.hosts.gemini import transcript

        return transcript

    def ask_model(self, request: Request) -> JsonObject:
        from ecc_git.hosts.gemini import model

        return model.answer(request, self.place())


def _tool_fields(payload: JsonObject) -> JsonObject:
    cwd = str(payload.get("cwd") or "")
    tool, arguments = wording.tool_call(payload["tool_name"], payload.get("tool_input"), cwd)
    if isinstance(mcp := payload.get("mcp_context"), dict):
        tool = f"mcp__{mcp.get('server_name')}__{mcp.get('tool_name')}"
    fields: JsonObject = {"tool_name": tool, "tool_input": arguments}
    if tool == "Bash" and isinstance(folder := arguments.get("dir_path"), str):
        fields["cwd"] = os.path.normpath(os.path.join(cwd, folder))
    if isinstance(response := payload.get("tool_response"), dict):
        ok, output = wording.outcome(tool, "\n".join(wording.texts(response.get("llmContent"))))
        error = response.get("error")
        fields |= {"tool_response": output, "tool_errored": bool(error)}
        if error or not ok:
            message = error.get("message") if isinstance(error, dict) else error
            fields |= {"hook_event_name": "PostToolUseFailure", "error": message or output}
    return fields

"""Everything that ecc-git needs to know about a coding agent.

The hook imports this module, and each host's `__init__.py`, on every tool call. They must not import slow
modules such as `typing`, `re` or `pathlib`, so a host imports its heavier parts inside the last methods.
"""

from __future__ import annotations

import os
from abc import ABC, abstractmethod

from ecc_git.core.lazy import JsonObject

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from ecc_git.hosts.model_call import Request
    from ecc_git.hosts.setup.place import Place
    from ecc_git.hosts.transcript_format import TranscriptFormat


class Answer:
    """What the hook has to say about one event, before a host formats it."""

    def __init__(self) -> None:
        self.context: list[str] = []  # for the agent
        self.notices: list[str] = []  # for the person
        self.decision = ""  # "ask" or "deny" stops a tool call
        self.reason = ""


class Host(ABC):
    """A coding agent. The defaults suit a host whose hooks speak Claude Code's format."""

    name: str  # on the command line
    title: str  # in messages
    folder: str  # holds its settings, in the home folder and in a project
    home_variable = ""  # moves that folder out of the home folder
    session_variable = ""  # gives the session's id to the commands that the agent runs
    skill_folders: tuple[str, ...]  # below a project or the home folder; our links go into the first
    linked_kinds: tuple[str, ...] = ()  # other kinds of record that it loads, each from `<folder>/<kind>s`
    transcript_prefix = ""  # starts the file name of every transcript, if the host has such a mark
    has_database = False  # it keeps its sessions in a database, which need not lie in its folder
    can_ask = True  # a hook can make the host ask the person before a tool call
    shows_notices = True  # the host shows a hook's notices to the person
    repeats_session_end = False  # the host reports the end of one session several times

    @property
    def home(self) -> str:
        return os.path.abspath(os.path.expanduser(os.environ.get(self.home_variable) or f"~/{self.folder}"))

    @property
    def program(self) -> str:
        """Return the name of the program that answers a model call."""
        return self.name

    def sent(self, payload: JsonObject) -> bool:
        """Tell whether this host sent a hook payload. A payload that no host claims is the default host's."""
        return False

    def is_second_call(self, payload: JsonObject) -> bool:
        """Tell whether the host ran another host's hook, although a hook of its own gets the same event."""
        return False

    def read_payload(self, payload: JsonObject) -> JsonObject:
        """Translate a payload to the event, field and tool names of Claude Code, which the hook works in.

        Add `"scripted": True` where the payload itself shows that the session is headless.
        """
        return payload

    def typed_part(self, prompt: str) -> str:
        """Return a prompt without what only this host adds to it."""
        return prompt

    def takes_tool_context(self, event: str, payload: JsonObject) -> bool:
        """Tell whether a warning or a lesson about a tool call reaches the agent at this event."""
        return event == "PreToolUse"

    def takes_result_context(self, event: str, payload: JsonObject) -> bool:
        """Tell whether a lesson about a tool's output can be given at this event."""
        return event.startswith("PostToolUse")

    def format_answer(self, event: str, answer: Answer) -> JsonObject:
        """Return the JSON that the hook prints, or {} to print nothing."""
        specific = {"additionalContext": "\n\n".join(answer.context)} if answer.context else {}
        if answer.decision:
            specific |= {"permissionDecision": answer.decision, "permissionDecisionReason": answer.reason}
        reply: JsonObject = {"systemMessage": " ".join(answer.notices)} if answer.notices else {}
        return reply | ({"hookSpecificOutput": {"hookEventName": event, **specific}} if specific else {})

    @abstractmethod
    def project_folder(self, cwd: str) -> str:
        """Return the folder that decides the project of an event whose payload names `cwd`."""

    @abstractmethod
    def skill_loaded_by(self, tool: str, arguments: JsonObject) -> str:
        """Return the name of the skill that a tool call loads, or ""."""

    @abstractmethod
    def is_scripted(self, transcript: str) -> bool:
        """Tell whether the hook runs in a headless session, whose prompts a program may have written."""

    def is_unattended(self, transcript: str) -> bool:
        """Tell whether nobody is there to read a notice."""
        return self.is_scripted(transcript)

    def confirms_mcp_writes(self, payload: JsonObject) -> bool:
        """Tell whether the host itself asks the person before an MCP tool that changes something."""
        return False

    def made_worktree(self, folder: Path) -> bool:
        """Tell whether `folder` lies where the host makes worktrees, each named after its repository."""
        return False

    def transcript_ending(self, session: str) -> str:
        """Return how the file name of a session's transcript ends, without its suffix."""
        return session

    def folder_noted_beside(self, transcript: Path) -> str:
        """Return the session's working folder, if the host notes it outside the transcript."""
        return ""

    def registered_plugins(self) -> dict[str, Path]:
        """Return each plugin's folder by name, if the host keeps a register beside its plugin cache."""
        return {}

    @abstractmethod
    def place(self, project: Path | None = None) -> Place:
        """Return the host's settings for a project, or for the user."""

    @abstractmethod
    def transcripts(self) -> TranscriptFormat: ...

    @abstractmethod
    def ask_model(self, request: Request) -> JsonObject:
        """Ask the host's model once, with the person's login and without their hooks, tools or files."""

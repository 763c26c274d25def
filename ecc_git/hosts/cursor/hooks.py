"""Translating Cursor's hook events, and our answers to them. The hook imports this on every tool call.

A shell command or an MCP call fires two events. `preToolUse` has the call's id, so the call is recorded
there. Only the approval event that follows can ask the person.
"""

import os

from ecc_git.core import files, utf8
from ecc_git.core.lazy import JsonObject, json
from ecc_git.core.locations import local, store_root
from ecc_git.hosts.host import Answer
from ecc_git.hosts.own_hook import is_registered

_SHELL_APPROVAL, _MCP_APPROVAL = _APPROVALS = ("beforeShellExecution", "beforeMCPExecution")
EVENTS = {
    "sessionStart": "SessionStart",
    "beforeSubmitPrompt": "UserPromptSubmit",
    "preToolUse": "PreToolUse",
    _SHELL_APPROVAL: "PreToolUse",
    _MCP_APPROVAL: "PreToolUse",
    "postToolUse": "PostToolUse",
    "postToolUseFailure": "PostToolUseFailure",
    "stop": "Stop",
    "sessionEnd": "SessionEnd",
}
_OWN_NAMES = {theirs: own for own, theirs in EVENTS.items() if own not in _APPROVALS}
_TOOLS = {
    "Shell": "Bash",
    "ReadFile": "Read",
    "StrReplace": "Edit",
    "EditNotebook": "NotebookEdit",
    "Delete": "Edit",  # so that a guard on a path also stops its removal
}
_FILE_TOOLS = ("Read", "Write", "Edit", "NotebookEdit")
_FILE_KEYS = ("file_path", "path", "target_file", "target_notebook")
# Cursor writes these prompts itself, when a plan's button is pressed or work in the background ends.
_MACHINE_TEXTS = (
    "Implement the plan as specified, it is attached for your reference",
    "Briefly inform the user about the task result",
    "Perform any necessary follow-up actions in response to",
)


def own_words(prompt: str) -> str:
    """Return a prompt, or "" if Cursor wrote it."""
    is_machine = prompt.startswith("<system_notification>") or any(mark in prompt for mark in _MACHINE_TEXTS)
    return "" if is_machine else prompt


def tool_call(name: str, given: object, server: str = "") -> tuple[str, JsonObject]:
    """Return a call's tool and arguments under Claude Code's names."""
    arguments = _object(given)
    if name == "ApplyPatch":
        patch = arguments.get("patch") or arguments.get("input") or given
        return "apply_patch", {"command": _text(patch)}
    if name == "CallMcpTool":
        server, name = _text(arguments.get("server")), f"MCP:{_text(arguments.get('toolName'))}"
        arguments = _object(arguments.get("arguments"))
    if name.startswith("MCP:"):
        # Most events leave out the server. An `apply` may then be ours, which needs the person's yes.
        return f"mcp__{server or ('ecc-git' if name == 'MCP:apply' else 'unknown')}__{name[4:]}", arguments
    tool = _TOOLS.get(name, name)
    if tool in _FILE_TOOLS and (key := next((key for key in _FILE_KEYS if key in arguments), "")):
        arguments = {("file_path" if each == key else each): value for each, value in arguments.items()}
    return tool, arguments


class Event:
    """One payload, whether Cursor gave it to a hook of its own or to Claude Code's."""

    def __init__(self, payload: JsonObject, home: str) -> None:
        self.payload = payload
        self._home = home
        self.name = _OWN_NAMES.get(self._string("hook_event_name")) or self._string("hook_event_name")
        self._session = self._string("conversation_id") or self._string("session_id")
        roots = payload.get("workspace_roots")
        self._roots = [_path(root) for root in roots if _path(root)] if isinstance(roots, list) else []
        self._tool, self._arguments = self._call()
        folders = (self._arguments.get("working_directory"), self._arguments.get("cwd"), payload.get("cwd"))
        folder = next(filter(None, map(_path, folders)), "")
        self.workspace = self._root_of(_path(self._arguments.get("file_path")), folder)
        self._cwd = os.path.join(self.workspace, folder) if folder else self.workspace

    def translated(self) -> JsonObject:
        fields: JsonObject = {
            "hook_event_name": EVENTS.get(self.name, self.name),
            "session_id": self._session,
            "prompt_id": self._string("generation_id"),
            "prompt": own_words(self._string("prompt")),
            "cwd": self._cwd,
            "tool_name": self._tool,
            "tool_input": self._arguments,
            "agent_id": self._agent(),
        }
        return self.payload | fields | self._outcome()

    def reply(self, answer: Answer) -> JsonObject:
        """Return the JSON to print. It never says "allow", which could skip Cursor's own question."""
        if answer.decision and (verdict := self._verdict(answer)):
            return verdict
        context = "\n\n".join(answer.context)
        # Cursor takes context only after a call that it counts as a success.
        if self.name in ("preToolUse", "postToolUseFailure") and context:
            os.makedirs(os.path.dirname(self._held_file()), mode=0o700, exist_ok=True)
            files.append(self._held_file(), utf8.encode(f"{context}\n\n"))
        if self.name == "postToolUse":
            context = (self._take_held() + context).strip()
        if not context or self.name not in ("sessionStart", "beforeSubmitPrompt", "postToolUse"):
            return {}
        reply: JsonObject = {"continue": True} if self.name == "beforeSubmitPrompt" else {}
        return reply | {"additional_context": context}

    def has_own_hook(self, event: str) -> bool:
        """Tell whether Cursor's own settings run our hook at an event, with a program that is still there."""
        folders = (self._home, *(os.path.join(root, ".cursor") for root in self._roots))
        return any(is_registered(os.path.join(each, "hooks.json"), f' cursor {event}"') for each in folders)

    def _verdict(self, answer: Answer) -> JsonObject:
        """Return the decision in Cursor's form, or {} if the approval event that follows will ask."""
        decision, reason = answer.decision, answer.reason
        if decision == "ask" and self.name not in _APPROVALS:
            is_mcp = self._tool.startswith("mcp__")
            approval = _SHELL_APPROVAL if self._tool == "Bash" else _MCP_APPROVAL if is_mcp else ""
            if approval and self.has_own_hook(approval):
                return {}
            decision, reason = "deny", f"{reason} Ask the person to do it themselves."
        for_the_agent = "\n\n".join([reason, *answer.context])
        return {"permission": decision, "user_message": reason, "agent_message": for_the_agent}

    def _call(self) -> tuple[str, JsonObject]:
        name, given = self._string("tool_name"), self.payload.get("tool_input")
        if self.name == _SHELL_APPROVAL:
            return "Bash", {"command": self._string("command")}
        if self.name == _MCP_APPROVAL:
            return tool_call(f"MCP:{name.removeprefix('MCP:')}", given, self._string("mcp_server_name"))
        return tool_call(name, given)

    def _root_of(self, *paths: str) -> str:
        """Return the workspace folder that holds the first of these paths. A window can have several."""
        deepest_first = sorted(self._roots, key=len, reverse=True)
        inside = (r for p in paths for r in deepest_first if (p + os.sep).startswith(os.path.join(r, "")))
        return next(inside, self._roots[0] if self._roots else "")

    def _agent(self) -> str:
        """Return a name for any caller but the main agent. The hook guards its calls, and records none."""
        if self.name in _APPROVALS:
            return "approval"  # `preToolUse` has recorded this call
        in_folder = os.path.basename(os.path.dirname(self._string("transcript_path"))) == "subagents"
        is_child = in_folder or self._string("parent_conversation_id") not in ("", self._session)
        return self._string("subagent_id") or (self._session if is_child else "")

    def _outcome(self) -> JsonObject:
        if self.name == "postToolUseFailure":
            if self.payload.get("is_interrupt") or self._string("failure_type") == "permission_denied":
                return {"hook_event_name": "PermissionDenied"}  # the tool itself did not fail
            return {"error": self._string("error_message")}
        output = self.payload.get("tool_output", "")
        if self._tool != "Bash" or not (result := _object(output)):
            return {"tool_response": output}
        text = "\n".join(filter(None, (_text(result.get(key)) for key in ("output", "stdout", "stderr"))))
        if code := result.get("exitCode"):
            return {"hook_event_name": "PostToolUseFailure", "error": f"Exit code {code}\n{text}"}
        return {"tool_response": text}

    def _held_file(self) -> str:
        """Return the file of the context that waits for a call's end. It expires with the session's state."""
        name = "".join(filter(str.isalnum, self._session[:60]))
        return local(store_root(), "sessions", f"{name}.held")

    def _take_held(self) -> str:
        held = self._held_file()
        try:
            os.rename(held, taken := f"{held}{os.getpid()}")  # of several calls at once, only one gets it
        except OSError:
            return ""
        text = utf8.decode(files.read_bytes(taken) or b"")
        os.unlink(taken)
        return text

    def _string(self, key: str) -> str:
        return _text(self.payload.get(key))


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


def _path(value: object) -> str:
    path = _text(value).replace("\0", "")
    return path[1:] if os.name == "nt" and path[:1] + path[2:3] == "/:" else path  # as in /c:/work


def _object(value: object) -> JsonObject:
    """Return an object that Cursor gives either as it is or as a JSON string."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return {}
    return value if isinstance(value, dict) else {}

"""Translating OpenCode's events, prompts and tool calls. The hook imports this module on tool events."""

import os

from ecc_git.core.lazy import JsonObject
from ecc_git.core.locations import xdg_folder

_EVENTS = {
    "session.created": "SessionStart",
    "chat.message": "UserPromptSubmit",
    "tool.execute.before": "PreToolUse",
    "tool.execute.after": "PostToolUse",
    "session.idle": "Stop",
    "dispose": "SessionEnd",
}
_TOOLS = {
    **{name: name.title() for name in ("bash", "edit", "glob", "grep", "read", "skill", "task", "write")},
    **{name: name for name in ("apply_patch", "plan_enter", "plan_exit")},
    "multiedit": "MultiEdit",
    "patch": "apply_patch",
    "todowrite": "TodoWrite",
    "webfetch": "WebFetch",
    "websearch": "WebSearch",
}
_ARGUMENTS = {
    "filePath": "file_path",
    "newString": "new_string",
    "oldString": "old_string",
    "patchText": "command",
    "replaceAll": "replace_all",
}


def database_file() -> str:
    """Return the path of the database that holds the sessions."""
    folder = os.path.join(xdg_folder("XDG_DATA_HOME", ".local", "share"), "opencode")
    return os.path.join(folder, os.environ.get("OPENCODE_DB") or "opencode.db")


def is_headless() -> bool:
    return os.environ.get("ECC_GIT_OPENCODE_HEADLESS") == "1"


def translated(payload: JsonObject) -> JsonObject:
    """Return the plugin's payload, which holds a handler's two arguments, in Claude Code's terms."""
    given, output = _object(payload.get("input")), _object(payload.get("output"))
    own, parent = _text(given.get("sessionID")), _text(payload.get("parentID"))
    event, folder = _EVENTS.get(_text(payload.get("opencode_event")), ""), _text(payload.get("directory"))
    fields: JsonObject = {
        "hook_event_name": event,
        "session_id": parent or own,
        "agent_id": own if parent else "",
        "transcript_path": os.path.join(database_file(), parent or own),
        "cwd": folder,
    }
    if event == "UserPromptSubmit":
        fields["prompt"] = "\n".join(typed_parts(_objects(output.get("parts")), is_headless()))
        fields["prompt_id"] = _object(output.get("message")).get("id")
    elif event in ("PreToolUse", "PostToolUse"):
        arguments = _object(output.get("args") or given.get("args"))
        tool, arguments = tool_call(_text(given.get("tool")), arguments, folder)
        fields |= {"tool_name": tool, "tool_input": arguments, "tool_use_id": given.get("callID")}
    if event == "PostToolUse":
        is_ok, text = tool_result(output)
        failure = {"hook_event_name": "PostToolUseFailure", "error": text}
        fields |= {"tool_response": text} if is_ok else failure
    return fields


def typed_parts(parts: list[JsonObject], is_from_run: bool) -> list[str]:
    """Return the texts of a user message without what OpenCode, a plugin or a command's template added."""
    texts = [part for part in parts if part.get("type") == "text" and not part.get("synthetic")]
    if command := next(filter(None, map(typed_command, texts)), ""):
        return [command]
    typed = [_text(part.get("text")) for part in texts if not part.get("ignored")]
    return list(map(_unquoted, typed)) if is_from_run else typed


def typed_command(part: JsonObject) -> str:
    """Return the `/name arguments` that the plugin noted on the expanded text of a command, or ""."""
    return _text(_object(_object(part.get("metadata")).get("ecc_git")).get("typed"))


def _unquoted(text: str) -> str:
    """Remove the quotes that `opencode run` puts around an argument with spaces."""
    is_wrapped = text[:1] == text[-1:] == '"' and " " in text and '"' not in text[1:-1].replace('\\"', "")
    return text[1:-1].replace('\\"', '"') if is_wrapped else text


def tool_call(name: str, arguments: JsonObject, folder: str) -> tuple[str, JsonObject]:
    """Return a call's tool name and input as Claude Code would give them."""
    if name not in _TOOLS:
        # An MCP tool is named SERVER_TOOL, which does not tell where a server's name with `_` ends.
        server, _, tool = name.replace("ecc_git_", "ecc-git_", 1).partition("_")
        return f"mcp__{server}__{tool}" if tool else name, arguments
    renamed = {_ARGUMENTS.get(key, key): value for key, value in arguments.items()}
    if name == "skill":
        return "Skill", {"skill": arguments.get("name")}
    workdir = _text(renamed.pop("workdir", ""))
    if workdir and os.path.normpath(os.path.join(folder, workdir)) != folder:
        quoted = "'" + workdir.replace("'", "'\\''") + "'"
        renamed["command"] = f"cd {quoted} && {_text(renamed.get('command'))}"
    return _TOOLS[name], renamed


def tool_result(result: JsonObject) -> tuple[bool, str]:
    """Return whether a tool succeeded, and its output."""
    if error := _text(result.get("error")):
        return False, error
    blocks = (_text(block.get("text")) for block in _objects(result.get("content")))
    text = _text(result.get("output")) or "\n".join(blocks)
    code = _object(result.get("metadata")).get("exit", 0)  # null for a command that was stopped
    return code == 0, f"Exit code {code}\n{text}" if code else text


# `sessions.rows` has such functions too, but is too slow to import here.
def _object(value: object) -> JsonObject:
    return value if isinstance(value, dict) else {}


def _objects(value: object) -> list[JsonObject]:
    return list(map(_object, value)) if isinstance(value, list) else []


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""

"""Translating Copilot's hook payloads and tool calls to Claude Code's names.

A payload is in camelCase if its hook was registered under Copilot's name for the event, and in snake_case if
under Claude Code's. The hook imports this module on tool events.
"""

from ecc_git.core.lazy import JsonObject, json

_FIELDS = {
    "sessionId": "session_id",
    "agentId": "agent_id",
    "transcriptPath": "transcript_path",
    "toolName": "tool_name",
    "toolArgs": "tool_input",
    "toolResult": "tool_result",
}
# A camelCase payload does not name its event. The first of these keys that it has gives the event away.
_EVENT_BY_KEY = {
    "toolResult": "PostToolUse",
    "toolName": "PreToolUse",
    "prompt": "UserPromptSubmit",
    "stopReason": "Stop",
    "source": "SessionStart",
    "reason": "SessionEnd",
}
_TOOLS = {
    "bash": "Bash",
    "powershell": "Bash",
    "view": "Read",
    "create": "Write",
    "edit": "Edit",
    "grep": "Grep",
    "rg": "Grep",
    "glob": "Glob",
    "skill": "Skill",
    "task": "Agent",
    "web_fetch": "WebFetch",
}
_FILE_ARGUMENTS = {
    "path": "file_path",
    "old_str": "old_string",
    "new_str": "new_string",
    "file_text": "content",
}
_PATCH = "*** Begin Patch"
_EXIT_MARK = " with exit code "
_SKILL_MARK = '<skill-context name="'
_SKILL_STARTS = (_SKILL_MARK, "The user explicitly invoked")


def event_of(payload: JsonObject) -> str:
    if isinstance(named := payload.get("hook_event_name"), str):
        return named
    if "toolName" in payload and "error" in payload:
        return "PostToolUseFailure"
    return next((event for key, event in _EVENT_BY_KEY.items() if key in payload), "")


def translated(payload: JsonObject) -> JsonObject:
    read = {_FIELDS.get(key, key): value for key, value in payload.items()}
    read["hook_event_name"] = event_of(payload)
    if isinstance(prompt := read.get("prompt"), str):
        read["prompt"] = as_typed(prompt)
    if isinstance(tool := read.get("tool_name"), str):
        read["tool_name"], read["tool_input"] = tool_call(tool, read.get("tool_input"))
    if isinstance(result := read.get("tool_result"), dict):
        read["tool_response"] = str(result.get("textResultForLlm") or result.get("text_result_for_llm") or "")
        if read.get("tool_name") == "Bash" and command_failed(read["tool_response"]):
            read["hook_event_name"] = "PostToolUseFailure"
    return read


def as_typed(prompt: str) -> str:
    """Return "" for a notification, and `/name` for a skill that Copilot has expanded."""
    start = prompt.lstrip()
    if start.startswith(_SKILL_STARTS) and _SKILL_MARK in start:
        return "/" + start.partition(_SKILL_MARK)[2].partition('"')[0]
    return "" if start.startswith("<system_notification>") else prompt


def command_failed(output: str) -> bool:
    """Read the exit code in the last line, since Copilot calls every command that ran a success."""
    _, mark, code = output.rstrip().rpartition("\n")[2].rpartition(_EXIT_MARK)
    return bool(mark) and code.endswith(">") and code != "0>"


def tool_call(name: str, given: object) -> tuple[str, JsonObject]:
    """Return the name and the arguments of a tool call, as the hook knows them."""
    arguments, tool = _as_arguments(given), _TOOLS.get(name, name)
    patch = arguments.get("input") or arguments.get("patch")
    if name == "apply_patch" or (tool == "Edit" and _PATCH in str(patch)):
        return "apply_patch", {"command": patch}
    if name == "str_replace_editor":
        tool = _TOOLS.get(str(arguments.get("command")), "Edit")
    if tool in ("Read", "Write", "Edit"):
        return tool, {_FILE_ARGUMENTS.get(key, key): v for key, v in arguments.items() if key != "command"}
    # An MCP tool is called SERVER-TOOL, and no tool of Copilot's own has a hyphen.
    server, _, own_name = name.rpartition("-")
    return f"mcp__{server}__{own_name}" if server and not name.startswith("mcp__") else tool, arguments


def _as_arguments(given: object) -> JsonObject:
    """Accept an object, an object written as JSON, or the bare text of a patch."""
    if isinstance(given, str):
        try:
            given = json.loads(given)
        except (ValueError, RecursionError):
            return {"input": given}
    return given if isinstance(given, dict) else {}

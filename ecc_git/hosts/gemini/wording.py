"""Gemini's names and wrappings, which its hook payloads and its transcripts share.

The hook imports this module on every tool call, so it uses no `re`.
"""

import os

from ecc_git.core.lazy import JsonObject

# By Claude Code's name for the event.
EVENTS = {
    "SessionStart": "SessionStart",
    "UserPromptSubmit": "BeforeAgent",
    "PreToolUse": "BeforeTool",
    "PostToolUse": "AfterTool",
    "Stop": "AfterAgent",
    "SessionEnd": "SessionEnd",
}
COMMAND_MARK = "The person ran this ecc-git command: "  # opens our commands, which arrive expanded

_TOOLS = {
    "run_shell_command": "Bash",
    "read_file": "Read",
    "write_file": "Write",
    "replace": "Edit",
    "glob": "Glob",
    "grep_search": "Grep",
    "activate_skill": "Skill",
}
_CONTEXT_START, _CONTEXT_END = "<hook_context>", "</hook_context>"
_ATTACHED_FILES = "--- Content from referenced files ---"
_MACHINE_STARTS = ("<session_context>", "<state_snapshot>", "I ran the following shell command", "System: ")
_SHELL_FOOTERS = ("Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: ")


def texts(content: object) -> list[str]:
    """Return the texts in some content: a string, a part, or a list of either. Thoughts are left out."""
    parts = content if isinstance(content, list) else [content]
    found = (
        part.get("text") if isinstance(part, dict) and not part.get("thought") else part for part in parts
    )
    return [text for text in found if isinstance(text, str)]


def is_headless(prompt: str) -> bool:
    """Tell whether a prompt is that of a headless run, the only kind that opens with a hook's context."""
    return prompt.startswith(_CONTEXT_START)


def typed_part(prompt: str) -> str:
    """Return a prompt without what Gemini added to it. One of our commands becomes `/name arguments`."""
    text = _without_context(prompt).partition(_ATTACHED_FILES)[0].strip()
    if text.startswith(COMMAND_MARK):
        return text.removeprefix(COMMAND_MARK).partition("\n")[0].strip()
    return "" if text.startswith(_MACHINE_STARTS) else text


def tool_call(name: str, arguments: object, cwd: str) -> tuple[str, JsonObject]:
    """Return a call's tool and input as Claude Code would give them, with an absolute `file_path`."""
    given: JsonObject = arguments if isinstance(arguments, dict) else {}
    if isinstance(path := given.get("file_path"), str) and path:
        given = given | {"file_path": os.path.normpath(os.path.join(cwd, path))}
    if name.startswith("mcp_"):  # Gemini, too, takes the server's name to end at the first underscore
        return "mcp__" + name.removeprefix("mcp_").replace("_", "__", 1), given
    return _TOOLS.get(name, name), given


def outcome(tool: str, result: str) -> tuple[bool, str]:
    """Return whether a call went well, and its output. Only the text shows that a command failed."""
    text = _without_context(result).strip()
    text = text.removeprefix("<untrusted_context>").removesuffix("</untrusted_context>").strip()
    if tool != "Bash":
        return True, text
    footers = {}
    while (last := text.rpartition("\n")[2]).startswith(_SHELL_FOOTERS):
        name, _, value = last.partition(": ")
        if name in footers:  # the command printed this line itself
            break
        footers[name], text = value, text.rpartition("\n")[0]
    failed = (
        footers.get("Exit Code", "0") not in ("0", "(none)") or footers.get("Signal", "(none)") != "(none)"
    )
    return not failed, text.removeprefix("Output: ")


def _without_context(text: str) -> str:
    # Gemini escapes the angle brackets inside a block, so blocks never nest.
    first, *rest = text.split(_CONTEXT_START)
    after = (
        part.partition(_CONTEXT_END)[2] if _CONTEXT_END in part else _CONTEXT_START + part for part in rest
    )
    return first + "".join(after)

"""The tool calls in a Codex rollout.

A model calls a tool either directly, or from a JavaScript program that it passes to `exec`. The calls of such
a script appear only as completed items, under the ids that the hook saw.
"""

import re
import shlex
from collections.abc import Iterator

from ecc_git.sessions import events
from ecc_git.sessions.events import Event, ToolCall, ToolResult
from ecc_git.sessions.rows import Recent, Row, as_object, as_text, parse_object, texts_of

_PATCH_VERBS = {"add": "Add", "delete": "Delete"}
_SHELL_TOOLS = ("shell", "shell_command", "exec_command", "container.exec", "local_shell")
_SHELL = re.compile(r"(sh|powershell)(\.exe)?\Z")
_HEADER_STARTS = ("Chunk ID:", "Exit code:", "Wall time:", "Process ")
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d+)", re.MULTILINE)
_STILL_RUNNING = re.compile(r"^Process running with session ID (\d+)", re.MULTILINE)
# A call that never ran has no exit code, only one of these.
_FAILURE_STARTS = (
    *("aborted", "failed", "error", "unsupported call", "execution error", "exec command rejected"),
    *("exec_command failed", "write_stdin failed", "patch rejected", "apply_patch verification failed"),
    *("script failed", "script terminated"),
)


class ToolReader:
    """Gives each call one ToolCall and at most one ToolResult, though Codex reports most of them twice."""

    def __init__(self) -> None:
        self._called: Recent[None] = Recent()
        self._finished: Recent[None] = Recent()
        # A slow command returns early and is then polled; its result comes with the last poll.
        self._call_of_process: Recent[str] = Recent()
        self._call_of_poll: Recent[str] = Recent()
        self._output_so_far: Recent[str] = Recent(limit=1000)
        # A script counts as a call of its own only if it fails, or if none of its calls is written.
        self._scripts: Recent[ToolCall] = Recent(limit=100)
        self._last_call_line = 0

    def read(self, item: Row, time: float | None, line: int, started: float | None = None) -> Iterator[Event]:
        call_id = as_text(item.get("call_id")) or as_text(item.get("id"))
        call = self._call_in(item, call_id)
        if call and (not call_id or self._called.add(call_id, None)):
            event = ToolCall(call_id, *call, started or time, line)
            if call_id and item.get("type") == "custom_tool_call" and event.tool == "exec":
                self._scripts.add(call_id, event)
            else:
                self._last_call_line = line
                yield event
        call_id = self._call_of_poll.get(call_id) or call_id
        result = self._result_in(item, call_id)
        if result and (not call_id or self._finished.add(call_id, None)):
            ok, output = result
            if script := self._scripts.get(call_id):
                if ok and self._last_call_line > script.line:
                    return
                yield script
            yield ToolResult(call_id, ok, events.shortened(output), time, line)

    def _call_in(self, item: Row, call_id: str) -> tuple[str, Row] | None:
        name = as_text(item.get("name"))
        match item.get("type"):
            case "function_call":
                arguments = as_object(item.get("arguments")) or parse_object(as_text(item.get("arguments")))
                polled = self._call_of_process.get(str(arguments.get("session_id")))
                if name == "write_stdin" and polled:
                    self._call_of_poll.add(call_id, polled)
                    return None
                return _normalised(name, arguments)
            case "custom_tool_call":
                return _normalised(name, {"input": as_text(item.get("input"))})
            case "local_shell_call":
                return _normalised("shell", as_object(item.get("action")))
            case "CommandExecution" if item.get("source") != "user_shell":
                return _normalised("shell", {"command": item.get("command")})
            case "FileChange":
                return "apply_patch", {"command": _patch_of(as_object(item.get("changes")))}
            case "McpToolCall":
                server, tool = as_text(item.get("server")).replace("-", "_"), as_text(item.get("tool"))
                return f"mcp__{server}__{tool}", as_object(item.get("arguments"))
        return None

    def _result_in(self, item: Row, call_id: str) -> tuple[bool, str] | None:
        match item.get("type"):
            case "function_call_output" | "custom_tool_call_output":
                return self._read_output(item.get("output"), call_id)
            case "CommandExecution" if item.get("source") != "user_shell":
                return item.get("exit_code") == 0, as_text(item.get("aggregated_output"))
            case "FileChange":
                output = as_text(item.get("stdout")) + as_text(item.get("stderr"))
                return item.get("status") == "completed", output
            case "McpToolCall":
                texts = texts_of(as_object(item.get("result")).get("content"))
                error = as_text(as_object(item.get("error")).get("message"))
                return item.get("status") == "completed", "\n".join(texts) or error
        return None

    def _read_output(self, output: object, call_id: str) -> tuple[bool, str] | None:
        if isinstance(output, dict):
            return output.get("success") is not False, "\n".join(texts_of(output.get("content")))
        text = "\n".join(texts_of(output))
        if text.startswith("{") and "exit_code" in as_object((old := parse_object(text)).get("metadata")):
            return old["metadata"]["exit_code"] == 0, as_text(old.get("output"))
        if not text.startswith(_HEADER_STARTS):
            return not text[:40].lower().startswith(_FAILURE_STARTS), text
        header, _, body = text.partition("\nOutput:")
        body = (self._output_so_far.get(call_id) or "") + body.removeprefix("\n")
        if running := _STILL_RUNNING.search(header):
            self._call_of_process.add(running[1], call_id)
            self._output_so_far.add(call_id, body[: events.OUTPUT_LIMIT])
            return None
        code = _EXIT_CODE.search(header)
        return code is None or code[1] == "0", body


def _normalised(name: str, arguments: Row) -> tuple[str, Row]:
    """Return the call's tool name and input as the hook sees them, with "Bash" for every shell tool."""
    if name == "apply_patch":
        return name, {"command": as_text(arguments.get("input"))}
    if name not in _SHELL_TOOLS:
        return name, arguments
    command = arguments.get("cmd", arguments.get("command"))
    others = {key: value for key, value in arguments.items() if key != "cmd"}
    match command:
        case ["apply_patch", str(patch)]:
            return "apply_patch", {"command": patch}
        case [_, "-c" | "-lc" | "-Command", str(script)] if _SHELL.search(as_text(command[0])):
            return "Bash", others | {"command": script}
        case [*words]:
            return "Bash", others | {"command": shlex.join(map(as_text, words))}
    return "Bash", others | {"command": as_text(command)}


def _patch_of(changes: Row) -> str:
    """Write a FileChange item's changes as the patch that made them."""
    lines = ["*** Begin Patch"]
    for path, change in ((path, as_object(change)) for path, change in changes.items()):
        lines.append(f"*** {_PATCH_VERBS.get(as_text(change.get('type')), 'Update')} File: {path}")
        if target := as_text(change.get("move_path")):
            lines.append(f"*** Move to: {target}")
        if change.get("type") == "add":
            lines += [f"+{line}" for line in as_text(change.get("content")).splitlines()]
        lines += as_text(change.get("unified_diff")).splitlines()
    return "\n".join([*lines, "*** End Patch"])

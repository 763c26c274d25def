"""Reading the `events.jsonl` that Copilot keeps in the folder of each session."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ecc_git.hosts.copilot import SESSIONS, TRANSCRIPT, payloads
from ecc_git.sessions import events
from ecc_git.sessions.events import Disowned, Event, Header, Message
from ecc_git.sessions.rows import Numbered, Row, as_count, as_object, as_text, as_time
from ecc_git.sessions.typed import typed_text, without_command

_FAMILIES = ("session.", "user.", "assistant.", "tool.", "hook.")
_OUR_MODEL_FOLDER = "ecc-git-model-"  # starts the name of the folder above the one in which our calls run


def files(home: Path) -> Iterable[Path]:
    return home.glob(f"{SESSIONS}/*/{TRANSCRIPT}")


def is_subagent(path: Path) -> bool:
    return False  # a subagent's rows are in the transcript of the session that opened it


def recognises(row: Row) -> bool:
    return as_text(row.get("type")).startswith(_FAMILIES) and isinstance(row.get("data"), dict)


def header(head: Iterable[Row]) -> Header:
    start = next((as_object(row.get("data")) for row in head if row.get("type") == "session.start"), {})
    context = as_object(start.get("context"))
    cwd, branch = as_text(context.get("cwd")), as_text(context.get("branch"))
    return Header(as_text(start.get("sessionId")), cwd, branch=branch)


def taken_back(lines: Numbered) -> list[range]:
    return []


def read(lines: Numbered, session: str, cwd: str | None) -> Iterator[Event | Disowned]:
    if cwd and Path(cwd).parent.name.startswith(_OUR_MODEL_FOLDER):
        return
    for line, row in lines:
        kind, data, time = row.get("type"), as_object(row.get("data")), as_time(row.get("timestamp"))
        by_subagent = bool(row.get("agentId") or data.get("agentId") or data.get("parentToolCallId"))
        if kind == "user.message":
            text = as_text(data.get("content"))
            if by_subagent or data.get("source") not in (None, "user") or data.get("isAutopilotContinuation"):
                yield Disowned(text, line)
            elif typed := without_command(typed_text(payloads.as_typed(text))):
                yield Message(typed, time, session, cwd, line, id=as_text(row.get("id")))
        elif kind in ("session.resume", "session.context_changed"):
            cwd = as_text(as_object(data.get("context", data)).get("cwd")) or cwd
        elif not by_subagent and (event := _action(as_text(kind), data, time, line)):
            yield event


def _action(kind: str, data: Row, time: float | None, line: int) -> Event | None:
    """Return the event of a row that holds no prompt."""
    call = as_text(data.get("toolCallId"))
    match kind:
        case "assistant.message" if text := as_text(data.get("content")).strip():
            return events.Reply(text, time, line)
        case "tool.execution_start":
            tool, arguments = payloads.tool_call(as_text(data.get("toolName")), data.get("arguments"))
            if data.get("mcpServerName") and data.get("mcpToolName"):
                tool = f"mcp__{data['mcpServerName']}__{data['mcpToolName']}"
            return events.ToolCall(call, tool, arguments, time, line)
        case "tool.execution_complete":
            return events.ToolResult(call, *_outcome(data), time, line)
        case "skill.invoked" if name := as_text(data.get("name")):
            return events.SkillUse(name, time, line)
        case "abort":
            return events.Interrupt(time, line)
        case "session.usage_record":
            return _usage(as_object(data.get("usage")), time)
    return None


def _outcome(data: Row) -> tuple[bool, str]:
    """Return whether a tool call worked, and its output without what hooks have added."""
    text = as_text(
        as_object(data.get("result")).get("content") or as_object(data.get("error")).get("message")
    )
    if (added := text.find("Additional guidance from postToolUse hooks:")) >= 0:
        text = text[:added].rpartition('\n\nTool "')[0] or text[:added]
    code = as_object(data.get("shellExecution")).get("exitCode")
    failed = payloads.command_failed(text) if code is None else code != 0
    return data.get("success") is not False and not failed, events.shortened(text)


def _usage(usage: Row, time: float | None) -> events.Usage:
    cache_read, cache_write = as_count(usage.get("cacheReadTokens")), as_count(usage.get("cacheWriteTokens"))
    return events.Usage(
        input=max(0, as_count(usage.get("inputTokens")) - cache_read - cache_write),
        cache_read=cache_read,
        cache_write=cache_write,
        output=as_count(usage.get("outputTokens")),
        window=as_count(usage.get("maxPromptTokens")) or None,
        model=as_text(usage.get("model")),
        time=time,
    )

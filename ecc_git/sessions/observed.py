"""One session's events, from the hook's log and the host's transcript together."""

from collections import Counter
from pathlib import Path
from typing import Any

from ecc_git.sessions.events import OUTPUT_LIMIT, Event, Message, SkillUse, ToolCall, ToolResult
from ecc_git.sessions.transcript import NotATranscript, read_events
from ecc_git.text.secrets import redact

_SAME_START = 200


def from_log(entries: list[dict[str, Any]]) -> list[Event]:
    events: list[Event] = []
    started = set()
    for line, entry in enumerate(entries, 1):
        time, event = entry["time"], entry["event"]
        if entry.get("skill") and event in ("prompt", "tool_start"):
            events.append(SkillUse(entry["skill"], time, line))
        if event == "prompt" and entry["text"]:
            events.append(Message(entry["text"], time, entry["session"], None, line, entry["scripted"]))
        elif event.startswith("tool_"):
            call = entry["id"] or f"line-{line}"
            if call not in started and (entry["id"] or event != "tool_start"):
                started.add(call)
                arguments: dict[str, Any] = {
                    key: entry[key] for key in ("command", "file_path") if key in entry
                }
                events.append(ToolCall(call, entry["tool"], arguments, time, line))
            if event != "tool_start":
                events.append(
                    ToolResult(call, event == "tool_result", entry["output"][:OUTPUT_LIMIT], time, line)
                )
    return events


def with_transcript(logged: list[Event], path: Path | None) -> list[Event]:
    """The transcript knows more (rejections, exit codes), and the log is never behind."""
    try:
        written = list(read_events(path)) if path else []
    except (OSError, NotATranscript):
        return logged
    unmatched = Counter(map(_identity, written))
    missing = []
    for event in logged:
        unmatched[_identity(event)] -= 1
        if unmatched[_identity(event)] < 0:
            missing.append(event)
    return written + missing


def _identity(event: Event) -> tuple[str, str]:
    if isinstance(event, Message):
        return "message", " ".join(redact(event.text[: 10 * _SAME_START]).split())[:_SAME_START]
    return type(event).__name__, str(event[0])

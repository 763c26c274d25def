"""One session's events, from the hook's log and the host's transcript together."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ecc_git.hosts.transcripts import NotATranscript, read_with_disowned
from ecc_git.sessions.events import OUTPUT_LIMIT, Disowned, Event, Message, SkillUse, ToolCall, ToolResult
from ecc_git.text.secrets import redact

_SAME_START = 200
_DISTINCT_LENGTH = 30  # a shorter prompt can be part of a machine's text by chance


def from_log(entries: list[dict[str, Any]], others: Iterable[dict[str, Any]] = ()) -> list[Event]:
    """`others` are entries of other sessions, whose scheduled prompts may arrive in this one."""
    # Words that the person typed before the agent scheduled them are still the person's.
    scheduled = [(other["time"], _start(text)) for other in others for text in other.get("scheduled", ())]
    events: list[Event] = []
    started = set()
    for line, entry in enumerate(entries, 1):
        time, event = entry["time"], entry["event"]
        scheduled += [(time, _start(text)) for text in entry.get("scheduled", ())]
        if entry.get("skill") and event in ("prompt", "tool_start"):
            events.append(SkillUse(entry["skill"], time, line))
        if event == "prompt" and entry["text"]:
            start = _start(entry["text"]) if scheduled else ""
            if not any(since <= time and text == start for since, text in scheduled):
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
    written, disowned = _read(path)
    unmatched = Counter(map(_identity, written))
    missing = []
    for event in logged:
        unmatched[_identity(event)] -= 1
        if unmatched[_identity(event)] < 0:
            missing.append(event)
    return written + [event for event in missing if not _is_disowned(event, disowned)]


def checked_against(logged: list[Event], path: Path | None) -> list[Event]:
    """Take nothing from the transcript, but still leave out the prompts that it disowns."""
    written, disowned = _read(path)
    typed = {_identity(event) for event in written if isinstance(event, Message)}
    return [event for event in logged if _identity(event) in typed or not _is_disowned(event, disowned)]


def _read(path: Path | None) -> tuple[list[Event], set[str]]:
    """Return the events and the disowned texts, as far as the file can be read."""
    written: list[Event] = []
    disowned = set()
    with suppress(OSError, NotATranscript):
        for event in read_with_disowned(path) if path else ():
            if isinstance(event, Disowned):
                disowned.add(_comparable(event.text))
            else:
                written.append(event)
    return written, disowned


def _is_disowned(event: Event, disowned: set[str]) -> bool:
    if not isinstance(event, Message):
        return False
    start = _start(event.text)
    # The transcript may hold the prompt inside some wording of the host.
    return start in disowned or (len(start) >= _DISTINCT_LENGTH and any(start in text for text in disowned))


def _identity(event: Event) -> tuple[str, str]:
    if isinstance(event, Message):
        return "message", _start(event.text)
    return type(event).__name__, str(event[0])


def _start(text: str) -> str:
    return _comparable(text)[:_SAME_START]


def _comparable(text: str) -> str:
    return " ".join(redact(text[: 10 * _SAME_START]).split())

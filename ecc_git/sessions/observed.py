"""One session's events, from the hook's log and the host's transcript together."""

from collections import Counter
from collections.abc import Iterable

from ecc_git.core.lazy import JsonObject
from ecc_git.sessions.events import Disowned, Event, Message, SkillUse, ToolCall, ToolResult, shortened
from ecc_git.text.secrets import redact

_NO_ID = "line-"  # starts the id that a call gets here if its host gave the hook none
_SAME_START = 200
_DISTINCT_LENGTH = 30  # a shorter prompt can be part of a machine's text by chance


def from_log(entries: list[JsonObject], others: Iterable[JsonObject] = ()) -> list[Event]:
    """Turn a session's log entries into events.

    `others` are entries of other sessions, whose scheduled prompts may arrive in this session.
    """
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
            call = entry["id"] or f"{_NO_ID}{line}"
            if call not in started and (entry["id"] or event != "tool_start"):
                started.add(call)
                arguments = {key: value for key, value in entry.items() if key in ("command", "file_path")}
                events.append(ToolCall(call, entry["tool"], arguments, time, line))
            if event != "tool_start":
                output = shortened(entry["output"])
                events.append(ToolResult(call, event == "tool_result", output, time, line))
    return events


def with_transcript(logged: list[Event], transcript: Iterable[Event | Disowned]) -> list[Event]:
    """Return the transcript's events, which say more, with the logged events that it still lacks.

    A missing tool call goes before the next call that both have, and anything else at the end.
    """
    written, disowned = _split(transcript)
    unmatched = Counter(map(_identity, written))
    has_calls = any(isinstance(event, ToolCall) for event in written)
    lacking: list[Event] = []
    before: dict[tuple[str, str], list[Event]] = {}
    for event in logged:
        if has_calls and isinstance(event, ToolCall | ToolResult) and event.id.startswith(_NO_ID):
            continue  # the host gave the hook no id, so the call cannot be told from the transcript's own
        unmatched[_identity(event)] -= 1
        if unmatched[_identity(event)] < 0 and not _is_disowned(event, disowned):
            lacking.append(event)
        elif isinstance(event, ToolCall):
            before[_identity(event)] = [one for one in lacking if isinstance(one, ToolCall | ToolResult)]
            lacking = [one for one in lacking if not isinstance(one, ToolCall | ToolResult)]
    merged: list[Event] = []
    for event in written:
        merged += [*before.pop(_identity(event), ()), event] if isinstance(event, ToolCall) else [event]
    return merged + lacking


def checked_against(logged: list[Event], transcript: Iterable[Event | Disowned]) -> list[Event]:
    """Return the logged events alone, without the prompts that the transcript disowns."""
    written, disowned = _split(transcript)
    typed = {_identity(event) for event in written if isinstance(event, Message)}
    return [event for event in logged if _identity(event) in typed or not _is_disowned(event, disowned)]


def _split(transcript: Iterable[Event | Disowned]) -> tuple[list[Event], set[str]]:
    """Separate a transcript's events from the texts of the prompts that it disowns."""
    found = list(transcript)
    disowned = {_comparable(event.text) for event in found if isinstance(event, Disowned)}
    return [event for event in found if not isinstance(event, Disowned)], disowned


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

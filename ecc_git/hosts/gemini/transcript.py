"""The TranscriptFormat of Gemini CLI.

A header precedes the messages. A message is written again, under the same id, whenever it changes.
`$set` and `$patch` rows only keep the model's view of the history, so they say nothing about what was typed.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ecc_git.hosts.gemini import wording
from ecc_git.sessions import events, rows
from ecc_git.sessions.events import Disowned, Event, Message
from ecc_git.sessions.rows import Recent, Row, as_count, as_object, as_objects, as_text
from ecc_git.sessions.typed import typed_text, without_command

_FINISHED = ("success", "error", "cancelled")


def files(home: Path) -> Iterator[Path]:
    return home.glob("tmp/*/chats/session-*.jsonl")


def is_subagent(path: Path) -> bool:
    return _starts_subagent(rows.parse_object(next(rows.read_lines(path), "")))


def _starts_subagent(row: Row) -> bool:
    return recognises(row) and row.get("kind") == "subagent"


def recognises(row: Row) -> bool:
    return "sessionId" in row and "projectHash" in row


def header(head: Iterable[Row]) -> events.Header:
    return events.Header(as_text(next(filter(recognises, head), {}).get("sessionId")))


def taken_back(lines: rows.Numbered) -> list[range]:
    """Return the line ranges that `$rewindTo` rows have dropped, each from the message that it names."""
    first_lines: Recent[int] = Recent()
    spans = []
    for line, row in lines:
        if (name := as_text(row.get("id"))) and not first_lines.get(name):
            first_lines.add(name, line)
        elif start := first_lines.get(as_text(row.get("$rewindTo"))):
            spans.append(range(start, line))
    return spans


def read(lines: rows.Numbered, session: str, cwd: str | None) -> Iterator[Event | Disowned]:
    seen: Recent[None] = Recent()
    for line, row in lines:
        if _starts_subagent(row):
            return
        name = as_text(row.get("id"))
        here = Message("", rows.as_time(row.get("timestamp")), session, cwd, line, id=name)
        if row.get("type") == "user" and seen.add(("prompt", name or line), None):
            yield from _prompt(row, here)
        elif row.get("type") == "gemini":
            yield from _turn(row, here, seen)
        elif row.get("type") == "info" and row.get("content") == "Request cancelled.":
            yield events.Interrupt(here.time, line)


def _prompt(row: Row, here: Message) -> Iterator[Event | Disowned]:
    if any("functionResponse" in part for part in as_objects(row.get("content"))):
        return
    sent, shown = ("\n".join(wording.texts(row.get(key))) for key in ("content", "displayContent"))
    text = typed_text(wording.typed_part(shown or sent))
    if (arguments := without_command(text)) != text:
        yield events.SkillUse(text.split()[0][1:], here.time, here.line)
        if not (expanded := wording.typed_part(sent)).startswith("/"):
            yield Disowned(expanded, here.line)  # the hook was given the command's own text as the prompt
    if arguments:
        yield here._replace(text=arguments, scripted=wording.is_headless(shown or sent))


def _turn(row: Row, here: Message, seen: Recent[None]) -> Iterator[Event]:
    """Yield what is new in this version of one of the model's messages."""
    name = here.id or here.line
    text = "".join(wording.texts(row.get("content"))).strip()
    if text and seen.add(("reply", name), None):
        yield events.Reply(text, here.time, here.line)
    if (tokens := as_object(row.get("tokens"))) and seen.add(("usage", name), None):
        cached = as_count(tokens.get("cached"))
        yield events.Usage(
            input=max(0, as_count(tokens.get("input")) - cached),
            cache_read=cached,
            cache_write=0,
            output=as_count(tokens.get("output")) + as_count(tokens.get("thoughts")),
            window=None,
            model=as_text(row.get("model")),
            time=here.time,
        )
    for call in as_objects(row.get("toolCalls")):
        yield from _tool_events(call, here, seen)


def _tool_events(call: Row, here: Message, seen: Recent[None]) -> Iterator[Event]:
    call_id, time = as_text(call.get("id")), rows.as_time(call.get("timestamp")) or here.time
    tool, arguments = wording.tool_call(as_text(call.get("name")), call.get("args"), here.cwd or "")
    if seen.add(("call", call_id), None):
        yield events.ToolCall(call_id, tool, arguments, time, here.line)
        if tool == "Skill" and (skill := as_text(arguments.get("name"))):
            yield events.SkillUse(skill, time, here.line)
    if call.get("status") in _FINISHED and seen.add(("result", call_id), None):
        parts = (as_object(part.get("functionResponse")) for part in as_objects(call.get("result")))
        response = as_object(next(parts, {}).get("response"))
        ok, output = wording.outcome(tool, as_text(response.get("error") or response.get("output")))
        ok = ok and call["status"] == "success"
        yield events.ToolResult(call_id, ok, events.shortened(output), time, here.line)

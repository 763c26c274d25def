"""OpenCode's sessions as transcripts. The first row describes the session, and each other is a message."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ecc_git.hosts.opencode import database, export, payloads
from ecc_git.sessions import events
from ecc_git.sessions.answers import as_texts, typed_answer
from ecc_git.sessions.events import Event, Header, Message
from ecc_git.sessions.rows import Numbered, Row, as_count, as_object, as_objects, as_text, parse_object
from ecc_git.sessions.typed import typed_blocks, typed_text, without_command

_OUR_CONTEXT = "\n\n<ecc-git-context>\n"  # the plugin adds this to a tool's output
_REJECTION = "The user rejected permission to use this specific tool call"
_FEEDBACK = f"{_REJECTION} with the following feedback: "
_LATEST_MILLISECONDS = 253_370_764_800_000

revision = database.revision


def files(home: Path) -> Iterable[Path]:
    return ()


def sessions(file: Path | None = None) -> dict[Path, float]:
    file = file or Path(payloads.database_file())
    return database.sessions(file) if file.suffix == ".db" and file.is_file() else {}


def holds(path: Path) -> bool:
    return export.is_export(path) if path.is_file() else path.parent.is_file()


def modified(path: Path) -> float:
    return as_count(database.session(path)["time_updated"]) / 1000


def rows(path: Path) -> Iterator[Row]:
    if path.is_file():
        yield from export.rows(path)
    else:
        yield database.session(path)
        yield from database.messages(path)


def is_subagent(path: Path) -> bool:
    return False  # `sessions` lists none


def recognises(row: Row) -> bool:
    return False  # no file holds these rows


def header(head: Iterable[Row]) -> Header:
    session = next(iter(head), {})
    return Header(as_text(session.get("id")), as_text(session.get("directory")))


def taken_back(lines: Numbered) -> list[range]:
    """Return the messages that `/undo` has hidden. OpenCode deletes them at the next prompt."""
    numbered = iter(lines)
    _, session = next(numbered)
    if not (first := parse_object(as_text(session.get("revert"))).get("messageID")):
        return []
    ids = {row["id"]: line for line, row in numbered}
    return [range(ids[first], max(ids.values()) + 1)] if as_text(first) in ids else []


def read(lines: Numbered, session: str, cwd: str | None) -> Iterator[Event]:
    numbered = iter(lines)
    _, head = next(numbered)
    if head.get("parent_id"):
        return
    # `opencode run` opens its session with rules that forbid the tools which need a person.
    rules = as_objects(parse_object(f'{{"rules": {as_text(head.get("permission"))}}}').get("rules"))
    is_from_run = any((rule.get("permission"), rule.get("action")) == ("question", "deny") for rule in rules)
    for line, message in numbered:
        time = _seconds(as_object(message.get("time")).get("created"))
        # A fork of the session gives each message a new id, but keeps its time.
        blank = Message("", time, session, cwd, line, id=str(time or ""))
        if message.get("role") == "user":
            yield from _prompt(message["parts"], blank._replace(scripted=is_from_run))
        elif message.get("role") == "assistant":
            yield from _answer(message, blank)


def _prompt(parts: list[Row], blank: Message) -> Iterator[Event]:
    text = typed_blocks(payloads.typed_parts(parts, blank.scripted))
    is_command = text.startswith("/") and any(map(payloads.typed_command, parts))
    if typed := without_command(text) if is_command else text:
        yield blank._replace(text=typed)
    if is_command:
        yield events.SkillUse(text.split()[0][1:], blank.time, blank.line)


def _answer(message: Row, blank: Message) -> Iterator[Event]:
    for part in message["parts"]:
        if part.get("type") == "tool":
            yield from _tool(part, blank)
        elif part.get("type") == "text" and not (part.get("synthetic") or message.get("summary")):
            text = as_text(part.get("text")).strip()
            yield from [events.Reply(text, blank.time, blank.line)] if text else ()
    tokens = as_object(message.get("tokens"))
    cache = as_object(tokens.get("cache"))
    sent, cache_read, cache_write = map(
        as_count, (tokens.get("input"), cache.get("read"), cache.get("write"))
    )
    if sent or cache_read or cache_write:
        output = as_count(tokens.get("output")) + as_count(tokens.get("reasoning"))
        model = as_text(message.get("modelID"))
        yield events.Usage(sent, cache_read, cache_write, output, None, model, blank.time)
    if as_object(message.get("error")).get("name") == "MessageAbortedError":
        yield events.Interrupt(blank.time, blank.line)


def _tool(part: Row, blank: Message) -> Iterator[Event]:
    state, call, line = as_object(part.get("state")), as_text(part.get("callID")), blank.line
    if state.get("status") == "pending":  # the model is still writing the arguments
        return
    times = as_object(state.get("time"))
    start, end = (_seconds(times.get(key)) or blank.time for key in ("start", "end"))
    name = as_text(part.get("tool"))
    tool, arguments = payloads.tool_call(name, as_object(state.get("input")), blank.cwd or "")
    yield events.ToolCall(call, tool, arguments, start, line)
    if tool == "Skill" and (skill := as_text(arguments["skill"])):
        yield events.SkillUse(skill, start, line)
    if state.get("status") not in ("completed", "error"):
        return
    is_ok, output = payloads.tool_result(state)
    yield events.ToolResult(call, is_ok, events.shortened(output.partition(_OUR_CONTEXT)[0]), end, line)
    error, blank = as_text(state.get("error")).removeprefix("Error: "), blank._replace(time=end)
    if error.startswith(_FEEDBACK) and (text := typed_text(error.removeprefix(_FEEDBACK))):
        yield blank._replace(text=text, after_rejection=True)
    answers = as_object(state.get("metadata")).get("answers")
    if name == "question" and isinstance(answers, list):
        for question, answer in zip(as_objects(arguments.get("questions")), answers, strict=False):
            yield from typed_answer(question, as_texts(answer), blank)


def _seconds(milliseconds: object) -> float | None:
    count = as_count(milliseconds)
    return count / 1000 if 0 < count < _LATEST_MILLISECONDS else None

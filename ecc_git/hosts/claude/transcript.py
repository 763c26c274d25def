"""The TranscriptFormat of Claude Code."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ecc_git.hosts.claude import dialogs
from ecc_git.hosts.claude.rewinds import taken_back as taken_back
from ecc_git.sessions.events import (
    OUTPUT_LIMIT,
    Disowned,
    Event,
    Header,
    Interrupt,
    Message,
    Reply,
    SkillUse,
    ToolCall,
    ToolResult,
    Usage,
)
from ecc_git.sessions.rows import (
    Recent,
    Row,
    as_count,
    as_object,
    as_objects,
    as_text,
    as_time,
    element_text,
    texts_of,
)
from ecc_git.sessions.typed import feedback_on_plan, typed_blocks, typed_text, without_command

_MACHINE_FLAGS = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "planContent")
# The built-in commands that expand to a prompt, and so are written like custom ones.
_BUILT_IN_PROMPTS = ("init", "review", "security-review", "pr-comments", "statusline", "insights")


def recognises(row: Row) -> bool:
    kind = row.get("type")
    if kind in ("user", "assistant") and "content" in as_object(row.get("message")):
        return True
    return isinstance(kind, str) and any(key in row for key in ("sessionId", "leafUuid", "snapshot"))


def header(head: Iterable[Row]) -> Header:
    session = ""
    for row in head:
        session = session or as_text(row.get("sessionId"))
        if cwd := as_text(row.get("cwd")):
            return Header(session, cwd, branch=as_text(row.get("gitBranch")))
    return Header(session)


def files(home: Path) -> Iterator[Path]:
    # Subagents have a folder of their own now; earlier versions put them beside the sessions.
    return (path for path in home.glob("projects/*/*.jsonl") if not path.name.startswith("agent-"))


def is_subagent(path: Path) -> bool:
    return False  # `files` leaves them out


def read(rows: Iterable[tuple[int, Row]], session: str, cwd: str | None) -> Iterator[Event | Disowned]:
    seen: Recent[None] = Recent()
    questions: Recent[Row] = Recent()  # by call id: the input of AskUserQuestion, and {} for another tool
    meter = _UsageMeter()
    for line, row in rows:
        uuid = as_text(row.get("uuid"))
        if row.get("isSidechain") or (uuid and not seen.add((uuid, as_text(row.get("timestamp"))), None)):
            continue
        cwd = as_text(row.get("cwd")) or cwd
        blank = Message(
            "", as_time(row.get("timestamp")), as_text(row.get("sessionId")) or session, cwd, line, id=uuid
        )
        match row.get("type"):
            case "assistant":
                yield from meter.observe(as_object(row.get("message")), blank.time)
                for event in _assistant_events(row, blank.time, line):
                    if isinstance(event, ToolCall):
                        questions.add(event.id, event.input if event.tool == "AskUserQuestion" else {})
                    yield event
            case "user":
                events = list(_user_events(row, questions, blank))
                if any(map(_starts_turn, events)):
                    yield from meter.flush()
                yield from events
            case "attachment":
                yield from _mid_turn_events(row, blank)
    yield from meter.flush()


def _starts_turn(event: Event | Disowned) -> bool:
    return isinstance(event, Message) and not event.after_rejection and not event.is_answer


class _UsageMeter:
    """Gives one Usage for each API message, which spans several rows. Only its last row is final."""

    def __init__(self) -> None:
        self._seen: Recent[None] = Recent()
        self._id = ""
        self._pending: Usage | None = None

    def observe(self, message: Row, time: float | None) -> Iterator[Usage]:
        usage, model = as_object(message.get("usage")), as_text(message.get("model"))
        if not usage or model == "<synthetic>":
            return
        message_id = as_text(message.get("id"))
        if not message_id or self._seen.add(message_id, None):
            yield from self.flush()
        elif message_id != self._id or self._pending is None:
            return
        self._id = message_id
        self._pending = Usage(
            input=as_count(usage.get("input_tokens")),
            cache_read=as_count(usage.get("cache_read_input_tokens")),
            cache_write=as_count(usage.get("cache_creation_input_tokens")),
            output=as_count(usage.get("output_tokens")),
            window=None,
            model=model,
            time=time,
        )

    def flush(self) -> Iterator[Usage]:
        if self._pending:
            yield self._pending
        self._pending = None


def _assistant_events(row: Row, time: float | None, line: int) -> Iterator[Event]:
    message = as_object(row.get("message"))
    if row.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
        return
    if text := "\n".join(texts_of(message.get("content"))).strip():
        yield Reply(text, time, line)
    for block in as_objects(message.get("content")):
        if block.get("type") == "tool_use":
            tool, arguments = as_text(block.get("name")), as_object(block.get("input"))
            yield ToolCall(as_text(block.get("id")), tool, arguments, time, line)
            if tool in ("Skill", "SlashCommand") and (name := _skill_name(arguments)):
                yield SkillUse(name, time, line)


def _skill_name(arguments: Row) -> str:
    invocation = as_text(arguments.get("skill")) or as_text(arguments.get("command"))
    return invocation.strip().removeprefix("/").partition(" ")[0]


def _user_events(row: Row, questions: Recent[Row], blank: Message) -> Iterator[Event | Disowned]:
    content = as_object(row.get("message")).get("content")
    results = [block for block in as_objects(content) if block.get("type") == "tool_result"]
    for block in results:
        output = "\n".join(texts_of(block.get("content")))[:OUTPUT_LIMIT]
        call_id = as_text(block.get("tool_use_id"))
        yield ToolResult(call_id, not block.get("is_error"), output, blank.time, blank.line)
    texts = texts_of(content)
    if any(text.startswith("[Request interrupted by user") for text in texts):
        yield Interrupt(blank.time, blank.line)
    if not results:
        yield from _prompt_events(row, texts, blank)
        return
    blank = blank._replace(scripted=_is_scripted(row))
    call = questions.get(as_text(results[0].get("tool_use_id")))
    yield from dialogs.read_rejection(row, results, call or {}, blank)
    # Another tool can return fields of the same names.
    if call != {} and not results[0].get("is_error"):
        yield from dialogs.read_answers(call or {}, as_object(row.get("toolUseResult")), blank)


def _mid_turn_events(row: Row, blank: Message) -> Iterator[Event | Disowned]:
    attachment = as_object(row.get("attachment"))
    if attachment.get("type") == "queued_command":
        yield from _prompt_events(row | attachment, texts_of(attachment.get("prompt")), blank)


def _prompt_events(row: Row, texts: list[str], blank: Message) -> Iterator[Event | Disowned]:
    origin = as_object(row.get("origin")).get("kind")
    command = next((text for text in map(str.strip, texts) if _is_command(text)), None)
    if _is_machine_text(row):
        whole = element_text(command, "command-args") if command else typed_blocks(texts)
        yield Disowned(without_command(whole), blank.line)
        plan = as_text(row.get("planContent")).strip()
        if plan and (text := typed_text(feedback_on_plan("\n".join(texts).partition(plan)[2]))):
            yield blank._replace(text=text)
        return
    if command is not None:
        name = element_text(command, "command-name").removeprefix("/")
        is_custom = origin == "human" or command.startswith("<command-message>")
        if not name or not is_custom or name in _BUILT_IN_PROMPTS:
            return
        yield SkillUse(name, blank.time, blank.line)
        texts = [element_text(command, "command-args")]
    if text := typed_blocks(texts):
        yield blank._replace(text=text, scripted=_is_scripted(row))


def _is_machine_text(row: Row) -> bool:
    return (
        as_object(row.get("origin")).get("kind") not in (None, "human")  # older versions record no origin
        or row.get("promptSource") == "system"
        or row.get("commandMode", "prompt") != "prompt"
        or any(row.get(flag) for flag in _MACHINE_FLAGS)
    )


def _is_scripted(row: Row) -> bool:
    is_headless = row.get("promptSource") == "sdk" or as_text(row.get("entrypoint")).startswith("sdk")
    return is_headless and as_object(row.get("origin")).get("kind") is None


def _is_command(text: str) -> bool:
    return text.startswith(("<command-name>", "<command-message>"))

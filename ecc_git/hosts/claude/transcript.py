"""The TranscriptFormat of Claude Code: its prompts, tool calls, dialogs and rewound turns."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ecc_git.sessions import events, rows
from ecc_git.sessions.answers import as_texts, typed_answer
from ecc_git.sessions.events import Disowned, Event, Message
from ecc_git.sessions.rows import Recent, Row, as_object, as_objects, as_text, texts_of
from ecc_git.sessions.typed import feedback_on_plan, typed_blocks, typed_text, without_command

_MACHINE_FLAGS = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "planContent")
_COMMAND_TAGS = ("<command-name>", "<command-message>")
# The built-in commands that expand to a prompt, and so are written like custom ones.
_BUILT_IN_PROMPTS = ("init", "review", "security-review", "pr-comments", "statusline", "insights")
_START = "start"  # what the first prompt of a conversation follows
_INTERRUPTED = "[Request interrupted by user"

_REJECTION = re.compile(
    r"The user doesn't want to proceed with this tool use\.[^\n]{0,200}?"
    r"(?:reason for the rejection|the user said):"
)
_NOTE_AFTER_FEEDBACK = "\n\nNote: The user's next message"
_LISTED_FIELD = re.compile(r"\n {2}(Answer|User notes): ")
_FEEDBACK_FIELD_SINCE = (2, 1, 358)
# For some buttons and settings the host writes the reason itself, in the place of the person's.
_STOCK_REASON = re.compile(
    r"""
      (?:The\ user|User)\ (?:
          wants\ to\ (?:clarify|stay\ in\ plan|keep\ planning|continue\ planning)
        | has\ indicated\ they | chose\ to\ (?:stay|keep|continue)\ (?:in\ )?plan
        | (?:doesn't|does\ not)\ want\ to\ (?:proceed\ with|take)\ this
        | (?:has\ )?(?:denied|declined|rejected|dismissed|cancell?ed|skipped|did\ not\ answer)
          (?:\.?$ | \ (?:th(?:e|is)\ )?(?:permission|tool|plan|request|question|action|edit|to\ answer)) )
    | Permission\ (?:for\ this\ (?:tool\ use|action)|to\ use\ .{1,2000}?)\ (?:was|has\ been)\ denied
    | The\ agent\ proposed\ a\ plan | The\ tool\ use\ was\ rejected | Claude\ requested\ permissions
    | Plan\ (?:mode\ is\ (?:still\ )?active|being\ refined) | Tool\ permission\ request\ (?:failed|aborted)
    | (?:Denied|Rejected)\ by\ (?:the\ )?user | No\ (?:reason|feedback)\ (?:was\ )?(?:provided|given)
    """,
    re.VERBOSE | re.DOTALL,
)


def recognises(row: Row) -> bool:
    kind = row.get("type")
    if kind in ("user", "assistant") and "content" in as_object(row.get("message")):
        return True
    return isinstance(kind, str) and any(key in row for key in ("sessionId", "leafUuid", "snapshot"))


def header(head: Iterable[Row]) -> events.Header:
    session = ""
    for row in head:
        session = session or as_text(row.get("sessionId"))
        if cwd := as_text(row.get("cwd")):
            return events.Header(session, cwd, branch=as_text(row.get("gitBranch")))
    return events.Header(session)


def files(home: Path) -> Iterator[Path]:
    # Subagents have a folder of their own now; earlier versions put them beside the sessions.
    return (path for path in home.glob("projects/*/*.jsonl") if not path.name.startswith("agent-"))


def is_subagent(path: Path) -> bool:
    return False  # `files` leaves them out


def read(lines: rows.Numbered, session: str, cwd: str | None) -> Iterator[Event | Disowned]:
    seen: Recent[None] = Recent()
    questions: Recent[Row] = Recent()  # by call id: the input of AskUserQuestion, and {} for another tool
    meter = _UsageMeter()
    for line, row in lines:
        uuid = as_text(row.get("uuid"))
        if row.get("isSidechain") or (uuid and not seen.add((uuid, as_text(row.get("timestamp"))), None)):
            continue
        cwd = as_text(row.get("cwd")) or cwd
        time = rows.as_time(row.get("timestamp"))
        blank = Message("", time, as_text(row.get("sessionId")) or session, cwd, line, id=uuid)
        match row.get("type"):
            case "assistant":
                yield from meter.observe(as_object(row.get("message")), time)
                for event in _assistant_events(row, time, line):
                    if isinstance(event, events.ToolCall):
                        questions.add(event.id, event.input if event.tool == "AskUserQuestion" else {})
                    yield event
            case "user":
                found = list(_user_events(row, questions, blank))
                if any(map(_starts_turn, found)):
                    yield from meter.flush()
                yield from found
            case "attachment" if (queued := as_object(row.get("attachment"))).get("type") == "queued_command":
                yield from _prompt_events(row | queued, texts_of(queued.get("prompt")), blank)
    yield from meter.flush()


def _starts_turn(event: Event | Disowned) -> bool:
    return isinstance(event, Message) and not event.after_rejection and not event.is_answer


class _UsageMeter:
    """Gives one Usage for each API message, which spans several rows. Only its last row is final."""

    def __init__(self) -> None:
        self._seen: Recent[None] = Recent()
        self._id = ""
        self._pending: events.Usage | None = None

    def observe(self, message: Row, time: float | None) -> Iterator[events.Usage]:
        usage, model = as_object(message.get("usage")), as_text(message.get("model"))
        if not usage or model == "<synthetic>":
            return
        message_id = as_text(message.get("id"))
        if not message_id or self._seen.add(message_id, None):
            yield from self.flush()
        elif message_id != self._id or self._pending is None:
            return
        self._id = message_id
        self._pending = events.Usage(
            input=rows.as_count(usage.get("input_tokens")),
            cache_read=rows.as_count(usage.get("cache_read_input_tokens")),
            cache_write=rows.as_count(usage.get("cache_creation_input_tokens")),
            output=rows.as_count(usage.get("output_tokens")),
            window=None,
            model=model,
            time=time,
        )

    def flush(self) -> Iterator[events.Usage]:
        if self._pending:
            yield self._pending
        self._pending = None


def _assistant_events(row: Row, time: float | None, line: int) -> Iterator[Event]:
    message = as_object(row.get("message"))
    if row.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
        return
    if text := "\n".join(texts_of(message.get("content"))).strip():
        yield events.Reply(text, time, line)
    for block in as_objects(message.get("content")):
        if block.get("type") == "tool_use":
            tool, arguments = as_text(block.get("name")), as_object(block.get("input"))
            yield events.ToolCall(as_text(block.get("id")), tool, arguments, time, line)
            if tool in ("Skill", "SlashCommand"):
                invocation = as_text(arguments.get("skill")) or as_text(arguments.get("command"))
                if name := invocation.strip().removeprefix("/").partition(" ")[0]:
                    yield events.SkillUse(name, time, line)


def _user_events(row: Row, questions: Recent[Row], blank: Message) -> Iterator[Event | Disowned]:
    content = as_object(row.get("message")).get("content")
    results = [block for block in as_objects(content) if block.get("type") == "tool_result"]
    for block in results:
        output = events.shortened("\n".join(texts_of(block.get("content"))))
        call_id = as_text(block.get("tool_use_id"))
        yield events.ToolResult(call_id, not block.get("is_error"), output, blank.time, blank.line)
    texts = texts_of(content)
    if any(text.startswith(_INTERRUPTED) for text in texts):
        yield events.Interrupt(blank.time, blank.line)
    if not results:
        yield from _prompt_events(row, texts, blank)
        return
    blank = blank._replace(scripted=_is_scripted(row))
    call = questions.get(as_text(results[0].get("tool_use_id")))
    yield from _rejection_events(row, results, call or {}, blank)
    # Another tool can return fields of the same names.
    if call != {} and not results[0].get("is_error"):
        yield from _answer_events(call or {}, as_object(row.get("toolUseResult")), blank)


def _prompt_events(row: Row, texts: list[str], blank: Message) -> Iterator[Event | Disowned]:
    origin = as_object(row.get("origin")).get("kind")
    command = next((text for text in map(str.strip, texts) if text.startswith(_COMMAND_TAGS)), None)
    if _is_machine_text(row):
        whole = rows.element_text(command, "command-args") if command else typed_blocks(texts)
        yield Disowned(without_command(whole), blank.line)
        plan = as_text(row.get("planContent")).strip()
        if plan and (text := typed_text(feedback_on_plan("\n".join(texts).partition(plan)[2]))):
            yield blank._replace(text=text)
        return
    if command is not None:
        name = rows.element_text(command, "command-name").removeprefix("/")
        is_custom = origin == "human" or command.startswith("<command-message>")
        if not name or not is_custom or name in _BUILT_IN_PROMPTS:
            return
        yield events.SkillUse(name, blank.time, blank.line)
        texts = [rows.element_text(command, "command-args")]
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


def _rejection_events(row: Row, results: list[Row], call: Row, blank: Message) -> Iterator[Event]:
    """Read the reason for a rejection. `call` is the rejected call's input, if that call asked questions."""
    reason = _rejection_reason(row, results).partition(_NOTE_AFTER_FEEDBACK)[0].strip()
    if _STOCK_REASON.match(reason):
        yield from _listed_answers(call, reason, blank)
    elif text := typed_text(reason):
        yield blank._replace(text=text, after_rejection=True)


def _rejection_reason(row: Row, results: list[Row]) -> str:
    if row.get("toolDenialKind") not in (None, "user-rejected"):
        return ""  # a rule, a hook or a classifier denied the call
    # Where the host has a field for it, only that counts: a tool can print a rejection's wording.
    version = tuple(map(int, re.findall(r"[0-9]{1,9}", as_text(row.get("version")))))
    if "userFeedback" in row or "toolDenialKind" in row or version >= _FEEDBACK_FIELD_SINCE:
        return as_text(row.get("userFeedback"))
    for block in results:
        output = "\n".join(texts_of(block.get("content")))
        if block.get("is_error") and (wording := _REJECTION.match(output)):
            return output[wording.end() :]
    return ""


def _answer_events(call: Row, result: Row, blank: Message) -> Iterator[Event]:
    """Read the answers and notes in the result of an AskUserQuestion call."""
    for question in as_objects(result.get("questions")) or as_objects(call.get("questions")):
        asked = as_text(question.get("question"))
        # The call's input has the same fields, so the agent can fill them in itself.
        prefilled = _answer_and_note(call, asked)
        typed = [text for text in _answer_and_note(result, asked) if text not in prefilled]
        yield from typed_answer(question, typed, blank)


def _listed_answers(call: Row, listing: str, blank: Message) -> Iterator[Event]:
    """Read the answers that Claude Code lists in its own wording when a person leaves the dialog early."""
    for question in as_objects(call.get("questions")):
        rest = listing.partition(f'\n- "{as_text(question.get("question"))}"')[2]
        fields = _LISTED_FIELD.split(rest.partition('\n- "')[0])
        yield from typed_answer(question, fields[2::2], blank)


def _answer_and_note(fields: Row, asked: str) -> list[str]:
    annotation = as_object(as_object(fields.get("annotations")).get(asked))
    return [*as_texts(as_object(fields.get("answers")).get(asked)), as_text(annotation.get("notes"))]


class _Link(NamedTuple):
    line: int
    message: str  # the id of this row, or for a bookkeeping row, of the last message before it


def taken_back(lines: rows.Numbered) -> list[range]:
    """Return the line ranges of the turns that were rewound.

    A rewind shows as a second prompt that follows the same message as an earlier prompt. Parallel tool calls
    also branch the chain of `parentUuid`, but never into two prompts.
    """
    spans: list[range] = []
    links: Recent[_Link] = Recent()
    standing: dict[tuple[str, str], int] = {}  # each prompt's line, by its session and what it follows
    is_chained = False
    for line, row in lines:
        uuid, parent_id = as_text(row.get("uuid")), as_text(row.get("parentUuid"))
        if not uuid or "parentUuid" not in row or row.get("isSidechain") or links.get(uuid):
            continue
        parent = links.get(parent_id) or _Link(0, parent_id or _START)
        is_chained = is_chained or parent.line > 0
        is_compaction = row.get("subtype") == "compact_boundary" or row.get("isCompactSummary")
        is_message = row.get("type") in ("user", "assistant") and not row.get("isMeta")
        links.add(uuid, _Link(line, uuid if is_message or is_compaction else parent.message))
        if is_compaction:
            standing.clear()  # compaction links the rows that it keeps anew
        elif is_message and _is_prompt(row):
            # A branch that goes on was not abandoned: the session is open in two terminals.
            spans = [span for span in spans if parent.line not in span]
            place = as_text(row.get("sessionId")), parent.message
            # A lost chain also starts anew, so there only the replacement of a lone first prompt counts.
            is_lone = is_chained and len(standing) == 1
            if place in standing and (parent.line > 0 or (is_lone and any(map(typed_text, _texts(row))))):
                spans.append(range(standing[place], line))
                standing = {key: start for key, start in standing.items() if start not in spans[-1]}
            standing[place] = line
    return spans


def _is_prompt(row: Row) -> bool:
    blocks = as_objects(as_object(row.get("message")).get("content"))
    return (
        row.get("type") == "user"
        and as_object(row.get("origin")).get("kind") in (None, "human")
        and not any(block.get("type") == "tool_result" for block in blocks)
        and not any(text.startswith(_INTERRUPTED) for text in _texts(row))
    )


def _texts(row: Row) -> list[str]:
    return texts_of(as_object(row.get("message")).get("content"))

"""The TranscriptFormat of Codex, which calls a transcript a rollout.

Early rollouts are a header and bare response items. Later ones wrap each item in a `payload`, and
add events that tell a person's prompt from the other text that is sent in the user's role.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ecc_git.hosts.codex.tools import ToolReader
from ecc_git.sessions import events, rows
from ecc_git.sessions.answers import as_texts, typed_answer
from ecc_git.sessions.events import Event, Message, Reply, ToolCall, ToolResult
from ecc_git.sessions.rows import Recent, Row, as_object, as_objects, as_text, parse_object, texts_of
from ecc_git.sessions.typed import typed_blocks

_WRAPPERS = ("session_meta", "response_item", "event_msg", "turn_context")
# Further into a prompt, `$name` is more often a variable; there the injected body tells.
_LEADING_SKILL = re.compile(r"\$([a-z][a-z0-9:-]*)(?:\s|$)")
_OVERTAKEN = 200  # how many later events a slow call can be put in front of
_EARLY_CWD = re.compile(r"^\s*Current working directory: (.+)", re.MULTILINE)


def recognises(row: Row) -> bool:
    is_wrapped = row.get("type") in _WRAPPERS and isinstance(row.get("payload"), dict)
    return is_wrapped or _is_early_header(row) or row.get("record_type") == "state"


def header(head: Iterable[Row]) -> events.Header:
    meta: Row = {}
    cwd = ""
    for kind, payload in map(_unwrap, head):
        if kind == "session_meta":
            meta = meta or payload
        if cwd := _cwd_in(kind, payload):
            break
    session, git = as_text(meta.get("id")), as_object(meta.get("git"))
    return events.Header(session, cwd, as_text(git.get("repository_url")), as_text(git.get("branch")))


def files(home: Path) -> Iterator[Path]:
    for folder in ("sessions", "archived_sessions"):
        yield from home.glob(f"{folder}/**/*.jsonl")
        # Both files exist while Codex compresses a session or resumes it.
        compressed = home.glob(f"{folder}/**/*.jsonl{rows.COMPRESSED}")
        yield from (path for path in compressed if not path.with_suffix("").exists())


def is_subagent(path: Path) -> bool:
    return _starts_subagent(parse_object(next(rows.read_lines(path), "")))


def _starts_subagent(row: Row) -> bool:
    """Tell whether the row is the header of a session that another agent opened."""
    kind, meta = _unwrap(row)
    source = meta.get("source")
    is_spawned = "subagent" in as_object(source) or "subagent" in (source, meta.get("thread_source"))
    return kind == "session_meta" and is_spawned


def read(lines: rows.Numbered, session: str, cwd: str | None) -> Iterator[Event]:
    reader = _Reader(session, cwd)
    held: list[Event] = []
    for line, row in lines:
        if _starts_subagent(row):
            break
        is_written_late = row.get("type") == "event_msg"
        for event in reader.read(line, row):
            held.insert(_place_by_start(event, held) if is_written_late else len(held), event)
        if len(held) > 2 * _OVERTAKEN:
            yield from held[:-_OVERTAKEN]
            del held[:-_OVERTAKEN]
    yield from held


def _place_by_start(event: Event, held: list[Event]) -> int:
    """Return the event's place. A script's call is written when it ends, perhaps after later calls."""
    place = len(held)
    if isinstance(event, ToolCall) and event.time:
        for position in reversed(range(len(held))):
            other = held[position]
            if isinstance(other, ToolCall):
                if not other.time or other.time <= event.time:
                    break
                place = position
    return place


def taken_back(lines: rows.Numbered) -> list[range]:
    """Return the line ranges of the turns that `thread_rolled_back` events have dropped."""
    spans = []
    turn_starts: list[int] = []
    prompt_kind = ""
    in_task = task_has_prompt = False
    for line, row in lines:
        event = as_object(row.get("payload")) if row.get("type") == "event_msg" else {}
        kind = as_text(as_object(event.get("item")).get("type")) or as_text(event.get("type"))
        if kind in ("user_message", "UserMessage") and event.get("kind") in (None, "plain"):
            # A prompt may be written in both kinds of event, and one typed mid-turn starts no turn.
            prompt_kind = prompt_kind or kind
            if not task_has_prompt if in_task else kind == prompt_kind:
                turn_starts.append(line)
            task_has_prompt = True
        elif kind in ("task_started", "task_complete", "turn_aborted", "thread_rolled_back"):
            in_task, task_has_prompt = kind == "task_started", False
        if kind == "thread_rolled_back" and turn_starts and (count := rows.as_count(event.get("num_turns"))):
            spans.append(range(turn_starts[-count:][0], line))
            del turn_starts[-count:]
    return spans


def _is_early_header(row: Row) -> bool:
    known = {"id", "timestamp", "instructions", "git", "cwd", "originator", "cli_version", "model"}
    return isinstance(row.get("id"), str) and "timestamp" in row and row.keys() <= known


def _unwrap(row: Row) -> tuple[str, Row]:
    if "payload" in row:
        return as_text(row.get("type")), as_object(row["payload"])
    return "session_meta" if _is_early_header(row) else "response_item", row


def _cwd_in(kind: str, payload: Row) -> str:
    if kind in ("session_meta", "turn_context"):
        return as_text(payload.get("cwd"))
    for text in texts_of(payload.get("content")) if payload.get("role") == "user" else ():
        if text.startswith("<environment_context>"):
            early = _EARLY_CWD.search(text[:4096])
            return rows.element_text(text, "cwd") or (early[1].strip() if early else "")
    return ""


def _typed_answers(call: Row, output: Row, blank: Message) -> Iterator[Reply | Message]:
    """Read the output of a request_user_input call."""
    for question in as_objects(call.get("questions")):
        if not (question.get("isSecret") or question.get("is_secret")):
            answer = as_object(as_object(output.get("answers")).get(as_text(question.get("id"))))
            texts = [text.removeprefix("user_note: ") for text in as_texts(answer.get("answers"))]
            yield from typed_answer(question, texts, blank)


class _Echoes:
    """Tells a text that was really said twice from one that Codex wrote in two kinds of row."""

    def __init__(self) -> None:
        self._text = ""
        self._kinds: set[str] = set()

    def is_new(self, text: str, kind: str) -> bool:
        if text == self._text and kind not in self._kinds:
            self._kinds.add(kind)
            return False
        self._text, self._kinds = text, {kind}
        return True


class _Reader:
    def __init__(self, session: str, cwd: str | None) -> None:
        # The place and time of the current row, in the form of a message without text.
        self._here = Message("", None, session, cwd, 0)
        self._model = ""
        self._token_totals: object = None
        self._tools = ToolReader()
        self._questions: Recent[Row] = Recent()  # the input of each request_user_input call, by its id
        self._prompts, self._replies = _Echoes(), _Echoes()
        self._skills_this_turn: set[str] = set()
        self._has_prompt_events = False
        self._unconfirmed: Message | None = None

    def read(self, line: int, row: Row) -> Iterator[Event]:
        kind, payload = _unwrap(row)
        # In an early rollout only the header has a time.
        time = rows.as_time(row.get("timestamp")) or self._here.time
        self._here = self._here._replace(line=line, time=time, cwd=_cwd_in(kind, payload) or self._here.cwd)
        match kind:
            case "session_meta":
                is_exec = payload.get("source") == "exec" or payload.get("originator") == "codex_exec"
                self._here = self._here._replace(scripted=self._here.scripted or is_exec)
            case "turn_context":
                self._model = as_text(payload.get("model")) or self._model
            case "event_msg":
                yield from self._event(payload)
            case "response_item" if payload.get("role") == "user":
                yield from self._user_item(texts_of(payload.get("content")))
                if "payload" not in row:
                    yield from self._confirm()
            case "response_item" if payload.get("role") in (None, "assistant"):
                yield from self._confirm()
                if payload.get("type") == "message":
                    yield from self._reply(texts_of(payload.get("content")), kind)
                yield from self._tool_item(payload)

    def _tool_item(self, item: Row) -> Iterator[Event]:
        for event in self._tools.read(item, self._here.time, self._here.line):
            yield event
            if isinstance(event, ToolCall) and event.tool == "request_user_input":
                self._questions.add(event.id, event.input)
            elif isinstance(event, ToolResult) and (call := self._questions.get(event.id)):
                # The event's own output is cut short.
                output = as_object(item.get("output")).get("content", item.get("output"))
                yield from _typed_answers(call, parse_object("".join(texts_of(output))), self._here)

    def _event(self, event: Row) -> Iterator[Event]:
        item = as_object(event.get("item"))
        match event.get("type"), item.get("type"):
            case "user_message", _ if event.get("kind") in (None, "plain"):
                yield from self._prompt([as_text(event.get("message"))], "event")
            case "agent_message", _:
                yield from self._reply([as_text(event.get("message"))], "event")
            case "item_completed", "UserMessage":
                yield from self._prompt(texts_of(item.get("content")), "item")
                for block in as_objects(item.get("content")):
                    if block.get("type") == "skill":
                        yield from self._skill(as_text(block.get("name")))
            case "item_completed", "AgentMessage":
                yield from self._reply(texts_of(item.get("content")), "item")
            case "item_completed", _:
                started = rows.as_count(event.get("started_at_ms")) / 1000 or None
                yield from self._tools.read(item, self._here.time, self._here.line, started)
            case "token_count", _:
                yield from self._usage(as_object(event.get("info")))
            case "turn_aborted", _ if event.get("reason", "interrupted") == "interrupted":
                yield events.Interrupt(self._here.time, self._here.line)
            case "task_started", _:
                self._prompts, self._replies = _Echoes(), _Echoes()

    def _prompt(self, texts: list[str], kind: str) -> Iterator[Event]:
        self._has_prompt_events, self._unconfirmed = True, None
        text = typed_blocks(texts)
        if text and self._prompts.is_new(text, kind):
            yield from self._say(self._here._replace(text=text))

    def _user_item(self, texts: list[str]) -> Iterator[Event]:
        for text in texts:
            if text.startswith("<skill>"):
                yield from self._confirm()
                yield from self._skill(rows.element_text(text, "name"))
        if not self._has_prompt_events and (text := typed_blocks(texts)):
            self._unconfirmed = self._here._replace(text=text)

    def _confirm(self) -> Iterator[Event]:
        """Yield the held user text as a prompt. Without prompt events, only a reply shows that it was one."""
        if self._unconfirmed:
            yield from self._say(self._unconfirmed)
        self._unconfirmed = None

    def _say(self, message: Message) -> Iterator[Event]:
        yield message
        self._skills_this_turn.clear()
        if mention := _LEADING_SKILL.match(message.text):
            yield from self._skill(mention[1])

    def _skill(self, name: str) -> Iterator[Event]:
        if name and name not in self._skills_this_turn:
            self._skills_this_turn.add(name)
            yield events.SkillUse(name, self._here.time, self._here.line)

    def _reply(self, texts: list[str], kind: str) -> Iterator[Event]:
        text = "\n".join(texts).strip()
        if text and self._replies.is_new(text, kind):
            yield from self._confirm()
            yield Reply(text, self._here.time, self._here.line)

    def _usage(self, info: Row) -> Iterator[Event]:
        last, totals = as_object(info.get("last_token_usage")), info.get("total_token_usage")
        # The count is repeated, unchanged, whenever the rate limits are.
        if not last or (totals and totals == self._token_totals):
            return
        self._token_totals = totals
        cache_read = rows.as_count(last.get("cached_input_tokens"))
        cache_write = rows.as_count(last.get("cache_write_input_tokens"))
        yield events.Usage(
            input=max(0, rows.as_count(last.get("input_tokens")) - cache_read - cache_write),
            cache_read=cache_read,
            cache_write=cache_write,
            output=rows.as_count(last.get("output_tokens")),
            window=rows.as_count(info.get("model_context_window")) or None,
            model=self._model,
            time=self._here.time,
        )

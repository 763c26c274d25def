"""Reading Cursor's transcripts. Their rows hold no session id, working folder or tool results."""

import os
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

from ecc_git.core.files import read_state
from ecc_git.hosts.cursor.hooks import own_words, tool_call
from ecc_git.hosts.cursor.model import OPENING
from ecc_git.sessions import rows
from ecc_git.sessions.events import Event, Header, Interrupt, Message, Reply, SkillUse, ToolCall
from ecc_git.sessions.rows import Row, as_object, as_objects, as_text, texts_of
from ecc_git.sessions.typed import typed_text, without_command

_FOLDER = "agent-transcripts"
_OWN_CALL = re.compile(r"-ecc-git-model-.*-work$")  # the workspace of one of our model calls
_QUERY = re.compile(r"(?:^|(?<=</timestamp>))[ \t]*<user_query>", re.MULTILINE)
_STAMP = re.compile(r"(\w{3})\w* (\d+), (\d{4}),? (\d+):(\d\d)\s([AP])M \(UTC(?:([+-])(\d+)(?::(\d\d))?)?\)")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def files(home: Path) -> Iterator[Path]:
    for folder in home.glob(f"projects/*/{_FOLDER}"):
        if not _OWN_CALL.search(folder.parent.name):
            nested = {path.name: path for path in folder.glob("*/*.jsonl") if not is_subagent(path)}
            # A session that began in the older, flat layout may be in both.
            yield from ({path.name: path for path in folder.glob("*.jsonl")} | nested).values()


def is_subagent(path: Path) -> bool:
    return path.parent.name == "subagents"


def recognises(row: Row) -> bool:
    is_turn = row.get("role") in ("user", "assistant") and "content" in as_object(row.get("message"))
    return is_turn and "type" not in row


def header(head: Iterable[Row]) -> Header:
    return Header("")  # the file's name is the session's id


def taken_back(lines: rows.Numbered) -> list[range]:
    return []


def read(lines: rows.Numbered, session: str, cwd: str | None) -> Iterator[Event]:
    time = None  # only a prompt may have one
    for line, row in lines:
        content = as_object(row.get("message")).get("content")
        text = "\n".join(texts_of(content)).strip()
        if row.get("role") == "user":
            preamble, query = _split(text)
            if query.startswith(OPENING):
                return
            time = _time_in(rows.element_text(preamble, "timestamp")) or time
            yield from _prompt(Message(query, time, session, cwd, line))
        elif row.get("role") == "assistant":
            if text := text.removesuffix("[REDACTED]").strip():  # that word stands for hidden reasoning
                yield Reply(text, time, line)
            for number, block in enumerate(as_objects(content)):
                if block.get("type") == "tool_use":
                    call = tool_call(as_text(block.get("name")), block.get("input"))
                    yield ToolCall(as_text(block.get("id")) or f"{line}.{number}", *call, time, line)
        elif (row.get("type"), row.get("status")) == ("turn_ended", "aborted"):
            yield Interrupt(time, line)


def _split(text: str) -> tuple[str, str]:
    """Return what Cursor put before the person's words, and those words."""
    # The last element counts, since an attached file could hold an earlier one.
    if not (starts := list(_QUERY.finditer(text))):
        return text, text if text.startswith(OPENING) else ""
    return text[: starts[-1].start()], text[starts[-1].end() :].rsplit("</user_query>", 1)[0].strip()


def _prompt(message: Message) -> Iterator[Event]:
    text = typed_text(own_words(message.text))
    if words := without_command(text):
        yield message._replace(text=words)
    if words != text:
        yield SkillUse(text.split()[0][1:], message.time, message.line)


def _time_in(stamp: str) -> float | None:
    """Read a time such as "Monday, Mar 2, 2026, 4:05 PM (UTC-8)", whatever the locale of this process."""
    if not (found := _STAMP.search(stamp)):
        return rows.as_time(stamp)
    month, day, year, hour, minute, half, sign, zone_hours, zone_minutes = found.groups()
    zone = f"{sign or '+'}{zone_hours or '':0>2}:{zone_minutes or '00'}"
    try:
        date = f"{year}-{_MONTHS.index(month) + 1:02}-{day:0>2}"
        hours = int(hour) % 12 + (12 if half == "P" else 0)
        return datetime.fromisoformat(f"{date}T{hours:02}:{minute}{zone}").timestamp()
    except ValueError:
        return None


def workspace_of(transcript: Path) -> str:
    """Return the folder in which a session ran, or "" if that is unknown or could be one of several."""
    project = next(
        (folder.parent for folder in transcript.absolute().parents if folder.name == _FOLDER), None
    )
    if project is None:
        return ""
    if trusted := as_text(read_state(project / ".workspace-trusted").get("workspacePath")):
        return trusted
    root, slug = os.sep, _slug(project.name)
    if os.name == "nt":
        root, slug = f"{slug[:1]}:\\", slug[2:]
    found = {os.path.realpath(folder) for folder in _folders_named(root, slug)}
    return found.pop() if len(found) == 1 else ""


def _folders_named(parent: str, slug: str) -> Iterator[str]:
    """Yield the folders below `parent` with this slug. A hyphen in it may stand for any punctuation."""
    try:
        names = os.listdir(parent)
    except OSError:
        return
    for name in names:
        part, path = _slug(name), os.path.join(parent, name)
        if part and part == slug and os.path.isdir(path):
            yield path
        elif part and slug.startswith(f"{part}-"):
            yield from _folders_named(path, slug[len(part) + 1 :])


def _slug(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-")

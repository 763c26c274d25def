"""Reading the turns of an exported session.

A turn opens with a heading on a line of its own. The text is not escaped, so such a line can also be part of
a tool's output or of a paste, where it must not pass for the person speaking.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ecc_git.hosts.table import HOSTS
from ecc_git.sessions.events import Message, Reply
from ecc_git.sessions.rows import as_time, element_text
from ecc_git.sessions.typed import typed_text, without_command

HEADING = re.compile(r"^_\*\*(User|Assistant|Agent)( [-(][^\n]{0,200})?\*\*_[ \t\r]*$", re.MULTILINE)
_TIME = re.compile(
    r"(\d{4}-\d\d-\d\d)[ T_](\d\d)[:-](\d\d)(?:[:-](\d\d(?:\.\d+)?)(?!\d))?(Z|[+-]\d\d:?\d\d)?"
)
_BLOCK_EDGE = re.compile(
    r"^<(tool-use|think|details)[ >]|</(tool-use|think|details)>(?=[ \t]*$)", re.MULTILINE
)
_FENCE = re.compile(r"^```+([^`\n]*)$", re.MULTILINE)
_MOST_FENCED_TURNS = 6  # a fence that stays open for longer was never closed

# These come on top of what `typed_text` knows. The last ones are the texts of buttons in the editors.
_MACHINE_STARTS = (
    *("[Request interrupted", "<command-", "<local-command-", "<task-notification", "<teammate-message"),
    *("<bash-", "<ide_", "<system_notification", "<session_context", "<user_info", "[Terminal "),
    *("Base directory for this skill", "This session is being continued"),
    *("@agent Continue", "@agent Try Again", "For the code present, we get this error:"),
)
_PLAN_BUTTON = "Implement the plan as specified, it is attached"


class Turn(NamedTuple):
    role: str
    note: str  # what the heading says after the role: a model, a mode, a time, or that it is a subagent's
    text: str
    line: int


def time_in(text: str) -> float | None:
    """Return the first time in a heading or a file's name. A time without a zone is taken as UTC."""
    found = _TIME.search(text)
    return found and as_time(f"{found[1]}T{found[2]}:{found[3]}:{found[4] or '00'}{found[5] or ''}")


def events_in(text: str, session: str, cwd: str | None, started: float) -> Iterator[Message | Reply]:
    """Yield what the person typed and what the agent replied. An undated turn gets the last known time."""
    time, follows_command = started, False
    for turn in _turns(text.replace("\r\n", "\n")):
        if "sidechain" in turn.note:
            continue
        time = time_in(turn.note) or time
        if turn.role != "User":
            if reply := _outside_blocks(turn.text):
                yield Reply(reply, time, turn.line)
        elif not follows_command and (words := _typed(turn.text)):
            # A resumed session copies its turns under a new id, and only their exact times give them away.
            exact = re.search(r"\d\d:\d\d:\d\d", turn.note)
            yield Message(words, time, session, cwd, turn.line, id=exact[0] if exact else "")
        follows_command = turn.text.startswith("<command-message>")  # the command's body comes next


def _typed(text: str) -> str:
    prompt = element_text(text, "user_query") if text.endswith("</user_query>") else text
    for host in HOSTS.values():  # an export does not always say which host it is from
        prompt = host.typed_part(prompt)
    words = typed_text(prompt)
    if all(word.startswith("@") for word in words.split()):  # files were attached, and nothing was said
        return ""
    return "" if words.startswith(_MACHINE_STARTS) or _PLAN_BUTTON in words else without_command(words)


def _turns(text: str) -> Iterator[Turn]:
    headings = _outside_fences(text, list(HEADING.finditer(_blanked(text))))
    line, position = 1, 0
    for heading, end in zip(headings, _ends(text, headings), strict=True):
        line, position = line + text.count("\n", position, heading.start()), heading.start()
        body = text[heading.end() : end].strip().removesuffix("---").strip()
        yield Turn(heading[1], heading[2] or "", body, line)


def _ends(text: str, headings: list[re.Match[str]]) -> list[int]:
    return [*(heading.start() for heading in headings), len(text)][1:]


def _outside_fences(text: str, headings: list[re.Match[str]]) -> list[re.Match[str]]:
    """Drop the headings between a turn that leaves a code fence open and a near one that closes it."""
    ends = _ends(text, headings)
    fences = [_FENCE.findall(_blanked(text[h.end() : end])) for h, end in zip(headings, ends, strict=True)]
    kept, place = [], 0
    while place < len(headings):
        kept.append(headings[place])
        near = range(place + 1, min(place + 1 + _MOST_FENCED_TURNS, len(headings)))
        closer = next((later for later in near if fences[later]), None) if len(fences[place]) % 2 else None
        if closer and len(fences[closer]) % 2 and not fences[closer][0].strip():
            place = closer
        place += 1
    return kept


def _blanked(text: str) -> str:
    """Overwrite the tool calls and thoughts with spaces. A block that is never closed stays."""
    opened: dict[str, list[int]] = {}
    spans = []
    for edge in _BLOCK_EDGE.finditer(text):
        if edge[1]:
            opened.setdefault(edge[1], []).append(edge.start())
        elif opened.get(edge[2]):
            spans.append((opened[edge[2]].pop(), edge.end()))
    parts, position = [], 0
    for start, end in sorted(spans):
        if end > position:
            parts += [text[position:start], " " * (end - max(start, position))]
            position = end
    return "".join(parts) + text[position:]


def _outside_blocks(text: str) -> str:
    return _blanked(text).strip().removesuffix("---").strip()

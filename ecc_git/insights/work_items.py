"""A session cut into pieces of work: a request, with every turn that carries it on."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ecc_git.core import clock
from ecc_git.detect.cues import detect
from ecc_git.kinds.tasks.record import subject_terms
from ecc_git.sessions.events import Event, Interrupt, Message, SkillUse, ToolCall, ToolResult, Usage
from ecc_git.suggest.mining.errors import is_rejection
from ecc_git.suggest.mining.steps import Change, Run, read_steps
from ecc_git.text.digest import digest
from ecc_git.text.phrases import one_line
from ecc_git.text.quotes import cleaned
from ecc_git.text.sentences import split_sentences
from ecc_git.text.tokens import terms

_SUMMARY_LIMIT = 80
_MOST_ACTIONS = 20
_SHORT_REPLY = 4  # terms
_GO_ON = frozenset(
    terms(
        "go continue proceed carry keep next try retry resume finish fine good great nice perfect right "
        "correct sounds looks lgtm work cool nope stop wait k y n 好 行 对 嗯 谢谢 接着 不错 很好 重试 没问题"
    )
)
_ABOUT_WORK = re.compile(r"\becc[-_ ]git\W+(feedback|insights)\b|ecc.git.*__feedback$")
_LOADERS = ("Skill", "ToolSearch")  # tools that only fetch another
_OWN_COMMAND = re.compile(r"(ecc-git:)?rate-task")
_TASK_CALL = re.compile(r"\becc[-_ ]git task (start|step|result|confirm|done|cancel)\b|ecc.git.*__task$")
_MACHINE_FOLDER = re.compile(r"(?<![\w/.:])(?:~|[A-Za-z]:)?[\\/](?:[^\s\\/]+[\\/])+")


@dataclass
class Piece:
    request: str
    id: str = ""
    events: list[Event] = field(default_factory=list)
    turns: list[list[float]] = field(default_factory=list)  # the start and end of each
    playbook: str = ""

    @property
    def started(self) -> float:
        return self.turns[0][0]

    @property
    def ended(self) -> float:
        return self.turns[-1][1]

    @property
    def calls(self) -> list[ToolCall]:
        return [event for event in self.events if isinstance(event, ToolCall)]

    @property
    def summary(self) -> str:
        text = _MACHINE_FOLDER.sub("", cleaned(self.request[:4000]))
        first = next((s for s in split_sentences(text) if not _only_goes_on(s)), text)
        return cleaned(one_line(first, _SUMMARY_LIMIT))

    @property
    def updates_a_task(self) -> bool:
        return any(_matches(_TASK_CALL, call) for call in self.calls)

    @property
    def outcome(self) -> str:
        """By how it ended: a failure that the agent got past is none."""
        for event in reversed(self.events):
            if _stops(event):
                return "cancelled"
            if isinstance(event, ToolResult):
                return "done" if event.ok else "failed"
        return "done"

    def figures(self, root: str) -> dict[str, Any]:
        """All that is committed of it, besides the summary."""
        passed = {event.id for event in self.events if isinstance(event, ToolResult) and event.ok}
        calls: dict[str, list[int]] = {}
        for call in self.calls:
            calls.setdefault(_name(call.tool), [0, 0])[call.id not in passed] += 1
        more = {
            "calls": calls,
            "actions": list(dict.fromkeys(_actions(self.events, root)))[:_MOST_ACTIONS],
            "interruptions": _interruptions(self.events),
            "playbook": self.playbook,
            "skills": sorted({_name(event.name) for event in self.events if isinstance(event, SkillUse)}),
        }
        seconds = round(sum(end - start for start, end in self.turns))
        always = {"id": self.id, "time": clock.stamp(self.started), "seconds": seconds}
        return always | {key: value for key, value in more.items() if value}


def pieces(session: str, events: Sequence[Event], entries: Sequence[dict[str, Any]] = ()) -> list[Piece]:
    """`entries` are the hook's, which know when a turn stopped and which playbook was recommended."""
    found = _cut(_in_order(events))
    _add_from_log(found, entries)
    if found and entries and entries[-1]["event"] not in ("stop", "session_end"):
        _drop_running_calls(found[-1])
    seen: Counter[str] = Counter()
    for piece in found:
        start = _start_of(piece.request)
        seen[start] += 1
        piece.id = digest(session, start, str(seen[start]))
    return [piece for piece in found if _is_work(piece)]


def _in_order(events: Sequence[Event]) -> list[tuple[float, Event]]:
    """What only the log holds comes after the transcript's events, wherever it happened."""
    timed, time = [], next((event.time for event in events if event.time), clock.now())
    for event in events:
        time = event.time or time
        if not isinstance(event, Usage):
            timed.append((time, event))
    return sorted(timed, key=lambda pair: pair[0])


def _cut(timed: list[tuple[float, Event]]) -> list[Piece]:
    found: list[Piece] = []
    owners: dict[str, Piece] = {}
    for (time, event), request in zip(timed, _requests([event for _, event in timed]), strict=True):
        if request or (not found and isinstance(event, ToolCall)):
            found.append(Piece(request or "Work that began before the recording", turns=[[time, time]]))
        elif not found:
            continue
        elif isinstance(event, Message):
            found[-1].turns.append([time, time])
        piece = owners.get(event.id, found[-1]) if isinstance(event, ToolResult) else found[-1]
        if isinstance(event, ToolCall):
            owners[event.id] = piece
        piece.events.append(event)
        if piece is found[-1]:
            piece.turns[-1][1] = time
    return found


def _requests(events: list[Event]) -> Iterator[str]:
    """For each event, the new request that it makes, if any."""
    commands = {event.line: event.name for event in events if isinstance(event, SkillUse)}
    typed = {event.line: event.text for event in events if isinstance(event, Message)}
    by_agent = {event.line for event in events if isinstance(event, ToolCall)}
    for event in events:
        if isinstance(event, SkillUse) and event.line not in by_agent:
            yield f"/{event.name} {typed.get(event.line, '')}".strip()
        elif isinstance(event, Message) and event.line not in commands and not _continues(event):
            yield event.text
        else:
            yield ""


def _continues(message: Message) -> bool:
    if message.after_rejection or message.is_answer or _only_goes_on(message.text):
        return True
    is_short = len(terms(message.text)) <= _SHORT_REPLY
    return is_short and detect(message.text).kind in ("approval", "correction")


def _only_goes_on(text: str) -> bool:
    return _GO_ON.issuperset(subject_terms(text))


def _add_from_log(found: list[Piece], entries: Sequence[dict[str, Any]]) -> None:
    """A prompt in the log is tied to its piece by its words, since the two clocks differ a little."""
    waiting: dict[str, list[Piece]] = defaultdict(list)
    for one in found:
        for message in (event for event in one.events if isinstance(event, Message)):
            waiting[_start_of(message.text)].append(one)
    piece = None
    for entry in entries:
        if entry["event"] == "prompt":
            if same := waiting[_start_of(entry["text"])]:
                piece = same.pop(min(range(len(same)), key=lambda n: _distance(same[n], entry["time"])))
            else:
                piece = next((one for one in reversed(found) if one.started <= entry["time"]), None)
        elif piece and entry["event"] == "playbook":
            piece.playbook = piece.playbook or str(entry["id"])
        elif piece and entry["event"] == "stop":
            turn = next((turn for turn in piece.turns[::-1] if turn[0] <= entry["time"]), None)
            if turn and entry["time"] - turn[1] < clock.DAY:
                turn[1] = max(turn[1], entry["time"])


def _distance(piece: Piece, time: float) -> float:
    return min(abs(start - time) for start, _ in piece.turns)


def _drop_running_calls(piece: Piece) -> None:
    """The call that asks for this profile has no result yet, and has not failed."""
    while piece.events and isinstance(last := piece.events[-1], ToolCall) and _matches(_ABOUT_WORK, last):
        piece.events.pop()
        if all(call.tool in _LOADERS for call in piece.calls):
            piece.request = ""


def _is_work(piece: Piece) -> bool:
    """Rating a task is none, and nor is stating a rule, which is for the person to accept or decline."""
    if not piece.summary or _OWN_COMMAND.fullmatch(piece.request.split()[0].removeprefix("/")):
        return False
    if calls := [call for call in piece.calls if call.tool not in _LOADERS]:
        return not all(_matches(_ABOUT_WORK, call) for call in calls)
    return not piece.request.startswith("/") and detect(piece.request).kind == "none"


def _matches(pattern: re.Pattern[str], call: ToolCall) -> bool:
    return bool(pattern.search(call.tool) or pattern.search(str(call.input.get("command", ""))[:1000]))


def _stops(event: Event) -> bool:
    if isinstance(event, ToolResult):
        return not event.ok and is_rejection(event.output)
    return isinstance(event, Interrupt)


def _interruptions(events: list[Event]) -> int:
    """A host writes a rejected call and an interruption for one press of a key."""
    stops = [_stops(event) for event in events]
    return sum(stop and not before for before, stop in zip([False, *stops], stops, strict=False))


def _actions(events: list[Event], root: str) -> Iterator[str]:
    for step in read_steps(events, root):
        if isinstance(step, Run):
            yield from (_name(f"run {c.job}") for c in step.commands if c.job not in ("source", "export"))
        elif isinstance(step, Change) and step.path:
            name = posixpath.basename(step.path)
            suffix = posixpath.splitext(name)[1]
            yield _name(f"edit *{suffix}" if suffix else f"edit {name}")


def _start_of(text: str) -> str:
    return one_line(cleaned(text[:2000]))[:200]


def _name(text: str) -> str:
    return one_line(cleaned(text))[:100] or "unknown"

"""Cutting a session into work items: a request, together with every turn that carries it on."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Literal

from ecc_git.core import clock
from ecc_git.detect.cues import detect
from ecc_git.kinds.tasks.record import subject_terms
from ecc_git.sessions.events import Event, Interrupt, Message, SkillUse, ToolCall, ToolResult, Usage
from ecc_git.suggest.mining.steps import Change, Run, is_rejection, read_steps
from ecc_git.text.digest import digest
from ecc_git.text.phrases import one_line
from ecc_git.text.quotes import cleaned
from ecc_git.text.sentences import split_sentences
from ecc_git.text.tokens import terms
from ecc_git.text.unreviewed import is_plainly_safe, masked, masked_sentence

_SUMMARY_LIMIT = 80
_MOST_ACTIONS = 20
UNRECORDED = "Work that began before the recording"
_SHORT_REPLY = 4  # a reply of at most this many terms may carry on the previous request
_GO_ON = frozenset(
    terms(
        "go continue proceed carry keep next try retry resume finish fine good great nice perfect right "
        "correct sounds looks lgtm work cool nope stop wait k y n 好 行 对 嗯 谢谢 接着 不错 很好 重试 没问题"
    )
)
_ABOUT_WORK = re.compile(r"\becc[-_ ]git\W+(feedback|insights)\b|ecc.git.*__feedback$")
_LOADERS = ("Skill", "ToolSearch")  # tools that only load a skill or another tool
_OWN_COMMAND = re.compile(r"(ecc-git:)?rate-task")
_TASK_CALL = re.compile(r"\becc[-_ ]git task (start|step|result|confirm|done|cancel)\b|ecc.git.*__task$")
_MACHINE_FOLDER = re.compile(r"(?<![\w/.:])(?:~|[A-Za-z]:)?[\\/](?:[^\s\\/]+[\\/])+")


@dataclass
class Turn:
    start: float
    end: float


@dataclass
class WorkItem:
    request: str
    id: str = ""
    events: list[Event] = field(default_factory=list)
    turns: list[Turn] = field(default_factory=list)
    playbook: str = ""

    @property
    def started(self) -> float:
        return self.turns[0].start

    @property
    def ended(self) -> float:
        return self.turns[-1].end

    @property
    def calls(self) -> list[ToolCall]:
        return [event for event in self.events if isinstance(event, ToolCall)]

    @property
    def summary(self) -> str:
        """Return the request's first sentence, with only what is safe to commit without review."""
        text = _MACHINE_FOLDER.sub("", cleaned(self.request[:4000]))
        sentences = split_sentences(text) or [text]
        first = next((n for n, sentence in enumerate(sentences) if not _only_goes_on(sentence)), None)
        safe = masked(text) if first is None else masked_sentence(sentences, first)
        return cleaned(one_line(safe, _SUMMARY_LIMIT))

    @property
    def updates_a_task(self) -> bool:
        return any(_matches(_TASK_CALL, call) for call in self.calls)

    @property
    def outcome(self) -> Literal["done", "failed", "cancelled"]:
        """Judge the item by its last result, so a failure that the agent recovered from does not count."""
        for event in reversed(self.events):
            if _stops(event):
                return "cancelled"
            if isinstance(event, ToolResult):
                return "done" if event.ok else "failed"
        return "done"

    def figures(self, root: str) -> dict[str, Any]:
        """Return the figures that are committed in the task's record, besides the summary."""
        passed = {event.id for event in self.events if isinstance(event, ToolResult) and event.ok}
        calls: dict[str, list[int]] = {}
        for call in self.calls:
            calls.setdefault(_name(call.tool), [0, 0])[call.id not in passed] += 1
        # One key press can be logged as both a rejected call and an interruption, so adjacent stops are one.
        interruptions = sum(is_stop for is_stop, _ in groupby(self.events, _stops))
        actions = dict.fromkeys(_actions(self.events, root))
        more = {
            "calls": calls,
            "actions": list(filter(is_plainly_safe, actions))[:_MOST_ACTIONS],
            "interruptions": interruptions,
            "playbook": self.playbook,
            "skills": sorted({_name(event.name) for event in self.events if isinstance(event, SkillUse)}),
        }
        seconds = round(sum(turn.end - turn.start for turn in self.turns))
        always = {"id": self.id, "time": clock.stamp(self.started), "seconds": seconds}
        return always | {key: value for key, value in more.items() if value}


def work_items(session: str, events: Sequence[Event], entries: Sequence[dict[str, Any]]) -> list[WorkItem]:
    """Cut a session into items. The hook's log `entries` add when turns ended and which playbook was used."""
    found = _cut(_in_order(events))
    _add_from_log(found, entries)
    if found and entries and entries[-1]["event"] not in ("stop", "session_end"):
        _drop_running_calls(found[-1])
    seen: Counter[str] = Counter()
    for item in found:
        start = _start_of(item.request)
        seen[start] += 1
        item.id = digest(session, start, str(seen[start]))
    return [item for item in found if _is_work(item)]


def _in_order(events: Sequence[Event]) -> list[tuple[float, Event]]:
    """Sort the events by time, since those that only the log holds come after the transcript's."""
    timed, time = [], next((event.time for event in events if event.time), clock.now())
    for event in events:
        time = event.time or time
        if not isinstance(event, Usage):
            timed.append((time, event))
    return sorted(timed, key=lambda pair: pair[0])


def _cut(timed: list[tuple[float, Event]]) -> list[WorkItem]:
    found: list[WorkItem] = []
    owners: dict[str, WorkItem] = {}
    for (time, event), request in zip(timed, _requests([event for _, event in timed]), strict=True):
        if request or (not found and isinstance(event, ToolCall)):
            found.append(WorkItem(request or UNRECORDED, turns=[Turn(time, time)]))
        elif not found:
            continue
        elif isinstance(event, Message):
            found[-1].turns.append(Turn(time, time))
        item = owners.get(event.id, found[-1]) if isinstance(event, ToolResult) else found[-1]
        if isinstance(event, ToolCall):
            owners[event.id] = item
        item.events.append(event)
        if item is found[-1]:
            item.turns[-1].end = time
    return found


def _requests(events: list[Event]) -> Iterator[str]:
    """Yield, for each event, the new request that it makes, or an empty string."""
    commands = {event.line for event in events if isinstance(event, SkillUse)}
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


def _add_from_log(found: list[WorkItem], entries: Sequence[dict[str, Any]]) -> None:
    """Add playbooks and turn ends from the log. Prompts are matched by words, as the two clocks differ."""
    waiting: dict[str, list[WorkItem]] = defaultdict(list)
    for one in found:
        for message in (event for event in one.events if isinstance(event, Message)):
            waiting[_start_of(message.text)].append(one)
    item = None
    for entry in entries:
        if entry["event"] == "prompt":
            if same := waiting[_start_of(entry["text"])]:
                item = same.pop(min(range(len(same)), key=lambda n: _distance(same[n], entry["time"])))
            else:
                item = next((one for one in reversed(found) if one.started <= entry["time"]), None)
        elif item and entry["event"] == "playbook":
            item.playbook = item.playbook or str(entry["id"])
        elif item and entry["event"] == "stop":
            turn = next((turn for turn in item.turns[::-1] if turn.start <= entry["time"]), None)
            if turn and entry["time"] - turn.end < clock.DAY:
                turn.end = max(turn.end, entry["time"])


def _distance(item: WorkItem, time: float) -> float:
    return min(abs(turn.start - time) for turn in item.turns)


def _drop_running_calls(item: WorkItem) -> None:
    """Drop the call that asks for this very report. It has no result yet, and must not count as failed."""
    while item.events and isinstance(last := item.events[-1], ToolCall) and _matches(_ABOUT_WORK, last):
        item.events.pop()
        if all(call.tool in _LOADERS for call in item.calls):
            item.request = ""


def _is_work(item: WorkItem) -> bool:
    """Tell whether the item is work. Rating a task is not, and nor is stating a rule."""
    if not cleaned(item.request[:4000]).strip() or _OWN_COMMAND.fullmatch(
        item.request.split()[0].removeprefix("/")
    ):
        return False
    if calls := [call for call in item.calls if call.tool not in _LOADERS]:
        return not all(_matches(_ABOUT_WORK, call) for call in calls)
    return not item.request.startswith("/") and detect(item.request).kind == "none"


def _matches(pattern: re.Pattern[str], call: ToolCall) -> bool:
    return bool(pattern.search(call.tool) or pattern.search(str(call.input.get("command", ""))[:1000]))


def _stops(event: Event) -> bool:
    if isinstance(event, ToolResult):
        return not event.ok and is_rejection(event.output)
    return isinstance(event, Interrupt)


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

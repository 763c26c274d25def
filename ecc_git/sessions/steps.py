"""Reducing a session's events to steps: commands run, files changed or moved, and turns of the person."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from ecc_git.sessions.commands import Command, Role, read_command
from ecc_git.sessions.events import Event, Interrupt, Message, Reply, SkillUse, ToolCall, ToolResult
from ecc_git.sessions.project_paths import inside, project_file
from ecc_git.text import shell
from ecc_git.text.secrets import redact

_LONGEST_TEXT = 10_000
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_DELEGATES = ("Task", "Agent")
_PATCHED = re.compile(r"^\*\*\* (Add|Update) File: (.+)(?:\n\*\*\* Move to: (.+))?", re.MULTILINE)
_FILE = r"[`'\"]?([\w./-]{0,120}\w(?:/|[./][\w-]+))[`'\"]?"
_ASKED = re.compile(rf"(?:^|[.,!] |please )(?:rename|move) {_FILE} (?:to|into) {_FILE}[.,]?(?:\s|$)", re.I)
_ABOUT_NAMES = re.compile(r"\b(renam|mov(e|ing)\b|belong|named?\b|(goes|go|live|lives) (in|under)\b)", re.I)
_SKILL_NAME = re.compile(r"[\w:.-]{1,100}")

_REJECTED = re.compile(r"user doesn't want to|rejected by (?:the )?user|\[Request interrupted|user rejected")


class Outcome(Enum):
    PASSED = auto()
    FAILED = auto()
    STOPPED = auto()


class Run(NamedTuple):
    """One call of the shell."""

    every: list[Command]
    outcome: Outcome
    skill: str
    id: str
    time: float | None
    script: str
    output: str
    folder: str  # where in the project the script ended, or "" for its root

    @property
    def commands(self) -> list[Command]:
        """Return the commands that do the project's work."""
        return [command for command in self.every if command.role not in (Role.LOOK, Role.CHORE)]


class Change(NamedTuple):
    path: str  # empty if the file is unknown or outside the project
    is_new: bool = False  # made in this session


class Move(NamedTuple):
    """A rename of a file that the agent made, or one that the person asked for."""

    old: str
    new: str


class Turn(NamedTuple):
    """A prompt or an interruption by the person."""

    text: str


Step = Run | Change | Move | Turn


def read_steps(events: Sequence[Event], root: str) -> list[Step]:
    results = {event.id: event for event in events if isinstance(event, ToolResult)}
    reader = _Reader(root)
    steps: list[Step] = []
    for event in events:
        if isinstance(event, Message):
            steps += reader.message(event)
        elif isinstance(event, SkillUse):
            reader.use(event.name)
        elif isinstance(event, Interrupt):
            steps.append(Turn(""))
        elif isinstance(event, ToolCall):
            steps += reader.call(event, results.get(event.id))
    return steps


class _Reader:
    def __init__(self, root: str) -> None:
        self.root = root
        self.skill = ""
        self.skill_has_worked = False
        self.created: set[str] = set()
        self.known: set[str] = set()
        self.asked_to_move = False

    def use(self, skill: str) -> None:
        self.skill = skill if _SKILL_NAME.fullmatch(skill) and redact(skill) == skill else ""
        self.skill_has_worked = False

    def message(self, message: Message) -> Iterator[Step]:
        # A skill lasts until the person's next request. A typed command's own arguments are not that.
        if self.skill_has_worked and not (message.after_rejection or message.is_answer):
            self.skill = ""
        text = "" if message.scripted else message.text[:_LONGEST_TEXT]
        self.asked_to_move = bool(_ABOUT_NAMES.search(text))
        yield Turn(text)
        for old, new in _ASKED.findall(text):
            yield from self.move(old, new, "")

    def call(self, call: ToolCall, result: ToolResult | None) -> Iterator[Step]:
        self.skill_has_worked |= call.tool != "Skill"
        script = call.input.get("command")
        script = script if isinstance(script, str) else ""
        path = call.input.get("file_path") or call.input.get("notebook_path")
        if call.tool == "Bash":
            yield from self.run(call, script[:_LONGEST_TEXT], result)
        elif not (result and result.ok):
            return
        elif call.tool == "apply_patch":
            for verb, old, new in _PATCHED.findall(script):
                yield self.change(old.strip(), is_whole=verb == "Add")
                yield from self.move(old.strip(), new.strip(), "") if new else ()
        elif call.tool in _DELEGATES:
            yield Change("")  # a subagent may have edited anything
        elif call.tool in _EDITORS:
            yield self.change(path if isinstance(path, str) else "", is_whole=call.tool == "Write")
        elif isinstance(path, str):
            self.known.add(project_file(path, self.root) or "")

    def change(self, path: str, *, is_whole: bool) -> Change:
        path = (path and project_file(path, self.root)) or ""
        if path and is_whole and path not in self.known:  # a host has a file read before it is replaced
            self.created.add(path)
        self.known.add(path)
        return Change(path, path in self.created)

    def run(self, call: ToolCall, script: str, result: ToolResult | None) -> Iterator[Step]:
        outcome = _outcome(result)
        commands = []
        folder: str | None = ""
        writes_file = False  # the output of the command that comes next goes to a file of the project
        for words in shell.steps(script):
            if not shell.is_command(words):
                if words[0] == shell.OUTPUT and folder is not None:
                    writes_file |= bool(project_file(words[1], self.root, folder))
                continue
            is_written_by_hand, writes_file = writes_file and words[0] in ("echo", "printf", "cat"), False
            if words[0] == "cd" and len(words) > 1:
                folder = inside(words[1], self.root, folder or "")
            elif folder is None:
                continue  # work outside the project says nothing about it
            elif words[0] == "mv" or words[:2] == ["git", "mv"]:
                paths = [word for word in words[words.index("mv") + 1 :] if not word.startswith("-")]
                for old in paths[:-1] if outcome == Outcome.PASSED else ():
                    yield from self.move(old, paths[-1], folder)
            elif is_written_by_hand or _edits(words, script):
                yield Change("")
            elif command := read_command(words, script, self.root):
                runs_own_script = any(word.removeprefix("./") in self.created for word in command.core)
                if not runs_own_script:  # a script that the agent wrote in this session is throwaway code
                    commands.append(command)
        output, place = result.output if result else "", "" if folder == "." else folder or ""
        yield Run(commands, outcome, self.skill, call.id, call.time, script, output, place)

    def move(self, source: str, target: str, folder: str) -> Iterator[Move]:
        old, new = project_file(source, self.root, folder), project_file(target, self.root, folder)
        if not old or not new or "." not in posixpath.basename(old)[1:]:
            return
        if target.endswith("/") or "." not in posixpath.basename(new)[1:]:
            new = posixpath.normpath(posixpath.join(new, posixpath.basename(old)))
        if old in self.created or self.asked_to_move:
            yield Move(old, new)


def _outcome(result: ToolResult | None) -> Outcome:
    if result is None or (not result.ok and is_rejection(result.output)):
        return Outcome.STOPPED  # a hook hears nothing more of a call that the person rejects
    return Outcome.PASSED if result.ok else Outcome.FAILED


def _edits(words: list[str], script: str) -> bool:
    """Tell whether a shell command changes code, as an editing tool would."""
    if words[0] in ("sed", "perl"):
        return any(re.match(r"-\w*i", word) for word in words)
    if words[0] == "git":
        return bool({"apply", "checkout", "restore", "stash", "revert", "reset"} & set(words[1:2]))
    return words[0] in ("patch", "apply_patch") or ("<<" in script and words[0].startswith(("cat", "python")))


def keeping_steps(events: Iterable[Event], kept: list[Event]) -> Iterator[Event]:
    """Pass a stream of events on, and add to `kept` only as much of it as lessons from failures need."""
    shell_calls = set()
    for event in events:
        if isinstance(event, ToolCall):
            shell_calls.update([event.id] if event.tool == "Bash" else [])
            named = ((key, event.input.get(key)) for key in ("command", "file_path", "notebook_path"))
            kept.append(event._replace(input={k: v[:_LONGEST_TEXT] for k, v in named if isinstance(v, str)}))
        elif isinstance(event, ToolResult):
            kept.append(event if event.id in shell_calls else event._replace(output=""))
        elif isinstance(event, Reply):
            kept.append(event._replace(text=event.text[:_LONGEST_TEXT]))
        elif isinstance(event, Message | SkillUse):
            kept.append(event)
        yield event


def is_rejection(output: str) -> bool:
    return bool(_REJECTED.search(output[:200]))

"""Reducing a session's events to steps: commands run, files changed or moved, and turns of the person."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from ecc_git.sessions.events import OUTPUT_LIMIT, Event, Interrupt, Message, SkillUse, ToolCall, ToolResult
from ecc_git.suggest.mining.commands import Command, inside, project_file, read_command
from ecc_git.text import shell
from ecc_git.text.secrets import redact

_LONGEST_TEXT = 10_000
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_PATCHED = re.compile(r"^\*\*\* (Add|Update) File: (.+)(?:\n\*\*\* Move to: (.+))?", re.MULTILINE)
_FILE = r"[`'\"]?([\w./-]{0,120}\w(?:/|[./][\w-]+))[`'\"]?"
_ASKED = re.compile(rf"(?:^|[.,!] |please )(?:rename|move) {_FILE} (?:to|into) {_FILE}[.,]?(?:\s|$)", re.I)
_ABOUT_NAMES = re.compile(r"\b(renam|mov(e|ing)\b|belong|named?\b|(goes|go|live|lives) (in|under)\b)", re.I)
_SKILL_NAME = re.compile(r"[\w:.-]{1,100}")

_NAME = r"([A-Za-z_@][\w.+-]{0,30})"
# Only faults of the set-up are listed. A failed assertion or a syntax error belongs to the task at hand.
_SIGNATURES = tuple(
    (re.compile(pattern, re.MULTILINE), wording)
    for pattern, wording in (
        (rf"command not found: {_NAME}$", "{}: command not found"),
        (rf"(?:^|[ /]){_NAME}: (?:command )?not found$", "{}: command not found"),
        (rf"No module named '?{_NAME}(?:'|$)", "No module named {}"),
        (r"Cannot find (?:module|package)|ERR_MODULE_NOT_FOUND", "Cannot find module"),
        (r"externally-managed-environment", "externally-managed-environment"),
        (r"EADDRINUSE|[Aa]ddress already in use", "Address already in use"),
        (r"ECONNREFUSED|[Cc]onnection refused|could not connect to server", "Connection refused"),
        (r"Cannot connect to the Docker daemon", "Cannot connect to the Docker daemon"),
        (r"EACCES|[Pp]ermission denied", "Permission denied"),
        (r"no such table|relation \S{1,80} does not exist|[Pp]ending ?[Mm]igration", "missing table"),
        (r"[Mm]issing script|No rule to make target", "no such target"),
        (r"heap out of memory", "out of memory"),
        (r"KeyError: '([A-Z][A-Z_]{2,30})'|\b([A-Z][A-Z_]{2,30}) (?:is not|must be) set", "{} is not set"),
        (r"\b(ERESOLVE|EBADENGINE|ImproperlyConfigured|ERR_OSSL_EVP_UNSUPPORTED)\b", "{}"),
        (r"unrecognized (?:arguments|option)|[Uu]nknown (?:option|flag)", "unknown option"),
        (r"non-fast-forward|\(fetch first\)", "non-fast-forward"),
    )
)
_REJECTED = re.compile(r"user doesn't want to|rejected by (?:the )?user|\[Request interrupted|user rejected")


class Outcome(Enum):
    PASSED = auto()
    FAILED = auto()
    STOPPED = auto()


class Run(NamedTuple):
    commands: list[Command]
    outcome: Outcome
    error: str
    skill: str


class Change(NamedTuple):
    path: str  # empty if the file is unknown or outside the project
    skill: str
    is_new: bool = False  # made in this session


class Move(NamedTuple):
    """A rename of a file that the agent made, or one that the person asked for."""

    old: str
    new: str
    skill: str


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
            yield from self.run(script[:_LONGEST_TEXT], result)
        elif not (result and result.ok):
            return
        elif call.tool == "apply_patch":
            for verb, old, new in _PATCHED.findall(script):
                yield self.change(old.strip(), is_whole=verb == "Add")
                yield from self.move(old.strip(), new.strip(), "") if new else ()
        elif call.tool in _EDITORS:
            yield self.change(path if isinstance(path, str) else "", is_whole=call.tool == "Write")
        elif isinstance(path, str):
            self.known.add(project_file(path, self.root) or "")

    def change(self, path: str, *, is_whole: bool) -> Change:
        path = (path and project_file(path, self.root)) or ""
        if path and is_whole and path not in self.known:  # a host has a file read before it is replaced
            self.created.add(path)
        self.known.add(path)
        return Change(path, self.skill, path in self.created)

    def run(self, script: str, result: ToolResult | None) -> Iterator[Step]:
        outcome, error = _outcome(script, result)
        commands = []
        folder: str | None = ""
        for words in shell.commands(script):
            if words[0] == "cd" and len(words) > 1:
                folder = inside(words[1], self.root, folder or "")
            elif folder is None:
                continue  # work outside the project says nothing about it
            elif words[0] == "mv" or words[:2] == ["git", "mv"]:
                paths = [word for word in words[words.index("mv") + 1 :] if not word.startswith("-")]
                for old in paths[:-1] if outcome == Outcome.PASSED else ():
                    yield from self.move(old, paths[-1], folder)
            elif _edits(words, script):
                yield Change("", self.skill)
            elif (command := read_command(words, script, self.root)) and not self.is_throwaway(command):
                commands.append(command)
        if commands:
            yield Run(commands, outcome, error, self.skill)

    def is_throwaway(self, command: Command) -> bool:
        """Tell whether the command runs a script that the agent wrote in this session."""
        return any(word.removeprefix("./") in self.created for word in command.core)

    def move(self, source: str, target: str, folder: str) -> Iterator[Move]:
        old, new = project_file(source, self.root, folder), project_file(target, self.root, folder)
        if not old or not new or "." not in posixpath.basename(old)[1:]:
            return
        if target.endswith("/") or "." not in posixpath.basename(new)[1:]:
            new = posixpath.normpath(posixpath.join(new, posixpath.basename(old)))
        if old in self.created or self.asked_to_move:
            yield Move(old, new, self.skill)


def _outcome(script: str, result: ToolResult | None) -> tuple[Outcome, str]:
    if result is None or (not result.ok and is_rejection(result.output)):
        return Outcome.STOPPED, ""  # a hook hears nothing more of a call that the person rejects
    if result.ok and "|" not in script:
        return Outcome.PASSED, ""
    error = _error_signature(result.output[:OUTPUT_LIMIT])  # a pipe into `tail` hides the exit code
    return (Outcome.FAILED if error or not result.ok else Outcome.PASSED), error


def _edits(words: list[str], script: str) -> bool:
    """Tell whether a shell command changes code, as an editing tool would."""
    if words[0] in ("sed", "perl"):
        return any(re.match(r"-\w*i", word) for word in words)
    if words[0] == "git":
        return bool({"apply", "checkout", "restore", "stash", "revert", "reset"} & set(words[1:2]))
    return words[0] in ("patch", "apply_patch") or ("<<" in script and words[0].startswith(("cat", "python")))


def _error_signature(output: str) -> str:
    """Name the cause of a failure in our own words. Output is untrusted, so one name at most is kept."""
    for pattern, wording in _SIGNATURES:
        if found := pattern.search(output):
            return wording.format(*filter(None, found.groups()))
    return ""


def is_rejection(output: str) -> bool:
    return bool(_REJECTED.search(output[:200]))

"""Reducing a session's events to steps: commands run, files changed or moved, and turns of the person."""

import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from ecc_git.sessions.events import Event, Interrupt, Message, Reply, SkillUse, ToolCall, ToolResult
from ecc_git.text import shell
from ecc_git.text.secrets import redact
from ecc_git.text.shell import program

_PLUMBING = re.compile(
    r"ls|ll|cat|bat|head|tail|less|more|[ef]?grep|rg|ag|find|fd|tree|wc|sort|uniq|cut|tr|sed|awk|jq|yq|nl|tee"
    r"|echo|printf|pwd|cd|pushd|popd|which|whereis|type|command|file|stat|du|df|diff|cmp|date|sleep|wait|true"
    r"|false|test|set|unset|exit|read|for|case|esac|eval|trap|printenv|ps|pgrep|lsof|ss|netstat|kill|pkill"
    r"|killall|rmdir|mv|rm|ln|basename|dirname|realpath|readlink|mktemp|seq|xxd|od|hexdump|column"
    r"|strings|uname|whoami|id|curl|wget|open|perl|patch|apply_patch|ecc-git|sqlite3|psql|tar|unzip|man"
)
_LOOKS = re.compile(
    r"list|ls|show|view|status|info|logs?|ps|get|describe|inspect|help|version|diff|freeze|api"
)
_GIT_LOOKS = re.compile(
    r"branch|grep|blame|remote|config|reflog|rev-\w+|ls-\w+|cat-file|merge-base|fsck|diff-\w+"
)
_GIT_STEPS = re.compile(r"push|pull|rebase|merge|tag|submodule|lfs")
_INTERPRETER = re.compile(r"python[\d.]*|py|node|ruby|php|bash|sh|zsh|tsx|ts-node")
_LAUNCHER = re.compile(r"(uv|poetry|pipenv|pdm|hatch) run|(bundle|pnpm|npm|yarn) (exec|dlx)|npx|bunx|uvx")
_HAS_VERBS = re.compile(
    r"git|gh|npm|pnpm|yarn|bun|deno|pip3?|uv|poetry|pipenv|pdm|conda|cargo|go|make|just|task|rake|rails|mix"
    r"|docker|podman|docker-compose|kubectl|helm|terraform|tofu|gradlew?|mvnw?|dotnet|ruff|biome|prisma|swift"
    r"|alembic|manage\.py|artisan|bundle|composer|brew|apt|apt-get|pre-commit|playwright|flutter|nvm|buf|sqlx"
    r"|mise|nx|turbo|poe|golangci-lint"
)
_SELECTORS = ("--filter", "-F", "-C", "--cwd", "--dir", "--prefix", "--workspace", "-w", "-f")
_GROUP_VERBS = re.compile(r"run|compose|pip|pr|issue|release|mod|db|migrate|submodule|lfs|workflow")
_CHECKS = re.compile(
    r"\b(tests?|pytest|unittest|jest|vitest|mocha|rspec|phpunit|tox|nox|check|lint|eslint|flake8|pylint|ruff"
    r"|mypy|pyright|tsc|type-?check|clippy|vet|fmt|format|black|isort|prettier|gofmt|biome|py_compile)\b"
)
_FORMATTERS = re.compile(r"\b(fmt|format|fix|black|isort|rustfmt)\b(?!.*\bcheck\b)")
_ONLY_CHECKING = ("--check", "--check-only", "--diff", "--dry-run")
_ROUTINE = re.compile(
    r"\b(install|ci|add|sync|build|compile|clean|dev|start|venv|tidy|push|pull|pr|chmod|cp|gcc)\b"
    r"|^(make|yarn|cargo run|go run)$"
)
_WORD = re.compile(r"[\w.@+/:-]{1,60}")
_VERB = re.compile(r"[A-Za-z][\w:-]{0,39}")
_MACHINE_PATH = re.compile(r"(?:^|[\s=:,'\"(@]|^-\w)(?:/(?!/)|~)|file://|\b[A-Za-z]:[\\/](?!/)")
_LONGEST = 120

_ABSOLUTE = re.compile(r"[/~$]|[A-Za-z]:/")
_PLAIN = re.compile(r"[\w.@+\[\]()/ -]{1,120}")
_SCRATCH = re.compile(
    r"(^|/)(\.git|\.venv|node_modules|__pycache__|\.?te?mp|scratch)(/|$)|\.(bak|tmp|orig|old|new|log)$"
)

_LONGEST_TEXT = 10_000
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_DELEGATES = ("Task", "Agent")
_PATCHED = re.compile(r"^\*\*\* (Add|Update) File: (.+)(?:\n\*\*\* Move to: (.+))?", re.MULTILINE)
_FILE = r"[`'\"]?([\w./-]{0,120}\w(?:/|[./][\w-]+))[`'\"]?"
_ASKED = re.compile(rf"(?:^|[.,!] |please )(?:rename|move) {_FILE} (?:to|into) {_FILE}[.,]?(?:\s|$)", re.I)
_ABOUT_NAMES = re.compile(r"\b(renam|mov(e|ing)\b|belong|named?\b|(goes|go|live|lives) (in|under)\b)", re.I)
_SKILL_NAME = re.compile(r"[\w:.-]{1,100}")

_REJECTED = re.compile(r"user doesn't want to|rejected by (?:the )?user|\[Request interrupted|user rejected")


class Role(Enum):
    """What a command is for."""

    SETUP = auto()
    CHECK = auto()
    ROUTINE = auto()
    SPECIAL = auto()
    LOOK = auto()  # the command only shows something
    CHORE = auto()  # a commit, a new folder and the like
    VAGUE = auto()  # the command shows which tool is in use, but not what for


class Command(NamedTuple):
    """A shell command, in a form that is the same on any day and any machine."""

    launcher: tuple[str, ...]  # `uv run`, `python -m`
    core: tuple[str, ...]  # the program and its verbs
    arguments: tuple[str, ...]
    variables: tuple[str, ...]  # NAME=value, set for this command
    role: Role

    @property
    def name(self) -> str:
        return " ".join(self.launcher + self.core)

    @property
    def title(self) -> str:
        """Name the command so that `cargo fmt --check` differs from `cargo fmt`."""
        return " ".join([self.name, *(word for word in self.arguments if word in _ONLY_CHECKING)])

    @property
    def job(self) -> str:
        """Name the command so that `pytest`, `.venv/bin/pytest` and `uv run pytest` are equal."""
        words = [program([word]) for word in self.core]
        return " ".join(words[1:] if len(words) > 1 and _INTERPRETER.fullmatch(words[0]) else words)

    @property
    def repairs(self) -> bool:
        """Tell whether the command rewrites files to pass a check, as a formatter does."""
        if set(_ONLY_CHECKING) & set(self.arguments):
            return False
        writes = self.role == Role.CHECK and {"--fix", "--write", "-w"} & set(self.arguments)
        return bool(writes or _FORMATTERS.search(self.job))

    @property
    def domain(self) -> str:
        if re.search("test|jest|mocha|rspec|phpunit", self.job):
            return "testing"
        return "git" if self.job.startswith(("git ", "gh ")) else "workflow"

    def text(self) -> str | None:
        """Return the whole command, or None if it is long, holds a secret or is tied to one machine."""
        words = (*self.variables, *self.arguments)
        if any(_MACHINE_PATH.search(word) or "$(" in word or "REDACTED" in word for word in words):
            return None
        text = " ".join((*self.variables, self.name, *map(shlex.quote, self.arguments)))
        fits = len(text) <= _LONGEST and text.isprintable() and "`" not in text and "|" not in text
        return text if fits and redact(text) == text else None


def read_command(words: list[str], script: str, root: str) -> Command | None:
    """Parse a command. Return None if it only reads or moves files, or runs throwaway code."""
    if _PLUMBING.fullmatch(program(words)) or {"--help", "--version", "-h"} & set(words):
        return None
    variables = _variables(words[0], script, root)
    words = [_local_program(words[0], root), *(_local(word, root) for word in words[1:])]
    if words[0] in ("source", ".", "export"):
        return Command((), (words[0] if words[0] != "." else "source",), tuple(words[1:]), (), Role.SETUP)
    if words[:3] == ["git", "-C", "."]:
        del words[1:3]
    start = _launcher_length(words)
    length = _core_length(words[start:])
    launcher, core = tuple(words[:start]), tuple(words[start : start + length])
    if not core or not all(_WORD.fullmatch(word) and word[0] != "/" for word in launcher + core):
        return None
    command = Command(launcher, core, tuple(words[start + length :]), variables, Role.SPECIAL)
    return command._replace(role=_role(command))


def _role(command: Command) -> Role:
    is_git, verb = command.core[0] == "git", command.core[:2][-1]
    if any(map(_LOOKS.fullmatch, command.core[1:])) or (is_git and _GIT_LOOKS.fullmatch(verb)):
        return Role.LOOK
    if (is_git and not _GIT_STEPS.fullmatch(verb)) or command.job in ("mkdir", "touch"):
        return Role.CHORE
    if _CHECKS.search(command.job):
        return Role.CHECK
    if _ROUTINE.search(command.job):
        return Role.ROUTINE
    lacks_verb = _HAS_VERBS.fullmatch(command.job) or command.core[-1] in ("run", "compose")
    return Role.VAGUE if lacks_verb else Role.SPECIAL


def _local(word: str, root: str) -> str:
    root = root.rstrip("/")
    if not root:
        return word
    return re.sub(rf"(^|[=:]){re.escape(root)}(/|$)", lambda m: m[1] + ("" if m[2] else "."), word) or "."


def _local_program(word: str, root: str) -> str:
    if "/" not in word:
        return word
    if path := inside(word, root):
        return path if path.startswith(".") else f"./{path}"
    return program([word]) if "/bin/" in word else ""


def _variables(first: str, script: str, root: str) -> tuple[str, ...]:
    if "=" not in script:
        return ()
    found = re.search(rf"(?<![^\s;&(])((?:[A-Z_]\w*=[^\s;&|]* +){{1,4}}){re.escape(first)}(?!\S)", script)
    return tuple(_local(word, root) for word in found[1].split()) if found else ()


def _launcher_length(words: list[str]) -> int:
    start = next((n for n in (2, 1) if _LAUNCHER.fullmatch(" ".join(words[:n]))), 0)
    if words[start + 1 : start + 2] == ["-m"] and _INTERPRETER.fullmatch(program(words[start:])):
        return start + 2
    return start


def _core_length(words: list[str]) -> int:
    if not words or words[0].startswith("-"):
        return 0
    length = 1
    runs_file = words[0] == "bun" and "".join(words[1:2]).endswith((".ts", ".js"))
    if runs_file or _INTERPRETER.fullmatch(program(words)):
        if len(words) < 2 or words[1].startswith(("-", "..")):
            return 0
        length = 2
    more = _HAS_VERBS.fullmatch(program(words[length - 1 :]))
    while more and length < min(len(words), 6):
        if words[length] in _SELECTORS and length + 2 < len(words):  # `pnpm --filter web build`
            length += 2
        elif _VERB.fullmatch(words[length]):
            more = _GROUP_VERBS.fullmatch(words[length])
            length += 1
        else:
            break
    return length


def inside(path: str, root: str, folder: str = "") -> str | None:
    """Return `path` relative to `root`, or None if it is outside. A relative path starts at `folder`."""
    path, root = path.replace("\\", "/"), root.replace("\\", "/").rstrip("/")
    if _ABSOLUTE.match(path):
        if not root or not f"{path}/".startswith(f"{root}/"):
            return None
        path, folder = path[len(root) + 1 :], ""
    path = posixpath.normpath(posixpath.join(folder, path))
    return None if path.partition("/")[0] in ("..", "") else path


def project_file(path: str, root: str, folder: str = "") -> str | None:
    """Return `path` relative to the project's root, or None unless it is worth naming in a lesson."""
    found = inside(path, root, folder)
    if found and _PLAIN.fullmatch(found) and not _SCRATCH.search(found) and redact(found) == found:
        return found
    return None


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

"""Reading a shell command: its program and verbs, its arguments, and what it is for."""

import re
import shlex
from enum import Enum, auto
from typing import NamedTuple

from ecc_git.sessions.project_paths import inside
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

"""Drafting a guard from a rule, and trying it on past tool calls."""

import re
import shlex
from collections import Counter
from typing import Any

from ecc_git.records.guard import guard_fields, read_guard
from ecc_git.sessions import observations
from ecc_git.sessions.project import Project
from ecc_git.sessions.tool_calls import Touched
from ecc_git.store.store import Store
from ecc_git.text.advice import read_advice
from ecc_git.text.phrases import one_line

_PROGRAMS = "pip npm npx yarn pnpm bun poetry pipenv conda uv black flake8 pylint prettier eslint jest wget"
_PROGRAM = rf"(?<![a-z-])(?:{'|'.join(_PROGRAMS.split())})(?![a-z-])"
_OTHER_SPELLINGS = {"pip": ["pip3 *", "python* -m pip *"]}
_PHRASES = {
    r"force[- ]?push(?:ing)?|push --force|强制推送|强推": ["git push * --force *", "git push * -f *"],
    r"--no-verify": ["git * --no-verify *"],
    r"\bamend(?:ing)?\b": ["git commit * --amend *"],
}
_QUOTED_COMMAND = r"`([a-z][\w-]*(?: [\w./=-]+)+)`"
_PATH = r"(?a)(?<![\w/.*-])(?:[\w.*-]+/[\w./*-]*|[\w*.-]*\.[a-z]{2,5}\b)"

_BAN_ENDS = (
    r"[;,，；。！]|[.!:](?:\s|$)|\s[-–—]+\s|\b(?:because|since|but|and (?:use|run|edit)|(?:unless|until) I)\b"
)
_BAN = (
    r"(?i)(?:\b(?:never|do not|don['’]t|avoid|stop(?= \w+ing\b)|instead of|rather than)\b|, not\b"
    rf"|不要|禁止|(?<![分特区级识类个])别)((?:`[^`]*`|(?!{_BAN_ENDS})[^`])+)"
)
# All that a ban may say besides what it bans. Another word can turn it round: "never skip `make test`".
_ANY_BAN = (
    "the any a or nor and ever again anymore directly manually yourself here in this repo repository project"
    " 直接 手动 再 或者 或 和"
)
_RUNS = (
    "use using run running call calling execute with plain bare command git commit commits push"
    " 使用 用 运行 执行 命令"
)
_CHANGES = "edit editing modify modifying change changing touch touching write writing 修改 编辑 改动"
_FILES = "file files anything folder directory generated under inside to by hand 目录 文件 下 里 的"


def draft(rule: str, mode: str = "warn") -> dict[str, Any] | None:
    """Draft a guard if the rule bans something that a glob can match everywhere. Otherwise return None."""
    bans = re.findall(_BAN, rule)
    commands = list(dict.fromkeys(glob for ban in bans for glob in _commands(ban, rule)))
    paths = list(dict.fromkeys(glob for ban in bans for glob in _paths(ban)))
    return guard_fields(mode, commands, paths) if commands or paths else None


def _commands(ban: str, rule: str) -> list[str]:
    globs = [f"{command} *" for command in re.findall(_QUOTED_COMMAND, ban)]
    rest = re.sub(_QUOTED_COMMAND, " ", ban).lower()
    if not read_advice(rule).setting:
        globs += [glob for phrase, own in _PHRASES.items() if re.search(phrase, rest) for glob in own]
        for name in re.findall(_PROGRAM, rest):
            globs += [f"{name} *", *_OTHER_SPELLINGS.get(name, ())]
    return globs if _says_only(re.sub("|".join([*_PHRASES, _PROGRAM]), " ", rest), _RUNS) else []


def _paths(ban: str) -> list[str]:
    rest = re.sub(_PATH, " ", ban).lower()
    if _says_only(rest, _FILES) or not _says_only(rest, f"{_CHANGES} {_FILES}"):
        return []
    return [f"{path}**" if path.endswith("/") else path for path in re.findall(_PATH, ban)]


def _says_only(text: str, allowed: str) -> bool:
    known = "|".join(rf"\b{word}\b" if word.isascii() else word for word in f"{allowed} {_ANY_BAN}".split())
    return not re.search(r"\w", re.sub(known, "", text))


def would_have_caught(store: Store, project: Project | None, fields: dict[str, Any]) -> Counter[str]:
    """Count the logged tool calls that the guard matches, in one project or, given None, in all."""
    guard = read_guard(fields) or {"commands": [], "paths": []}
    patterns = [shlex.split(command) for command in guard["commands"]]
    caught: Counter[str] = Counter()
    for seen in observations.projects(store.root):
        if project is None or seen.id == project.id:
            for entry in observations.entries(store.root, seen.id, "event", "tool_start"):
                command, file = entry.get("command", ""), entry.get("file_path", "")
                touched = Touched(entry["tool"], command, file, seen.worktree, seen.worktree)
                if touched.matches(patterns, guard["paths"]):
                    caught[one_line(touched.script or ", ".join(touched.paths), 100)] += 1
    return caught


def described(fields: dict[str, Any]) -> str:
    guard = read_guard(fields) or {}
    return f"{guard['mode']} at " + ", ".join(f"`{glob}`" for glob in guard["commands"] + guard["paths"])

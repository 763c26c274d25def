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
from ecc_git.text.phrases import one_line
from ecc_git.text.tokens import terms

_PROGRAMS = "pip npm npx yarn pnpm bun poetry pipenv conda uv black flake8 pylint prettier eslint jest wget"
_OTHER_SPELLINGS = {"pip": ["pip3 *", "python* -m pip *"]}
_PHRASES = {
    r"force[- ]?push|push --force|强制推送|强推": ["git push * --force *", "git push * -f *"],
    r"--no-verify": ["git * --no-verify *"],
    r"\bamend\b": ["git commit * --amend *"],
}
_BAN = re.compile(
    r"(?:\b(?:never|do not|don['’]t|avoid|stop|instead of|rather than)\b|, not\b|不要|禁止|别)"
    r"((?:`[^`]*`|[^;,，；。`])+)",
    re.IGNORECASE,
)
_CHANGES = re.compile(r"\b(?:edit|modify|change|touch|write)|修改|编辑|改动", re.IGNORECASE)
_PATH = re.compile(r"(?<![\w/.*-])(?:[\w.*-]+/[\w./*-]*|[\w*-]*\.[a-z]{2,5}\b)", re.ASCII)


def draft(rule: str, mode: str = "warn") -> dict[str, Any] | None:
    """Only for a ban that a glob can state. One that holds in some setting alone gets none."""
    from ecc_git.text.advice import read_advice  # its patterns would slow every `instinct add`

    advice = read_advice(rule)
    commands: list[str] = []
    paths: list[str] = []
    for banned in _BAN.findall(rule):
        quoted = [span.strip() for span in re.findall(r"`([^`]+)`", banned)]
        if _CHANGES.search(banned):
            found = (path.rstrip(".") for path in _PATH.findall(banned))
            paths += [f"{path}**" if path.endswith("/") else path for path in found]
        elif spans := [span for span in quoted if re.fullmatch(r"[a-z][\w-]*( [\w./=-]+)+", span)]:
            commands += [f"{span} *" for span in spans]
        elif not advice.setting:
            commands += [
                glob
                for phrase, globs in _PHRASES.items()
                if re.search(phrase, banned, re.I)
                for glob in globs
            ]
            for name in _PROGRAMS.split():
                if advice.unwanted - set(terms("run")) == set(terms(name)):
                    commands += [f"{name} *", *_OTHER_SPELLINGS.get(name, ())]
    return guard_fields(mode, list(dict.fromkeys(commands)), paths) if commands or paths else None


def would_have_caught(store: Store, project: Project | None, fields: dict[str, Any]) -> Counter[str]:
    """The calls in the hook's log that it matches; without a project, in all."""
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

"""Habits in shell commands: fixes for an error, preferences among tools, and sequences of commands."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ecc_git.suggest.mining.commands import Command, Role
from ecc_git.suggest.mining.sighting import Sighting, listed, seen
from ecc_git.suggest.mining.steps import Change, Outcome, Run, Step, Turn
from ecc_git.text.shell import program

_FIX_REACH = 8  # steps after the failure
_MOST_REMEDIES = 2
# Getting past a safeguard is no fix to teach.
_OVERRIDE = re.compile(r"--force.*|-f|--no-verify|--break-system-packages|--insecure|-k|--skip.*|--ignore.*")
_COSMETIC = re.compile(r"-[qvsx]+|--(quiet|verbose|silent|no-color|tb=.*)")

_SWITCH_REACH = 4  # steps from giving up one tool to using the other
_STEADY = 3  # uses in a session that show a preference without a switch

_LONGEST_WORKFLOW = 6
_CHECKLIST = 3  # this many checks in a fixed order are more than "edit, then test"


def fixes(steps: Sequence[Step]) -> Iterator[Sighting]:
    """Yield what fixed each failed command: another form of the command, or a step run before it."""
    for at, step in enumerate(steps):
        if isinstance(step, Run) and step.outcome == Outcome.FAILED:
            yield from _fix(step, steps[at + 1 : at + 1 + _FIX_REACH])


def _fix(failure: Run, later: Sequence[Step]) -> Iterator[Sighting]:
    broken = _culprit(failure)
    if broken.role in (Role.SETUP, Role.VAGUE):
        return
    between: list[Command] = []
    for step in later:
        if isinstance(step, Change):
            return  # editing the code until it passes is the job, not a habit
        if not isinstance(step, Run):
            continue
        if step.outcome != Outcome.PASSED:
            if broken in step.commands:
                return  # the later failure gets its own search, so retries count once
            continue
        for command in step.commands:
            if _is_switch(broken, command):
                return  # a tool preference
            if command.job == broken.job:
                same = (command.name, command.variables) == (broken.name, broken.variables)
                same = same and _plain(command) == _plain(broken)
                yield from _prepared(failure, broken, between) if same else _changed(failure, broken, command)
                return
            if command.role != Role.CHECK and command not in failure.commands and command not in between:
                between.append(command)


def _culprit(failure: Run) -> Command:
    missing = failure.error.partition(": command not found")[0]
    return next((c for c in failure.commands if c.name.split()[0] == missing), failure.commands[-1])


def _plain(command: Command) -> list[str]:
    return [word for word in command.arguments if not _COSMETIC.fullmatch(word)]


def _trigger(failure: Run, name: str) -> str:
    return f"when `{name}` fails" + (f' with "{failure.error}"' if failure.error else "")


def _prepared(failure: Run, broken: Command, remedies: list[Command]) -> Iterator[Sighting]:
    texts = [text for remedy in remedies if (text := remedy.text())]
    if not 0 < len(texts) == len(remedies) <= _MOST_REMEDIES:
        return
    if any(_OVERRIDE.fullmatch(word) for remedy in remedies for word in remedy.arguments if word != "-f"):
        return
    action = f"Run {listed(texts)} before `{broken.name}`."
    parts = (broken.job, "after", *texts)
    yield seen("fix", parts, _trigger(failure, broken.name), action, broken.domain, failure.skill)


def _changed(failure: Run, broken: Command, working: Command) -> Iterator[Sighting]:
    """Yield a fix by a changed command. Arguments that both forms share are the task's, and are left out."""
    dropped = tuple(word for word in _plain(broken) if word not in working.arguments)
    added = tuple(word for word in _plain(working) if word not in broken.arguments)
    if any(words and not words[0].startswith("-") for words in (dropped, added)):
        return  # the command was run on another target
    if any(map(_OVERRIDE.fullmatch, added)) or (broken.role == Role.CHECK and not failure.error):
        return  # a check also passes when it is told to check less
    old, new = broken._replace(arguments=dropped).text(), working._replace(arguments=added).text()
    if old and new and old != new:
        if not (added or dropped) and (programs := _other_program(broken, working)):
            old, new = programs
        action = f"Run `{new}` instead of `{old}`."
        yield seen("fix", (old, "as", new), _trigger(failure, old), action, broken.domain, failure.skill)


def _other_program(broken: Command, working: Command) -> tuple[str, str] | None:
    """Return the two programs if only they differ, so that `python3` for `python` is one habit."""
    (old, *rest), (new, *same) = broken.name.split(), working.name.split()
    return (old, new) if rest == same and broken.variables == working.variables else None


class Family(NamedTuple):
    job: str
    domain: str
    tools: tuple[str, ...]  # the first is what an agent reaches for unprompted


_FAMILIES = (
    Family("managing Python packages", "tooling", ("pip", "uv", "poetry", "pipenv", "pdm", "conda")),
    Family("managing JavaScript packages and scripts", "tooling", ("npm", "pnpm", "yarn", "bun")),
    Family("running Python tests", "testing", ("pytest", "unittest")),
    Family("running JavaScript tests", "testing", ("jest", "vitest", "mocha")),
    Family("formatting Python", "code-style", ("black", "ruff format", "yapf", "autopep8")),
    Family("linting Python", "code-style", ("flake8", "ruff check", "pylint")),
    Family("checking Python types", "code-style", ("mypy", "pyright", "ty")),
    Family("linting JavaScript", "code-style", ("eslint", "biome", "oxlint")),
    Family("running containers", "tooling", ("docker", "podman", "nerdctl")),
    Family("running Docker Compose", "tooling", ("docker compose", "docker-compose")),
    Family("managing infrastructure", "tooling", ("terraform", "tofu")),
    Family("running project tasks", "tooling", ("make", "just", "task")),
)
_FAMILY_OF = {tool: family for family in _FAMILIES for tool in family.tools}
_ALIASES = {"pip3": "pip", "npx": "npm", "bunx": "bun", "uvx": "uv"}


def preferences(steps: Sequence[Step]) -> Iterator[Sighting]:
    uses: dict[Family, list[tuple[int, str, Run]]] = {}
    for at, step in enumerate(steps):
        if not isinstance(step, Run):
            continue
        for command in step.commands:
            for family, tool in _tools(command).items():
                uses.setdefault(family, []).append((at, tool, step))
    for family, used in uses.items():
        yield from _preference(family, used, steps)


def _is_switch(old: Command, new: Command) -> bool:
    before = _tools(old)
    return any(before.get(family, tool) != tool for family, tool in _tools(new).items())


def _tools(command: Command) -> dict[Family, str]:
    job = command.job.split()
    names = (program(command.name.split()), *job[:1], " ".join(job[:2]))
    tools = (_ALIASES.get(name, name) for name in names)
    return {_FAMILY_OF[tool]: tool for tool in tools if tool in _FAMILY_OF}


def _preference(
    family: Family, used: list[tuple[int, str, Run]], steps: Sequence[Step]
) -> Iterator[Sighting]:
    worked = [(at, tool, run) for at, tool, run in used if run.outcome == Outcome.PASSED]
    if not worked:
        return
    _, winner, last = worked[-1]
    trigger, parts = f"when {family.job}", (family.job, winner)
    switches = [
        seen("tool", parts, trigger, f"Use `{winner}` instead of `{tool}`.", family.domain, after.skill)
        for (at, tool, run), (next_at, next_tool, after) in pairwise(used)
        if tool != winner == next_tool
        and (
            (run.outcome != Outcome.PASSED and next_at - at <= _SWITCH_REACH)
            or _is_asked_for(winner, steps[at:next_at])
        )
    ]
    yield from switches
    alone = all(tool == winner for _, tool, _ in used)
    if alone and len(worked) >= _STEADY and winner != family.tools[0] and family.domain == "tooling":
        action = f"Use `{winner}` instead of `{family.tools[0]}`."
        yield seen("tool", parts, trigger, action, family.domain, last.skill)


def _is_asked_for(tool: str, steps: Sequence[Step]) -> bool:
    named = re.compile(rf"\b{re.escape(tool.split()[0])}\b", re.IGNORECASE)
    return any(isinstance(step, Turn) and named.search(step.text) for step in steps)


def workflows(steps: Sequence[Step]) -> Iterator[Sighting]:
    """Yield every part of each command sequence, since only other sessions show which part is the habit."""
    for stretch in _stretches(steps):
        for start, (_, skill) in enumerate(stretch):
            for end in range(start + 2, min(start + _LONGEST_WORKFLOW, len(stretch)) + 1):
                commands = [command for command, _ in stretch[start:end]]
                if _is_distinctive(commands):
                    yield _workflow(commands, skill)


def _stretches(steps: Sequence[Step]) -> Iterator[list[tuple[Command, str]]]:
    """Yield the runs of commands that passed with no edit, failure or prompt between them."""
    stretch: list[tuple[Command, str]] = []
    for step in steps:
        if isinstance(step, Run) and step.outcome == Outcome.PASSED:
            for command in step.commands:
                if command.role not in (Role.SETUP, Role.VAGUE) and not (
                    stretch and stretch[-1][0].job == command.job
                ):
                    stretch.append((command, step.skill))
        else:
            yield stretch
            stretch = []
    yield stretch


def _is_distinctive(commands: list[Command]) -> bool:
    roles = [command.role for command in commands]
    distinct = len({command.job for command in commands}) == len(commands)
    return distinct and (Role.SPECIAL in roles or roles.count(Role.CHECK) >= _CHECKLIST)


def _workflow(commands: list[Command], skill: str) -> Sighting:
    names = [command.name for command in commands]
    checks = all(command.role == Role.CHECK for command in commands)
    trigger = "when checking a change" if checks else f"when running `{names[0]}`"
    action = "Run " + ", then ".join(f"`{name}`" for name in names) + "."
    return seen("workflow", [command.job for command in commands], trigger, action, "workflow", skill)

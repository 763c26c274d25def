"""Which of several tools for the same job is the one to use."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ecc_git.suggest.mining.commands import Command
from ecc_git.suggest.mining.sighting import Sighting, seen
from ecc_git.suggest.mining.steps import PASSED, Run, Step, Turn
from ecc_git.text.shell import program

_REACH = 4  # steps from giving up one tool to using the other
_STEADY = 3  # uses in a session that show a preference without a switch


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


def is_switch(old: Command, new: Command) -> bool:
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
    worked = [(at, tool, run) for at, tool, run in used if run.outcome == PASSED]
    if not worked:
        return
    _, winner, last = worked[-1]
    trigger, parts = f"when {family.job}", (family.job, winner)
    switches = [
        seen("tool", parts, trigger, f"Use `{winner}` instead of `{tool}`.", family.domain, after.skill)
        for (at, tool, run), (next_at, next_tool, after) in pairwise(used)
        if tool != winner == next_tool
        and ((run.outcome != PASSED and next_at - at <= _REACH) or _is_asked_for(winner, steps[at:next_at]))
    ]
    yield from switches
    alone = all(tool == winner for _, tool, _ in used)
    if alone and len(worked) >= _STEADY and winner != family.tools[0] and family.domain == "tooling":
        action = f"Use `{winner}` instead of `{family.tools[0]}`."
        yield seen("tool", parts, trigger, action, family.domain, last.skill)


def _is_asked_for(tool: str, steps: Sequence[Step]) -> bool:
    named = re.compile(rf"\b{re.escape(tool.split()[0])}\b", re.IGNORECASE)
    return any(isinstance(step, Turn) and named.search(step.text) for step in steps)

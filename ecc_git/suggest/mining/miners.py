"""Finding sightings in a session: tool choices, naming, and files changed together."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from ecc_git.detect.failures.errors import error_lines
from ecc_git.sessions.commands import Command
from ecc_git.sessions.events import Event
from ecc_git.sessions.steps import Change, Move, Outcome, Run, Step, Turn, read_steps
from ecc_git.suggest.mining.recurrence import Sighting, files_wording, seen, tallied
from ecc_git.text.shell import program

_SWITCH_REACH = 4  # steps from giving up one tool to using the other
_STEADY = 3  # uses in a session that show a preference without a switch


def sightings(events: Sequence[Event], root: str) -> list[Sighting]:
    """Return the sightings of one session, each key once. `root` is the project's folder."""
    steps = [step for step in read_steps(events, root) if not isinstance(step, Run) or step.commands]
    miners = (preferences, conventions, companions)
    return [sighting for miner in miners for sighting in tallied(miner(steps))]


class Family(NamedTuple):
    job: str
    domain: str
    tools: tuple[str, ...]  # the first is what an agent reaches for unprompted


Uses = list[tuple[int, str, Run]]  # the number of the step, the tool, and the run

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
    uses: dict[Family, Uses] = {}
    for at, step in enumerate(steps):
        if isinstance(step, Run):
            for command in step.commands:
                for family, tool in _tools(command).items():
                    uses.setdefault(family, []).append((at, tool, step))
    for family, used in uses.items():
        yield from _preference(family, used, steps)


def _tools(command: Command) -> dict[Family, str]:
    job = command.job.split()
    names = (program(command.name.split()), *job[:1], " ".join(job[:2]))
    tools = (_ALIASES.get(name, name) for name in names)
    return {_FAMILY_OF[tool]: tool for tool in tools if tool in _FAMILY_OF}


def _preference(family: Family, used: Uses, steps: Sequence[Step]) -> Iterator[Sighting]:
    worked = [(at, tool, run) for at, tool, run in used if run.outcome == Outcome.PASSED]
    if not worked:
        return
    winner = worked[-1][1]
    trigger, parts = f"when {family.job}", (family.job, winner)
    for (at, tool, run), (next_at, next_tool, _) in pairwise(used):
        # A switch after an error that can be quoted is a lesson from a failure.
        is_explained = run.outcome == Outcome.FAILED and error_lines(run.output, has_failed=True)
        gave_up = run.outcome != Outcome.PASSED and not is_explained and next_at - at <= _SWITCH_REACH
        if tool != winner == next_tool and (gave_up or _is_asked_for(winner, steps[at:next_at])):
            action = f"Use `{winner}` instead of `{tool}`."
            yield seen("tool", parts, trigger, action, family.domain)
    alone = all(tool == winner for _, tool, _ in used)
    if alone and len(worked) >= _STEADY and winner != family.tools[0] and family.domain == "tooling":
        action = f"Use `{winner}` instead of `{family.tools[0]}`."
        yield seen("tool", parts, trigger, action, family.domain)


def _is_asked_for(tool: str, steps: Sequence[Step]) -> bool:
    named = re.compile(rf"\b{re.escape(tool.split()[0])}\b", re.IGNORECASE)
    return any(isinstance(step, Turn) and named.search(step.text) for step in steps)


_STYLES = (
    ("snake_case", re.compile(r"[a-z\d]+(_[a-z\d]+)+")),
    ("kebab-case", re.compile(r"[a-z\d]+(-[a-z\d]+)+")),
    ("camelCase", re.compile(r"[a-z][a-z\d]*([A-Z][a-z\d]+)+")),
    ("PascalCase", re.compile(r"([A-Z][a-z\d]+)+")),
    ("UPPER_CASE", re.compile(r"[A-Z\d]+(_[A-Z\d]+)*")),
    ("lower case", re.compile(r"[a-z\d]+")),
)
_NAME = re.compile(r"((?:test|spec)[_-])?(.[^.]*?)((?:[_-](?:test|spec))?\..+)")

_SWEEP = 6  # a request that changes more files ties no two of them together
# Tests, lock files and notes go with any change.
_ANY_WORK = re.compile(
    r"(^|/)(tests?|__tests__|spec)/|(^|/)test_|[._](test|spec)\.|[.-]lock(\.\w+)?$|go\.sum$"
    r"|(^|/)(\.gitignore|(README|CLAUDE|AGENTS|TODO|PLAN)\.md)$"
)
_CODE = re.compile(r"\.(py|[cm]?[jt]sx?|go|rs|java|kt|rb|php|swift|cs|[ch](pp)?|cc|vue|svelte|s?css|html)$")


def conventions(steps: Sequence[Step]) -> Iterator[Sighting]:
    first: dict[tuple[str, str], Sighting] = {}  # a rename that is asked for and then carried out counts once
    for move in (step for step in steps if isinstance(step, Move)):
        for sighting in _conventions(move):
            first.setdefault((sighting.key, posixpath.basename(move.old)), sighting)
    yield from first.values()


def _conventions(move: Move) -> Iterator[Sighting]:
    (old_folder, old_name), (folder, name) = posixpath.split(move.old), posixpath.split(move.new)
    old, new = _NAME.fullmatch(old_name), _NAME.fullmatch(name)
    if not old or not new or _letters(old[2]) != _letters(new[2]):
        return  # a new name for a new meaning follows no convention
    old_shape, shape = (f"{parts[1] or ''}*{parts[3]}" for parts in (old, new))
    rules = []
    if folder and folder != old_folder:
        rules.append((("folder", shape, folder), shape, f"Put new `{shape}` files in `{folder}/`."))
    if shape != old_shape:
        action = f"Name such files `{shape}`, not `{old_shape}`."
        rules.append((("shape", old_shape, shape), old_shape, action))
    style = next((style for style, pattern in _STYLES if pattern.fullmatch(new[2])), None)
    if style and old[2] != new[2]:
        ending = f"*{posixpath.splitext(name)[1]}"
        rules.append((("style", ending, style), ending, f"Name `{ending}` files in {style}."))
    for parts, files, action in rules:
        yield seen("naming", parts, f"when creating a `{files}` file", action, "code-style")


def _letters(stem: str) -> str:
    return re.sub(r"[ _-]", "", stem).lower()


def companions(steps: Sequence[Step]) -> Iterator[Sighting]:
    requests = [changed for changed in _requests(steps) if len(changed) <= _SWEEP]
    new = {step.path for step in steps if isinstance(step, Change) and step.is_new}
    alone = Counter(path for changed in requests for path in changed)
    pairs = [pair for changed in requests for pair in combinations(sorted(changed), 2)]
    both = Counter(pairs)
    for pair in pairs:
        is_usual = 2 * both[pair] > max(alone[path] for path in pair)
        if is_usual and new.isdisjoint(pair) and not _is_obvious(*pair):
            yield seen("files", pair, *files_wording(pair), "workflow")


def _requests(steps: Sequence[Step]) -> Iterator[set[str]]:
    """Yield the files that were changed for each request of the person."""
    changed: set[str] = set()
    for step in steps:
        if isinstance(step, Turn):
            yield changed
            changed = set()
        elif isinstance(step, Change) and step.path:
            changed.add(step.path)
    yield changed


def _is_obvious(first: str, second: str) -> bool:
    if _ANY_WORK.search(first) or _ANY_WORK.search(second):
        return True
    # Neighbouring source files change together for as long as one feature is in the works.
    outer, inner = sorted(f"{posixpath.dirname(path)}/" for path in (first, second))
    return inner.startswith(outer) and all(map(_CODE.search, (first, second)))

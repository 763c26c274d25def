"""Finding sightings in a session: fixes, tool choices, workflows, naming, and files changed together."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from ecc_git.sessions.events import Event
from ecc_git.suggest.mining.recurrence import Sighting, files_wording, listed, seen, tallied
from ecc_git.suggest.mining.steps import Change, Command, Move, Outcome, Role, Run, Step, Turn, read_steps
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


def sightings(events: Sequence[Event], root: str) -> list[Sighting]:
    """Return the sightings of one session, each key once. `root` is the project's folder."""
    steps = read_steps(events, root)
    miners = (fixes, preferences, conventions, workflows, companions)
    return [sighting for miner in miners for sighting in tallied(miner(steps))]


def fixes(steps: Sequence[Step]) -> Iterator[Sighting]:
    """Yield what fixed each failed command: another form of the command, or a step run before it."""
    for at, step in enumerate(steps):
        if isinstance(step, Run) and step.outcome == Outcome.FAILED:
            yield from _fix(step, steps[at + 1 : at + 1 + _FIX_REACH])


def _fix(failure: Run, later: Sequence[Step]) -> Iterator[Sighting]:
    missing = failure.error.partition(": command not found")[0]
    broken = next((c for c in failure.commands if c.name.split()[0] == missing), failure.commands[-1])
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
        (old_program, *old_verbs), (new_program, *new_verbs) = broken.name.split(), working.name.split()
        if not (added or dropped) and old_verbs == new_verbs and broken.variables == working.variables:
            old, new = old_program, new_program  # so that `python3` for `python` is one habit
        action = f"Run `{new}` instead of `{old}`."
        yield seen("fix", (old, "as", new), _trigger(failure, old), action, broken.domain, failure.skill)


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


def _is_switch(old: Command, new: Command) -> bool:
    before = _tools(old)
    return any(before.get(family, tool) != tool for family, tool in _tools(new).items())


def _tools(command: Command) -> dict[Family, str]:
    job = command.job.split()
    names = (program(command.name.split()), *job[:1], " ".join(job[:2]))
    tools = (_ALIASES.get(name, name) for name in names)
    return {_FAMILY_OF[tool]: tool for tool in tools if tool in _FAMILY_OF}


def _preference(family: Family, used: Uses, steps: Sequence[Step]) -> Iterator[Sighting]:
    worked = [(at, tool, run) for at, tool, run in used if run.outcome == Outcome.PASSED]
    if not worked:
        return
    _, winner, last = worked[-1]
    trigger, parts = f"when {family.job}", (family.job, winner)
    for (at, tool, run), (next_at, next_tool, after) in pairwise(used):
        gave_up = run.outcome != Outcome.PASSED and next_at - at <= _SWITCH_REACH
        if tool != winner == next_tool and (gave_up or _is_asked_for(winner, steps[at:next_at])):
            action = f"Use `{winner}` instead of `{tool}`."
            yield seen("tool", parts, trigger, action, family.domain, after.skill)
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
                yield from _workflow(commands, skill)


def _stretches(steps: Sequence[Step]) -> Iterator[list[tuple[Command, str]]]:
    """Yield the runs of commands that passed with no edit, failure or prompt between them."""
    stretch: list[tuple[Command, str]] = []
    for step in steps:
        if isinstance(step, Run) and step.outcome == Outcome.PASSED:
            for command in step.commands:
                repeats = stretch and stretch[-1][0].job == command.job
                if command.role not in (Role.SETUP, Role.VAGUE) and not repeats:
                    stretch.append((command, step.skill))
        else:
            yield stretch
            stretch = []
    yield stretch


def _workflow(commands: list[Command], skill: str) -> Iterator[Sighting]:
    """Yield the sequence if it is distinctive, with no job twice and more than routine commands."""
    jobs, roles = [command.job for command in commands], [command.role for command in commands]
    if len(set(jobs)) == len(jobs) and (Role.SPECIAL in roles or roles.count(Role.CHECK) >= _CHECKLIST):
        names = [f"`{command.name}`" for command in commands]
        trigger = "when checking a change" if set(roles) == {Role.CHECK} else f"when running {names[0]}"
        yield seen("workflow", jobs, trigger, f"Run {', then '.join(names)}.", "workflow", skill)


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
        yield seen("naming", parts, f"when creating a `{files}` file", action, "code-style", move.skill)


def _letters(stem: str) -> str:
    return re.sub(r"[ _-]", "", stem).lower()


def companions(steps: Sequence[Step]) -> Iterator[Sighting]:
    requests = [changed for changed in _requests(steps) if len(changed) <= _SWEEP]
    new = {step.path for step in steps if isinstance(step, Change) and step.is_new}
    alone = Counter(path for changed in requests for path in changed)
    pairs = [(pair, changed[pair[0]]) for changed in requests for pair in combinations(sorted(changed), 2)]
    both = Counter(pair for pair, _ in pairs)
    for pair, skill in pairs:
        is_usual = 2 * both[pair] > max(alone[path] for path in pair)
        if is_usual and new.isdisjoint(pair) and not _is_obvious(*pair):
            yield seen("files", pair, *files_wording(pair), "workflow", skill)


def _requests(steps: Sequence[Step]) -> Iterator[dict[str, str]]:
    """Yield, for each request of the person, the files changed and the skill in use for each."""
    changed: dict[str, str] = {}
    for step in steps:
        if isinstance(step, Turn):
            yield changed
            changed = {}
        elif isinstance(step, Change) and step.path:
            changed[step.path] = step.skill
    yield changed


def _is_obvious(first: str, second: str) -> bool:
    if _ANY_WORK.search(first) or _ANY_WORK.search(second):
        return True
    # Neighbouring source files change together for as long as one feature is in the works.
    outer, inner = sorted(f"{posixpath.dirname(path)}/" for path in (first, second))
    return inner.startswith(outer) and all(map(_CODE.search, (first, second)))

"""Commands that are run one after the other, time and again."""

from collections.abc import Iterator, Sequence

from ecc_git.suggest.mining.commands import CHECK, SETUP, SPECIAL, VAGUE, Command
from ecc_git.suggest.mining.sighting import Sighting, seen
from ecc_git.suggest.mining.steps import PASSED, Run, Step

_LONGEST = 6
_CHECKLIST = 3  # this many checks in a fixed order are more than "edit, then test"


def workflows(steps: Sequence[Step]) -> Iterator[Sighting]:
    """Every part of a sequence is a sighting: only other sessions can tell which part is the habit."""
    for stretch in _stretches(steps):
        for start, (_, skill) in enumerate(stretch):
            for end in range(start + 2, min(start + _LONGEST, len(stretch)) + 1):
                commands = [command for command, _ in stretch[start:end]]
                if _is_telling(commands):
                    yield _sighting(commands, skill)


def _stretches(steps: Sequence[Step]) -> Iterator[list[tuple[Command, str]]]:
    """Commands that passed with no edit, failure or word from the person between them."""
    stretch: list[tuple[Command, str]] = []
    for step in steps:
        if isinstance(step, Run) and step.outcome == PASSED:
            for command in step.commands:
                if command.role not in (SETUP, VAGUE) and not (stretch and stretch[-1][0].job == command.job):
                    stretch.append((command, step.skill))
        else:
            yield stretch
            stretch = []
    yield stretch


def _is_telling(commands: list[Command]) -> bool:
    roles = [command.role for command in commands]
    distinct = len({command.job for command in commands}) == len(commands)
    return distinct and (SPECIAL in roles or roles.count(CHECK) >= _CHECKLIST)


def _sighting(commands: list[Command], skill: str) -> Sighting:
    names = [command.name for command in commands]
    checks = all(command.role == CHECK for command in commands)
    trigger = "when checking a change" if checks else f"when running `{names[0]}`"
    action = "Run " + ", then ".join(f"`{name}`" for name in names) + "."
    return seen("workflow", [command.job for command in commands], trigger, action, "workflow", skill)

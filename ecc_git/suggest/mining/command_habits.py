"""An error and what fixed it: another form of the command, or a step after which it passed."""

import re
from collections.abc import Iterator, Sequence

from ecc_git.suggest.mining.commands import CHECK, SETUP, VAGUE, Command
from ecc_git.suggest.mining.rivals import is_switch
from ecc_git.suggest.mining.sighting import Sighting, listed, seen
from ecc_git.suggest.mining.steps import FAILED, PASSED, Change, Run, Step

_REACH = 8  # steps after the failure
_MOST_REMEDIES = 2
# Getting past a safeguard is no fix to teach.
_OVERRIDE = re.compile(r"--force.*|-f|--no-verify|--break-system-packages|--insecure|-k|--skip.*|--ignore.*")
_COSMETIC = re.compile(r"-[qvsx]+|--(quiet|verbose|silent|no-color|tb=.*)")


def fixes(steps: Sequence[Step]) -> Iterator[Sighting]:
    for at, step in enumerate(steps):
        if isinstance(step, Run) and step.outcome == FAILED:
            yield from _fix(step, steps[at + 1 : at + 1 + _REACH])


def _fix(failure: Run, later: Sequence[Step]) -> Iterator[Sighting]:
    broken = _culprit(failure)
    if broken.role in (SETUP, VAGUE):
        return
    between: list[Command] = []
    for step in later:
        if isinstance(step, Change):
            return  # editing the code until it passes is the job, not a habit
        if not isinstance(step, Run):
            continue
        if step.outcome != PASSED:
            if broken in step.commands:
                return  # that failure is followed up in its own right, so retries count once
            continue
        for command in step.commands:
            if is_switch(broken, command):
                return  # a tool preference
            if command.job == broken.job:
                same = (command.name, command.variables) == (broken.name, broken.variables)
                same = same and _plain(command) == _plain(broken)
                yield from _prepared(failure, broken, between) if same else _changed(failure, broken, command)
                return
            if command.role != CHECK and command not in failure.commands and command not in between:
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
    """Arguments that both forms share are the day's work, and are left out."""
    dropped = tuple(word for word in _plain(broken) if word not in working.arguments)
    added = tuple(word for word in _plain(working) if word not in broken.arguments)
    if any(words and not words[0].startswith("-") for words in (dropped, added)):
        return  # it was run on something else
    if any(map(_OVERRIDE.fullmatch, added)) or (broken.role == CHECK and not failure.error):
        return  # a check also passes when it is told to check less
    old, new = broken._replace(arguments=dropped).text(), working._replace(arguments=added).text()
    if old and new and old != new:
        if not (added or dropped) and (programs := _other_program(broken, working)):
            old, new = programs
        action = f"Run `{new}` instead of `{old}`."
        yield seen("fix", (old, "as", new), _trigger(failure, old), action, broken.domain, failure.skill)


def _other_program(broken: Command, working: Command) -> tuple[str, str] | None:
    """`python3` for `python` is one habit, whichever script is run."""
    (old, *rest), (new, *same) = broken.name.split(), working.name.split()
    return (old, new) if rest == same and broken.variables == working.variables else None

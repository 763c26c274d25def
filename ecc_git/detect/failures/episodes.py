"""Finding, in one session, each command that failed and then passed although no code was edited."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from ecc_git.detect.failures.errors import error_lines
from ecc_git.sessions.commands import Command, Role
from ecc_git.sessions.steps import Change, Outcome, Run, Step
from ecc_git.text.error_lines import appears, is_source_file
from ecc_git.text.harm import is_harmful
from ecc_git.text.phrases import listed_as_code, one_line
from ecc_git.text.quotes import cleaned
from ecc_git.text.secrets import redact

_REACH = 12  # steps after the failure
_MOST_BETWEEN, _MOST_REMEDIES = 3, 2
LONGEST_SCRIPT = 500
_COSMETIC = re.compile(r"-[qvsx]+|--(quiet|verbose|silent|no-color|tb=.*)")
_NARROWING = (
    "-k",
    "-m",
    "-t",
    "-run",
    "-short",
    "--",
    "--lf",
    "--last-failed",
    "--grep",
    "--exclude",
    "--only",
)
_NO_REMEDY = ("git add", "git commit")  # these only carry on with the work
_NO_SUCH_TASK = re.compile(
    r"missing script|no rule to make target|no (?:such )?task|not contain recipe", re.I
)
_SORTS_OF_CHECK = ("test|jest|mocha|rspec", "type|tsc|mypy|pyright", "lint|clippy|flake8|ruff check")


class Fix(NamedTuple):
    """A fix that is plain enough to be stated without a model."""

    key: str  # equal for the same fix in another session
    text: str
    general: str  # the text without the names of that day's source files
    is_named: bool  # whether the failure's own output names the fix


class Episode(Struct):
    """A failure and how it ended. The scripts are whole, without secrets or this machine's folders."""

    call: str
    time: float | None
    name: str  # of the command that failed, such as `npm run build`
    errors: list[str]
    failed: str
    between: list[str]
    passed: str
    fix: Fix | None
    domain: str
    skill: str
    # The rest is set if the code was changed, or the command was not seen to pass. Then `passed` may be "".
    needs_reader: bool = False
    remarks: list[str] = []  # what the agent said of the failure


def episodes(every: Sequence[Step], root: str) -> list[Episode]:
    """Return the episodes of one session. `root` is the project's folder."""
    # Reading files uses up none of the reach. A deletion stays, since it may be what helped.
    steps = [one for one in every if not isinstance(one, Run) or one.every or is_harmful(one.script)]
    found: list[Episode] = []
    for at, step in enumerate(steps):
        if isinstance(step, Run) and step.every and (errors := _errors_of(step)):
            found += _search(step, errors, steps[at + 1 : at + 1 + _REACH], root)
    return found


def _errors_of(run: Run) -> list[str]:
    # What a successful `git log` or `gh pr view` prints is content, even if it speaks of errors.
    if run.outcome == Outcome.STOPPED or (run.outcome == Outcome.PASSED and not run.commands):
        return []
    return error_lines(run.output, has_failed=run.outcome == Outcome.FAILED)


def _search(failure: Run, errors: list[str], later: Sequence[Step], root: str) -> Iterator[Episode]:
    """Yield the failure's episode, if the command passes in the steps that follow."""
    broken = broken_command(failure, errors[0])
    if broken.role in (Role.SETUP, Role.VAGUE):
        return
    between: list[Run] = []
    remedies: list[Command] = []
    for step in later:
        if isinstance(step, Change):
            return  # editing the code until it passes is the job, and teaches nothing
        if not isinstance(step, Run) or step.outcome == Outcome.STOPPED:
            continue
        working = next((command for command in step.every if is_retry(broken, command)), None)
        if not working and _NO_SUCH_TASK.search(errors[0]):
            working = next((command for command in step.every if _stands_in(broken, command)), None)
        gone = [error for error in errors if not appears(error, step.output)]
        # A line that a command also prints when it truly passes was never the cause.
        is_proven = failure.outcome == Outcome.FAILED and "|" not in step.script
        if step.outcome == Outcome.FAILED or not gone or (gone != errors and not is_proven):
            if working:
                return  # the later failure gets its own search, so retries count once
            continue
        before = step.every[: step.every.index(working)] if working else step.every
        new = [c for c in before if _may_be_remedy(c) and c not in (*failure.every, *remedies)]
        remedies += new
        if not working:
            between += [step] if new or is_harmful(step.script) else []
            continue
        scripts = list(portable([run.script for run in (failure, *between, step)], root))
        if len(between) > _MOST_BETWEEN or any(map(is_harmful, scripts)):
            return
        if ("|" in step.script and _errors_of(step)) or _does_other_work(broken, working):
            return
        is_same_form = (broken.name, broken.variables) == (working.name, working.variables)
        if is_same_form and remedies and not _lacking(broken, working):
            fix = _prepared(failure, broken, remedies)
        elif is_same_form and failure.outcome == Outcome.PASSED and not _is_refused_option(broken, errors):
            return  # with its exit code hidden, a command may only have printed something else
        elif _is_same(broken, working) and step.folder == failure.folder:
            return  # it passed by chance
        else:
            fix = _changed(failure, broken, working, step.folder)
        if fix and any(redact(text) != text for text in (fix.key, fix.text, fix.general)):
            fix = None  # a secret can stand where a program, a verb or a folder is expected
        failed, *run_between, passed = (one_line(text, LONGEST_SCRIPT) for text in scripts)
        name = cleaned(broken.title)
        yield Episode(
            failure.id,
            failure.time,
            name,
            gone,
            failed,
            run_between,
            passed,
            fix,
            broken.domain,
            failure.skill,
        )
        return


def broken_command(failure: Run, error: str) -> Command:
    """Guess which command of a script failed: the first that the error's line names, or else the last."""
    commands = failure.commands or failure.every
    line = next((line for line in failure.output.splitlines() if appears(error, line)), "")
    named = set(re.findall(r"[\w-]+", line))
    return next(
        (c for c in commands if named & {c.name.split()[0], c.core[-1]} and not c.repairs), commands[-1]
    )


def is_retry(broken: Command, command: Command) -> bool:
    """Tell whether a command does the job of the broken one, perhaps with another program."""
    if command.repairs and not broken.repairs:
        return False
    old, new = broken.job.replace("-", " ").split(), command.job.replace("-", " ").split()
    return old == new[-len(old) :] or (len(old) > 1 and old[1:] == new[1:] and broken.role != Role.LOOK)


def _stands_in(missing: Command, command: Command) -> bool:
    """Tell whether a command makes the same sort of check as a task that the project does not have."""
    return not command.repairs and any(
        re.search(sort, missing.job) and re.search(sort, command.job) for sort in _SORTS_OF_CHECK
    )


def _may_be_remedy(command: Command) -> bool:
    return command.repairs or (command.role not in (Role.CHECK, Role.LOOK) and command.job not in _NO_REMEDY)


def _plain(command: Command) -> list[str]:
    return [word for word in command.arguments if not _COSMETIC.fullmatch(word)]


def _is_same(old: Command, new: Command) -> bool:
    return (old.name, old.variables, _plain(old)) == (new.name, new.variables, _plain(new))


def _lacking(command: Command, other: Command) -> tuple[str, ...]:
    return tuple(word for word in _plain(command) if word not in other.arguments)


def _is_refused_option(command: Command, errors: list[str]) -> bool:
    return any(word.startswith("--") and word in errors[0] for word in command.arguments)


def _does_other_work(old: Command, new: Command) -> bool:
    """Tell whether the command was run on another target, as after a typo, or was told to check less."""
    dropped, added = _lacking(old, new), _lacking(new, old)
    narrows = old.role == Role.CHECK and any(word.partition("=")[0] in _NARROWING for word in added)
    return narrows or any(words and not words[0].startswith("-") for words in (dropped, added))


def _prepared(failure: Run, broken: Command, remedies: list[Command]) -> Fix | None:
    """State a fix by commands that were run first."""
    texts = [text for remedy in remedies if (text := remedy.text())]
    if not len(texts) == len(remedies) <= _MOST_REMEDIES:
        return None
    general = [_without_files(remedy).text() or "" for remedy in remedies]
    exact, rough = (f"run {listed_as_code(each)} before `{broken.title}`" for each in (texts, general))
    is_named = all(text in failure.output and text not in failure.script for text in texts)
    return Fix(" | ".join((broken.job, "after", *general)), exact, rough, is_named)


def _without_files(command: Command) -> Command:
    others = tuple(word for word in command.arguments if not is_source_file(word))
    return command._replace(arguments=(*others, "FILE")) if others != command.arguments else command


def _changed(failure: Run, broken: Command, working: Command, folder: str) -> Fix | None:
    """State a fix by a changed command. Arguments that both forms share are the task's, and are left out."""
    if _is_same(broken, working):
        text = f"run `{broken.name}` in `{cleaned(folder)}/`"
        return Fix(f"{broken.job} | in | {folder}", text, text, False) if folder else None
    dropped, added = _lacking(broken, working), _lacking(working, broken)
    old, new = broken._replace(arguments=dropped).text(), working._replace(arguments=added).text()
    if not old or not new or old == new:
        return None
    (old_program, *old_verbs), (new_program, *new_verbs) = broken.name.split(), working.name.split()
    if not (added or dropped) and old_verbs == new_verbs and broken.variables == working.variables:
        old, new = old_program, new_program  # so that `python3` for `python` is one fix
    text = f"run `{new}` instead of `{old}`"
    is_named = bool(dropped and added) and all(word in failure.output for word in (*dropped, *added))
    return Fix(f"{old} | as | {new}", text, text, is_named)


def portable(scripts: list[str], root: str) -> Iterator[str]:
    """Yield each text without secrets and without this machine's folders."""
    for script in scripts:
        inside = script.replace(f"{root}/", "").replace(root, ".") if len(root) > 1 else script
        home = os.path.expanduser("~")
        yield cleaned(re.sub(rf"(?:{re.escape(home)}|/(?:home|Users)/[^/\s]+)(?=/)", "~", inside))

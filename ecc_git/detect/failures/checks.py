"""Finding, in one session, the failed checks that no command fixed.

Most are the day's work. But an error that keeps coming back may have a lasting cause, such as a formatter
that strips the comments which the linter needs. Only a reader can tell, so these episodes are never quoted.
"""

import re
from collections.abc import Container, Iterator, Sequence

from ecc_git.detect.failures.episodes import LONGEST_SCRIPT, Episode, broken_command, is_retry, portable
from ecc_git.detect.failures.errors import fault_lines
from ecc_git.sessions.commands import Command, Role
from ecc_git.sessions.events import Event, Reply, ToolCall
from ecc_git.sessions.project_paths import project_file
from ecc_git.sessions.steps import Change, Outcome, Run, Step
from ecc_git.text import shell
from ecc_git.text.error_lines import appears, signature
from ecc_git.text.harm import is_harmful
from ecc_git.text.phrases import one_line
from ecc_git.text.quotes import cleaned

_REACH = 20  # commands and edits after the failure
_MOST_FILES = 4
_MOST_REMARKS, _LONGEST_REMARK = 2, 300


def failed_checks(
    events: Sequence[Event], steps: Sequence[Step], root: str, fixed: Container[str]
) -> list[Episode]:
    """Return one episode for each error, if possible one that ended. `fixed` holds calls to leave out."""
    work = [step for step in steps if isinstance(step, Run | Change)]
    places = {event.id: at for at, event in enumerate(events) if isinstance(event, ToolCall)}
    found: dict[str, Episode] = {}
    for at, run in enumerate(work):
        if not isinstance(run, Run) or run.id in fixed or not (errors := _errors_of(run)):
            continue
        broken, mark = broken_command(run, errors[0]), signature(errors[0])
        if broken.role != Role.CHECK or (mark in found and found[mark].passed):
            continue
        later = work[at + 1 : at + 1 + _REACH]
        end = next((n for n, step in enumerate(later) if _ends(step, broken, errors)), None)
        later = later if end is None else later[: end + 1]
        last = next((step for step in reversed(later) if isinstance(step, Run)), run)
        changes = list(_changes(later, root))
        failed, passed = portable([run.script, last.script if changes and end is not None else ""], root)
        if is_harmful(failed) or is_harmful(passed) or (mark in found and not passed):
            continue
        found[mark] = Episode(
            call=run.id,
            time=run.time,
            name=cleaned(broken.title),
            errors=errors,
            failed=one_line(failed, LONGEST_SCRIPT),
            between=changes,
            passed=one_line(passed, LONGEST_SCRIPT),
            fix=None,
            domain=broken.domain,
            skill=run.skill,
            needs_reader=True,
            remarks=_remarks(events[places[run.id] : places[last.id]], errors, root),
        )
    return list(found.values())


def _errors_of(run: Run) -> list[str]:
    if run.outcome == Outcome.STOPPED or not any(command.role == Role.CHECK for command in run.every):
        return []
    return fault_lines(run.output, has_failed=run.outcome == Outcome.FAILED)


def _ends(step: Step, broken: Command, errors: list[str]) -> bool:
    """Tell whether this step ran the check again, and the check passed."""
    if not isinstance(step, Run) or step.outcome != Outcome.PASSED:
        return False
    was_retried = any(is_retry(broken, command) for command in step.every)
    return was_retried and not any(appears(error, step.output) for error in errors) and not _errors_of(step)


def _changes(steps: Sequence[Step], root: str) -> Iterator[str]:
    """Say which files were put back and which were edited. The command that discards changes is not kept."""
    restored = [path for step in steps if isinstance(step, Run) for path in _restored(step, root)]
    edited = [step.path for step in steps if isinstance(step, Change) and step.path]
    for label, paths in (("undid changes to", restored), ("edited", edited)):
        if paths:
            yield f"({label} {', '.join(list(dict.fromkeys(paths))[:_MOST_FILES])})"


def _restored(run: Run, root: str) -> Iterator[str]:
    for words in shell.commands(run.script) if run.outcome == Outcome.PASSED else ():
        verbs = words[3:] if words[1:2] == ["-C"] else words[1:]
        if words[0] == "git" and verbs[:1] in (["checkout"], ["restore"]) and "-b" not in verbs:
            # A file has an ending and a folder a final slash, which the name of a branch seldom has.
            named = (word for word in verbs[1:] if re.search(r"\.[A-Za-z]+$|/$", word))
            yield from filter(None, (project_file(word, root, run.folder) for word in named))


def _remarks(events: Sequence[Event], errors: list[str], root: str) -> list[str]:
    """Return the agent's replies that share the most words with the error, since those tell of its cause."""
    words = set(re.findall(r"\w{4,}", " ".join(errors).lower()))
    replies = [event.text for event in events if isinstance(event, Reply)]
    shared = {text: len(words.intersection(re.findall(r"\w{4,}", text.lower()))) for text in replies}
    best = sorted(filter(shared.__getitem__, shared), key=lambda text: -shared[text])[:_MOST_REMARKS]
    return [one_line(text, _LONGEST_REMARK) for text in portable([t for t in shared if t in best], root)]

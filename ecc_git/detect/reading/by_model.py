"""Sending queued prompts to the person's model, and taking in its answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ecc_git.core import clock
from ecc_git.core.locks import Busy, Lock
from ecc_git.detect.failures.log import Failure
from ecc_git.detect.fingerprints import Prompt
from ecc_git.detect.journal import Journal, all_journals
from ecc_git.detect.reading import failures, request
from ecc_git.detect.reading.answer import AnswerChecker, is_answer, merge
from ecc_git.hosts.model_call import ModelUnavailable, invalid_output
from ecc_git.model import call
from ecc_git.proposals import inbox
from ecc_git.proposals.intake import Taken, intake
from ecc_git.proposals.signal import Detector
from ecc_git.sessions import health
from ecc_git.sessions.pausing import is_paused
from ecc_git.store.store import Store

WORTH_A_CALL = 2000  # typed characters
_WORTH_A_LATE_CALL, _LATE = 200, clock.DAY
_FIRST_PAUSE = 3600


@dataclass
class Sent:
    calls: int = 0
    characters: int = 0
    taken: list[Taken] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def due_journals(store: Store, retry_at_once: bool) -> list[Journal]:
    """Return the journals whose queued prompts the background pass should send now."""
    recording = (j for j in all_journals(store) if not is_paused(store.root, j.workspace.project))
    return [journal for journal in recording if _is_worth_a_call(journal, retry_at_once)]


def _is_worth_a_call(journal: Journal, retry_at_once: bool) -> bool:
    """Tell whether enough text is queued, or has waited a day, or a command's failure has begun to recur.

    Each call that fails doubles the pause to a retry.
    """
    waiting = journal.waiting()
    # Most failures that need a reader are the day's work, so they only go along with a call.
    failed = [failure for failure in failures.unanswered(journal) if not failure.needs_reader]
    if not (waiting or failed):
        return False
    if failed_calls := journal.progress.failures:
        pause = min(_FIRST_PAUSE * 2 ** (failed_calls - 1), clock.WEEK)
        return retry_at_once or abs(clock.now() - journal.progress.failed_at) >= pause
    if failed:
        return True
    typed = sum(len(entry.message.text.encode()) for entry in waiting)
    is_late = clock.now() - min(entry.queued for entry in waiting) >= _LATE
    return typed >= (_WORTH_A_LATE_CALL if is_late else WORTH_A_CALL)


def send(store: Store, journals: Sequence[Journal], deadline: float | None = None) -> Sent:
    """Send the queued prompts. They stay queued until answered, so a failure loses nothing."""
    sent = Sent()
    # The lock keeps two commands from sending the same messages. A background pass does not wait for it.
    wait = 0 if deadline else store.settings["model.timeout_seconds"]
    try:
        with Lock(store.local("reading.lock"), wait=wait):
            _send_all(store, journals, deadline, sent)
    except Busy:
        if not deadline:
            notice = "Another ecc-git command is calling the model. Run this again when it has ended."
            sent.notices.append(notice)
    return sent


def _send_all(store: Store, journals: Sequence[Journal], deadline: float | None, sent: Sent) -> None:
    parts = [
        (journal, *part)
        for journal in journals
        for part in request.parts(
            [entry.prompt() for entry in journal.waiting()], failures.unanswered(journal)
        )
    ]
    for journal, prompts, listed in store.progress(parts, "Asking the model"):
        journal.reload()  # another command, or the project under a former id, may have sent these
        said = [prompt for prompt in prompts if not journal.is_answered(prompt)]
        failed = [failure for failure in listed if not journal.is_answered(failure)]
        try:
            if said or failed:
                _send_one(journal, said, failed, deadline, sent)
        except ModelUnavailable as error:
            journal.note_failure()
            notice = (
                f"{error.message} So far some messages were read only by word matching."
                f" They are kept, and will be sent later. {error.hint}"
            )
            health.note(store.root, health.MODEL, message=notice)
            sent.notices.append(notice)
            if error.code != "model-output":  # after a bad answer, another request may still succeed
                return
    if sent.calls and not any(journal.progress.failures for journal in all_journals(store)):
        health.note(store.root, health.MODEL, message="")


def _send_one(
    journal: Journal, said: list[Prompt], failed: list[Failure], deadline: float | None, sent: Sent
) -> None:
    workspace, store = journal.workspace, journal.workspace.store
    asked = request.build(workspace, said, inbox.load(store).values(), failed)
    answer = call.ask(
        store.root,
        store.settings,
        asked.instructions,
        asked.data,
        asked.schema,
        deadline=deadline,
        check=False,
    )
    sent.calls += 1
    sent.characters += len(asked.text)
    if not is_answer(answer):
        raise invalid_output("has no list of `lessons`")
    with intake(store) as batch:
        checker = AnswerChecker(workspace, batch, Detector.MODEL, said)
        lessons = checker.lessons_in(answer)
        if not lessons and checker.problems:
            raise invalid_output(f"holds nothing usable ({checker.problems[0].rstrip('.')})")
        # An answer in the older form was written to add to the cues, and not to replace them.
        is_complete = isinstance(answer.get("lessons"), list)
        merge(batch, journal, lessons, said if is_complete else [])
        verdicts = failures.take(batch, journal, failed, answer)
    journal.note_answer(said, is_complete)
    failures.note_answer(journal, failed, verdicts)
    sent.taken += batch.taken
    sent.notices += [f"In the model's answer: {problem}" for problem in checker.problems + verdicts.problems]

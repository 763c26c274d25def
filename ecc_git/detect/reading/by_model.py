"""Sending the messages that wait to the person's model, and taking in its answers."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from ecc_git import clock
from ecc_git.detect.journal import Journal, all_journals
from ecc_git.detect.reading import request
from ecc_git.detect.reading.answer import Checker, is_answer
from ecc_git.detect.reading.merging import merge
from ecc_git.detect.sayings import Saying
from ecc_git.locks import Busy, Lock
from ecc_git.model import call
from ecc_git.model.errors import ModelUnavailable, invalid_output
from ecc_git.proposals import inbox
from ecc_git.proposals.intake import Taken, intake
from ecc_git.proposals.signal import Detector
from ecc_git.resources import SCHEMAS
from ecc_git.store.store import Store

WORTH_A_CALL = 2000  # typed characters
_WORTH_A_LATE_CALL, _LATE = 200, clock.DAY
_RETRY_SECONDS = 3600
# After these failures the model may still answer for another project.
_OF_ONE_REQUEST = ("model-output",)


@dataclass
class Sent:
    calls: int = 0
    characters: int = 0
    taken: list[Taken] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def send_what_is_due(store: Store, deadline: float, retry_at_once: bool) -> Sent:
    """The background pass's turn. A failure stays among the notices until a later call succeeds."""
    journals = all_journals(store)
    sent = send(
        store, [journal for journal in journals if _is_worth_a_call(journal, retry_at_once)], deadline
    )
    sent.notices += [j.progress.failure[1] for j in journals if j.progress.failure and j.waiting()]
    return sent


def _is_worth_a_call(journal: Journal, retry_at_once: bool) -> bool:
    """Whether the background pass should send what waits: enough text, or some that has waited a day."""
    if not (waiting := journal.waiting()):
        return False
    if failure := journal.progress.failure:
        return retry_at_once or abs(clock.now() - failure[0]) >= _RETRY_SECONDS
    typed = sum(len(saying.message.text.encode()) for saying, _ in waiting)
    is_late = clock.now() - min(since for _, since in waiting) >= _LATE
    return typed >= (_WORTH_A_LATE_CALL if is_late else WORTH_A_CALL)


def send(store: Store, journals: Sequence[Journal], deadline: float | None = None) -> Sent:
    """A message counts as sent only once its answer is in the inbox, so a failure loses nothing."""
    sent = Sent()
    try:
        # The lock keeps two commands from sending the same messages. A background pass does not wait for it.
        with Lock(
            store.local("reading.lock"), wait=0 if deadline else store.settings["model.timeout_seconds"]
        ):
            _send_all(store, journals, deadline, sent)
    except Busy:
        if not deadline:
            sent.notices.append(
                "Another ecc-git command is calling the model. Run this again when it has ended."
            )
    return sent


def _send_all(store: Store, journals: Sequence[Journal], deadline: float | None, sent: Sent) -> None:
    for journal in journals:
        journal.reload()
    parts = [(j, part) for j in journals for part in request.split([saying for saying, _ in j.waiting()])]
    for journal, said in store.progress(parts, "Asking the model"):
        try:
            _send_one(journal, said, deadline, sent)
        except ModelUnavailable as error:
            notice = (
                f"{error.message} So far only the offline detector has read some messages."
                f" They are kept, and will be sent later. {error.hint}"
            )
            journal.note_failure(notice)
            sent.notices.append(notice)
            if error.code not in _OF_ONE_REQUEST:
                return


def _send_one(journal: Journal, said: list[Saying], deadline: float | None, sent: Sent) -> None:
    workspace, store = journal.workspace, journal.workspace.store
    asked = request.build(workspace, said, inbox.load(store).values())
    schema = json.loads((SCHEMAS / "reading-answer.schema.json").read_bytes())
    answer = call.ask(
        store.root, store.settings, request.instructions(), asked.data, schema, deadline=deadline, check=False
    )
    sent.calls += 1
    sent.characters += len(asked.text)
    if not is_answer(answer):
        raise invalid_output("has no list of `lessons`")
    with intake(store) as batch:
        checker = Checker(workspace, batch.proposals.values(), Detector.MODEL, said)
        lessons = checker.lessons_in(answer)
        if not lessons and checker.problems:
            raise invalid_output(f"holds nothing usable ({checker.problems[0].rstrip('.')})")
        # An answer in the older form was written to add to the cues, and not to replace them.
        is_complete = isinstance(answer.get("lessons"), list)
        merge(batch, workspace, lessons, said if is_complete else [])
    journal.note_answer(said, is_complete)
    sent.taken += batch.taken
    sent.notices += [f"In the model's answer: {problem}" for problem in checker.problems]

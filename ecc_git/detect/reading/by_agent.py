"""Using the session's agent as the reader: writing the requests for it, and taking in its report."""

from collections.abc import Container
from typing import Any, NamedTuple

from ecc_git.core.errors import EccError
from ecc_git.detect import sources, unread
from ecc_git.detect.failures.log import Failure
from ecc_git.detect.fingerprints import Prompt
from ecc_git.detect.journal import Journal, all_journals
from ecc_git.detect.reading import failures, request
from ecc_git.detect.reading.answer import LIST_KEYS, MOST_ITEMS, AnswerChecker, is_answer, merge
from ecc_git.model.wording import parse_answer
from ecc_git.proposals import inbox
from ecc_git.proposals.intake import Intake, intake
from ecc_git.proposals.signal import Detector
from ecc_git.store.workspace import Workspace


class Reported(NamedTuple):
    batch: Intake
    problems: list[str]


def requests_for(journal: Journal, keys: Container[str], sessions: Container[str]) -> list[request.Request]:
    """Write the requests for the unanswered messages with these keys, those that wait, and the failures."""
    due = (message for message in journal.messages() if message.key in keys or message.queued)
    unanswered = [message.prompt() for message in due if not journal.is_answered(message)]
    proposals = inbox.load(journal.workspace.store).values()
    parts = request.parts(unanswered, failures.unanswered(journal, sessions))
    return [request.build(journal.workspace, said, proposals, failed) for said, failed in parts]


def read_report(data: bytes) -> Any:
    try:
        return parse_answer(data)
    except ValueError as error:
        raise _bad_report(str(error)) from None


def take_report(workspace: Workspace, report: Any, dry_run: bool = False) -> Reported:
    """Take an agent's report into the inbox. If it names a request, mark that request's prompts as read."""
    _check_shape(report)
    session, request_id = report.get("session") or sources.current_session(), report.get("request")
    journal, numbered, failed = _answered_request(workspace, request_id)
    others = [message.prompt() for message in journal.messages()]
    if journal.workspace is workspace:
        others += sources.typed_in(workspace, session, or_recent=not report.get("session"))
    is_complete = isinstance(report.get("lessons"), list)
    judged = [prompt for prompt in numbered if prompt and is_complete]
    with intake(workspace.store, dry_run) as batch:
        checker = AnswerChecker(journal.workspace, batch, Detector.AGENT, numbered, others, session)
        lessons = checker.lessons_in(report)
        verdicts = failures.take(batch, journal, failed, report)
        if not (lessons or verdicts.failures) and checker.problems:
            raise _bad_report("\n".join(checker.problems))
        merge(batch, journal, lessons, judged)
    if judged and not dry_run:
        journal.note_answer(judged, is_complete=True)
    if not dry_run:
        failures.note_answer(journal, failed, verdicts)
        if request_id and is_complete:
            unread.note_answered(workspace.store, request_id)
    if request_id and not numbered:
        checker.problems.append("No request has that id, so no message was marked as read.")
    return Reported(batch, checker.problems + verdicts.problems)


def _answered_request(
    workspace: Workspace, request_id: str | None
) -> tuple[Journal, list[Prompt | None], list[Failure]]:
    """Return the journal of the request's project, the request's messages in order, and its failures."""
    own = Journal(workspace)
    for journal in (own, *all_journals(workspace.store)) if request_id else ():
        if keys := journal.progress.requests.get(request_id or ""):
            by_key = {message.key: message.prompt() for message in journal.messages()}
            failed = [one for one in journal.failures.recurring() if set(keys) & set(one.identity)]
            return journal, [by_key.get(key) for key in keys], failed
    return own, [], []


def _check_shape(report: Any) -> None:
    if not is_answer(report):
        raise _bad_report("The input has no list of `signals` or `lessons`.")
    for key in ("session", "request"):
        if not isinstance(report.get(key), str | None):
            raise _bad_report(f"`{key}` is not a string.")
    for key in LIST_KEYS:
        if isinstance(report.get(key), list) and len(report[key]) > MOST_ITEMS:
            raise _bad_report(f"The input passes the limit of {MOST_ITEMS:,} {key}.")


def _bad_report(message: str) -> EccError:
    example = '{"signals": [{"quote": "never use pip", "kind": "rule", "rule": "Never use pip."}]}'
    return EccError("bad-signals", message, f"Send JSON like {example}")

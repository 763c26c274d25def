"""The end of a study: no more questions, the audit, and only then the learner's consent."""

from ecc_git.core.errors import EccError
from ecc_git.study import readiness, states
from ecc_git.study.ledger.draft import Draft
from ecc_git.study.ledger.view import today
from ecc_git.study.operations.fields import Values, operation


@operation("close-questions", teaches=True)
def _close_questions(draft: Draft, values: Values) -> str:
    """Record that the learner has no more questions."""
    draft.move("no-more-questions")
    draft.require_questions_settled()  # no question can be asked after this
    draft.set_front(learner_closed_question_phase=True)
    return draft.say("close the questions", "结束提问")


def _blockers(draft: Draft) -> list[str]:
    return list(map(str, readiness.manifest(draft.log.text, draft.qa.text, draft.root).audit_blockers))


@operation("audit", teaches=True)
def _audit(draft: Draft, values: Values) -> str:
    """Check all but consent, and record the result. After a failure, repair and run it again."""
    if draft.state == states.REPAIR:
        draft.move("repair-complete")
    draft.blockers = _blockers(draft)
    draft.move("audit-fail" if draft.blockers else "audit-pass")
    draft.log_edit.set_values("maintenance", {"checked_at": today()})
    if draft.blockers:
        return draft.say("the audit fails", "审计未通过")
    return draft.say("the audit passes", "审计通过")


@operation("consent", teaches=True)
def _consent(draft: Draft, values: Values) -> str:
    """Record the learner's yes to writing the document."""
    draft.move("consent")
    if blockers := _blockers(draft):
        message = "\n  ".join(["The ledger has changed since its audit:", *blockers])
        raise EccError("not-ready", message, "Settle that, then ask again.", blockers=blockers)
    draft.set_front(learner_consented_to_generation=True)
    return draft.say("the learner consents to the document", "学习者同意生成文档")


@operation("decline", teaches=True)
def _decline(draft: Draft, values: Values) -> str:
    """Record the learner's no, and reopen the questions."""
    draft.move("decline")
    draft.set_front(learner_closed_question_phase=False)
    return draft.say("the learner declines the document", "学习者暂不生成文档")


OPERATIONS = (_close_questions, _audit, _consent, _decline)

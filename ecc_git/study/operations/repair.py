"""The operation that takes back progress which was set by hand, so that the study can earn it."""

from ecc_git.core.errors import EccError
from ecc_git.study import states
from ecc_git.study.checks import progress
from ecc_git.study.checks.cells import named
from ecc_git.study.ledger.draft import Draft
from ecc_git.study.operations.fields import Values, operation
from ecc_git.study.operations.questions import set_status
from ecc_git.study.operations.route import settle_scenarios


@operation("repair")
def _repair(draft: Draft, values: Values) -> str:
    """Take back the progress that was set by hand, as `check` lists it. No text is removed."""
    found = progress.unearned(draft.log, draft.qa)
    if not found:
        hint = "`ecc-git study check` names the repair of anything else."
        raise EccError("unchanged", "No progress of this study was set by hand.", hint)
    state, names = draft.state, []
    for _, table, row, undo in found:
        name = named(table, row) or row["subject"] or next(iter(undo))
        names.append(name)
        draft.warnings.append(f"{name} is {next(iter(undo.values()))} again.")
        if not table:
            state = undo.get("interaction_state", state)
        elif table == "reviews":
            draft.log_edit.update_row(table, row, undo)
        elif "verdict" in undo:
            draft.put_block(name, undo)
        elif table == "questions":
            set_status(draft, name, undo["status"], None)
        else:
            draft.put(table, row["id"], **undo)
    settle_scenarios(draft)
    state = _reopened(draft, state)
    draft.enter(state)
    draft.set_front(**{key: state in holds_in for key, holds_in in states.FLAGS.items()})
    return draft.did("repair", ", ".join(dict.fromkeys(names)), state)


def _reopened(draft: Draft, state: str) -> str:
    """Return the state in which what is unfinished again can be taught or retested."""
    if state not in states.ROUTE_IS_OPEN and draft.places_left():
        return states.ANSWERING_SIDE if state in states.ANSWERING else states.PAUSED
    if state in states.QUESTIONS_CLOSED and draft.having("questions", "retest-due"):
        return states.FINAL_QUESTIONS
    return state


OPERATIONS = (_repair,)

"""The operation that moves a study to the current code, keeping each citation on the lines it meant."""

from collections.abc import Callable, Mapping

from ecc_git.core.errors import EccError
from ecc_git.study import citations, revisions
from ecc_git.study import vocabulary as words
from ecc_git.study.citations import Pinned
from ecc_git.study.ledger.draft import Draft
from ecc_git.study.ledger.view import today
from ecc_git.study.operations.fields import Values, need, operation
from ecc_git.study.revisions import is_fixed

_CITING_TABLES = (
    "steps",
    "scenarios",
    "nodes",
    "cards",
    "mastery",
    "open_items",
    "corrections",
    "conflicts",
    "comparisons",
)


@operation("repin", '--reason "The learner pulled version 2"', need("reason", "Why the study moves on."))
def _repin(draft: Draft, values: Values) -> str:
    """Move the study to today's code. Citations follow lines that moved; those of changed lines are marked
    with the old revision, and queued for review.
    """
    old, new = draft.front["commit"], revisions.pin(draft.root)
    if old == new:
        raise EccError("unchanged", "The code is still at the pinned revision.", "There is nothing to do.")
    if revisions.is_fixed(old):
        pinned = citations.Pinned(draft.root, old)
        _queue_reviews(draft, pinned)
        _carry_entries(draft, pinned.carried)
        _carry_evidence(draft, pinned, new)
        draft.reword_summaries(pinned.carried)
    draft.set_front(commit=new)
    draft.log_edit.set_values("maintenance", {"checked_at": today()})
    draft.append(
        "adjustments", date=today(), change=f"{old} → {new}", reason=values["reason"], confirmed="yes"
    )
    return draft.say("pin the current code", "改用当前版本的代码")


def _queue_reviews(draft: Draft, pinned: Pinned) -> None:
    for block in draft.log.blocks("K") + draft.qa.blocks("Q"):
        changes = pinned.changed("\n".join(_claims(block.fields).values()), marked=False)
        if cited := ", ".join(change.citation for change in changes if change.kind != "moved"):
            reason = draft.say(f"cited lines changed: {cited}", f"引用的代码已变化：{cited}")
            draft.schedule_review(block.id, today(), reason, "trace")
            draft.warnings.append(f"{block.id} cites {cited} of the old code. Reread it, and reword it.")


def _claims(fields: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in fields.items() if key not in words.VERBATIM}


def _carry_entries(draft: Draft, carried: Callable[[str], str]) -> None:
    def changes(fields: Mapping[str, str]) -> dict[str, str]:
        return {key: new for key, old in _claims(fields).items() if (new := carried(old)) != old}

    for block in draft.log.blocks("K") + draft.qa.blocks("Q"):
        if fields := changes(block.fields):
            draft.put_block(block.id, fields)
    for table in _CITING_TABLES:
        for row in draft.log.rows(table):
            cells = {key: row[key] for key in words.TABLES[words.LOG][table]}
            draft.log_edit.update_row(table, row, changes(cells))


def _carry_evidence(draft: Draft, pinned: Pinned, new: str) -> None:
    """Update the citations in the evidence table. Rows that name another revision stay as they are."""
    for row in draft.log.rows("evidence"):
        is_ours = pinned.revision.startswith(row["version"]) or not is_fixed(row["version"])
        if is_ours and pinned.cited(row["location"]):
            cells = {key: pinned.carried(row[key]) for key in ("location", "checked")}
            version = new if is_fixed(row["version"]) else row["version"]
            draft.log_edit.update_row("evidence", row, cells | {"version": version})


OPERATIONS = (_repin,)

"""Comparing a proposal with the lessons that are known already.

A reader's link says what a proposal repeats, refines or reverses. Without a link, words decide, and
only for near copies.
"""

from collections.abc import Iterable, Sequence

from ecc_git.core.locations import GLOBAL
from ecc_git.proposals.proposal import Hold, Proposal
from ecc_git.proposals.signal import Link, Relation
from ecc_git.store.index.lessons import LESSON_KINDS, Lesson
from ecc_git.store.index.reader import Row
from ecc_git.store.index.search import search
from ecc_git.store.workspace import Workspace
from ecc_git.text.advice import contradicts, covers, is_exception, situated, with_rivals
from ecc_git.text.phrases import one_line

_NEIGHBOURS = 30
_VERBS = {Relation.REFINES: "refines", Relation.REVERSES: "contradicts"}


def stored_neighbours(workspace: Workspace, rule: str, kinds: Sequence[str] = ("instinct",)) -> list[Row]:
    """Return the stored lessons that share the most words with a rule or with its alternatives."""
    return [m.row for m in search(workspace.index, with_rivals(rule), workspace.reach, kinds, _NEIGHBOURS)]


def is_settled(workspace: Workspace, waiting: Iterable[Proposal], action: str) -> bool:
    """Tell whether a lesson or proposal covers or contradicts an action that was only observed."""
    said = [row.text for row in stored_neighbours(workspace, action)]
    said += [p.rule for p in waiting if not p.hold and p.scope_id in workspace.scopes]
    return any(covers(rule, action) or contradicts(rule, action) for rule in said)


def linked_record(workspace: Workspace, link: Link) -> Row | None:
    """Return the stored record that a link names, or None if it names none or the record is gone."""
    return workspace.index.find(link.kind, link.name, workspace.reach)


def compare_with_lessons(workspace: Workspace, proposal: Proposal) -> None:
    """Hold back what is known, and ask about what the proposal would replace."""
    for link in reversed(proposal.links):  # the latest link that still holds decides
        if link.kind == "file":
            return _follow_file_link(proposal, link)
        if row := linked_record(workspace, link):
            if link.relation is Relation.REPEATS:
                return hold_as_known(proposal, row.id)
            proposal.hold, proposal.held, proposal.must_answer = None, "", True
            return ask_to_replace(proposal, _VERBS[link.relation], [row])
    _compare_words(workspace, proposal)


def hold_as_known(proposal: Proposal, record_id: str) -> None:
    proposal.hold, proposal.held = Hold.KNOWN, f"already known as {record_id}"
    for signal in proposal.signals:
        signal.hints["known"] = record_id


def was_known(proposal: Proposal) -> bool:
    """Return whether all its remarks were made while a stored record said the same."""
    return all("known" in signal.hints for signal in proposal.signals)


def _named(rows: Sequence[Row]) -> str:
    return " and ".join(f'{row.id} ("{one_line(row.text, 80)}")' for row in rows)


def _follow_file_link(proposal: Proposal, link: Link) -> None:
    if link.relation is Relation.REPEATS:
        if not proposal.routing.chosen_by_reviewer:
            proposal.hold, proposal.held = Hold.KNOWN, f"{link.name} says it already"
        return
    is_replaced = proposal.edit and proposal.edit.replaces
    outcome = "Should it take its place?" if is_replaced else "That line stays, unless you give --replaces."
    proposal.question = f'This {_VERBS[link.relation]} "{one_line(link.text, 80)}" in {link.name}. {outcome}'
    proposal.hold, proposal.held, proposal.must_answer = None, "", True


def ask_to_replace(proposal: Proposal, verb: str, rows: list[Row]) -> None:
    # A project's fact does not remove a global fact, which other projects keep.
    replaced = [row for row in rows if row.kind != "fact" or row.scope == proposal.scope_id]
    if proposal.kind == "fact":  # nor does a fact ever replace a lesson
        replaced = [row for row in replaced if row.kind == "fact"]
    proposal.supersedes = [row.path for row in replaced]
    outcome = "Should it take its place?" if replaced else "Applying it keeps both."
    proposal.question = f"This {verb} {_named(rows)}. {outcome}"


def _compare_words(workspace: Workspace, proposal: Proposal) -> None:
    stored = {
        row: situated(row.text, row.cue)
        for row in stored_neighbours(workspace, proposal.rule, LESSON_KINDS)
        if Lesson(*row).skill in ("", proposal.skill)
    }
    wants_global = any(signal.hints.get("scope") == GLOBAL for signal in proposal.signals)
    for row, text in stored.items():
        is_wide_enough = row.scope.endswith(GLOBAL) or not wants_global
        if is_wide_enough and (covers(text, proposal.rule) or covers(text, proposal.advice)):
            return hold_as_known(proposal, row.id)
    if proposal.kind == "fact":
        return
    wordings = (proposal.rule, proposal.advice)
    if was_known(proposal):
        proposal.hold, proposal.held = Hold.TAKEN_BACK, "said before the lesson was taken back"
    elif clashing := [row for row, text in stored.items() if any(contradicts(text, own) for own in wordings)]:
        ask_to_replace(proposal, "contradicts", clashing)
    elif wider := [row for row, text in stored.items() if is_exception(text, proposal.advice)]:
        proposal.question = (
            f"This differs in part from {_named(wider)}. Should both hold? Applying it keeps both."
        )

"""The audit that lists everything which blocks a study's document. No option skips any of it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ecc_git.records.problems import Fault
from ecc_git.study import checks, states
from ecc_git.study.checks import locations, records, wording
from ecc_git.study.markup import Row, Sheet, is_empty, is_true, read, word
from ecc_git.study.references import ids_in
from ecc_git.study.vocabulary import LOG, QA, SETTLED, TRACED

CONSENT = "learner_consented_to_generation"
_NO_CARD = "steps_without_durable_knowledge"
_INVALID = "record_validation_errors"
_NO = re.compile(r"(?:no|not|false|0|non-blocking)\b|否|不|非")
_NOT_ACCEPTED = re.compile(
    r"^(?:no|false|0)\s*(?:$|[,;:(，（])"
    r"|\b(?:not (?:yet|asked|accepted|agreed|confirmed)|pending|unknown|awaiting"
    r"|declined|refused|rejected|unconfirmed|(?:has|did)(?: not|n't))\b|^否|不同意|不接受|拒绝|尚未|还没"
    r"|[未待没]有?(?:经|获|学习者|用户)*(?:确认|同意|接受|询问|回复|答复|定)"
)


class Blocker(NamedTuple):
    key: str  # the kind of blocker, as JSON reports it
    message: str
    path: str
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}"


class Manifest(NamedTuple):
    blockers: list[Blocker]

    @property
    def audit_blockers(self) -> list[Blocker]:
        """Return all blockers but missing consent, which is asked for only after the audit."""
        return [blocker for blocker in self.blockers if blocker.key != CONSENT]

    def as_json(self) -> dict[str, object]:
        blockers = [blocker._asdict() for blocker in self.blockers]
        return {"ready": not blockers, "audit_passes": not self.audit_blockers, "blockers": blockers}


def manifest(log_text: str, qa_text: str, root: Path | None = None) -> Manifest:
    """Audit a ledger. With `root`, the folder of the studied code, also check the cited lines."""
    log, qa = read(log_text, LOG), read(qa_text, QA)
    found = [*route_blockers(log), *_cards(log), *_loose_ends(log, qa), *_phase(log)]
    if not log.document:  # these would only bury the reason that it cannot be read
        found.clear()
    for sheet in (log, qa):
        found += _of_faults("qa_hidden_chat_dependencies", sheet, wording.chat_faults(sheet))
        found += _of_faults("stale_wording", sheet, wording.retired_faults(sheet, log))
    found += [Blocker("hand_edits", p.message, p.path, p.line) for p in checks.hand_edits(log_text, qa_text)]
    if root:
        false = locations.problems(log_text, qa_text, root)
        found += [Blocker("false_locations", p.message, p.path, p.line) for p in false]
    told = {blocker[1:] for blocker in found}
    invalid = (Blocker(_INVALID, p.message, p.path, p.line) for p in checks.check(log_text, qa_text))
    return Manifest(found + [blocker for blocker in invalid if blocker[1:] not in told])


def is_agreement(acceptance: str) -> bool:
    return not is_empty(acceptance) and not _NOT_ACCEPTED.search(word(acceptance))


def _of_faults(key: str, sheet: Sheet, faults: Iterator[Fault]) -> list[Blocker]:
    return [Blocker(key, str(fault), sheet.file, fault.line) for fault in faults]


def _at_table(log: Sheet, table: str, key: str, message: str) -> Blocker:
    return Blocker(key, message, LOG, log.tables[table].line if table in log.tables else 1)


def _at_row(key: str, row: Row, predicate: str, file: str = LOG) -> Blocker:
    return Blocker(key, f"{row['id']} {predicate}", file, row.line)


def route_blockers(log: Sheet) -> list[Blocker]:
    return [*_steps(log), *_scenarios(log), *_nodes(log)]


def _steps(log: Sheet) -> Iterator[Blocker]:
    steps = log.rows("steps")
    if not any(is_true(step["required"]) for step in steps):
        yield _at_table(log, "steps", "route_final", "the route has no required Step")
    elif not log.having("steps", "done"):
        yield _at_table(log, "steps", "route_final", "no Step is done")
    for step in steps:
        state, name = step.status, f"Step {step['id']}"
        if state == "done":
            yield from _of_faults(_NO_CARD, log, records.done_step_faults(log, step))
        elif state == "skipped" and is_empty(step["evidence"]) and is_empty(step["next"]):
            yield Blocker("nonfinal_steps", f"{name} is skipped with no reason", LOG, step.line)
        elif state not in ("skipped", "stale") and (is_true(step["required"]) or state != "planned"):
            yield Blocker("nonfinal_steps", f"{name} is {state}; finish or skip it", LOG, step.line)


def _scenarios(log: Sheet) -> Iterator[Blocker]:
    scenarios = [row for row in log.rows("scenarios") if is_true(row["required"])]
    if not scenarios:
        yield _at_table(log, "scenarios", "scenario_coverage_complete", "the route has no required scenario")
    for row in scenarios:
        nodes = {node.status for node in log.rows("nodes") if node["scenario"] == row["id"]}
        if row.status not in (*TRACED, "done", "complete", "skipped"):
            yield _at_row("incomplete_scenarios", row, f"is {row['status']}; trace or skip it")
        elif row.status != "skipped" and nodes and nodes.isdisjoint(TRACED):
            yield _at_row("incomplete_scenarios", row, f"is {row['status']}, yet none of its nodes is")


def _cards(log: Sheet) -> Iterator[Blocker]:
    """Check the cards that no Step names too, since the document is built from all of them."""
    done = log.having("steps", "done")
    named = {card for step in done for card in ids_in(step["card"], "K")}
    for row in log.rows("cards"):
        state, card = row.status, log.block(row["id"])
        if state == "stale" and row["id"] in named:
            yield _at_row(_NO_CARD, row, "is stale, and a done Step rests on it")
        elif card and state in TRACED and row["id"] not in named:
            yield from _of_faults(_NO_CARD, log, records.card_faults(log, card))


def _nodes(log: Sheet) -> Iterator[Blocker]:
    if not log.having("nodes", *TRACED):
        yield _at_table(log, "nodes", "missing_core_nodes", "no node of the route is traced")
    for node in log.not_having("nodes", *TRACED, "stale"):
        if node.status not in ("deferred", "skipped"):
            yield _at_row("missing_core_nodes", node, f"is {node.status}; teach or defer it")
        elif not is_agreement(node["acceptance"]):
            yield _at_row(
                "missing_core_nodes", node, f"is {node.status}, and the learner has not accepted that"
            )


def _is_blocking(row: Row) -> bool:
    is_blocking = not is_empty(row["blocking"]) and not _NO.match(word(row["blocking"]))
    return is_blocking and row.status not in SETTLED


def _loose_ends(log: Sheet, qa: Sheet) -> Iterator[Blocker]:
    for row in qa.not_having("questions", "closed", "deferred", "stale"):
        if row.status == "retest-due":
            yield _at_row("retest_due_questions", row, "is due a retest", QA)
        else:
            yield _at_row("open_questions", row, f"is {row.status}; close or defer it", QA)
    for row in filter(_is_blocking, log.having("questions", "deferred")):
        yield _at_row("open_questions", row, "is deferred, yet blocking")
    for row in log.not_having("corrections", "canonical", "resolved", "closed", "stale"):
        yield _at_row("stale_corrections", row, f"is {row['status']}; settle it")
    for row in filter(_is_blocking, log.rows("open_items")):
        yield _at_row("blocking_open_items", row, "is open and blocking; resolve it")


def _phase(log: Sheet) -> Iterator[Blocker]:
    def blocker(key: str, message: str) -> Blocker:
        return Blocker(key, message, LOG, log.line_of(key))

    front, state = log.front, log.front["interaction_state"].upper()
    is_audited = state in states.QUESTIONS_CLOSED
    if is_true(front["pending_user_response"]):
        yield blocker("pending_user_response", "the learner has yet to respond")
    if not is_empty(side := front["active_side_question_ids"]):
        yield blocker("active_side_question_ids", f"the side question {side} is still active")
    if not is_audited:
        yield blocker("interaction_state", f"the study is still in {state or 'an unknown state'}")
    if not is_true(front["learner_closed_question_phase"]):
        yield blocker("learner_closed_question_phase", "the learner has not closed the questions")
    if not is_true(front[CONSENT]) or (is_audited and state != states.READY):
        yield blocker(CONSENT, "the learner has not consented to the document after a passed audit")

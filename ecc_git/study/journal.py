"""The transaction log of a ledger, read as a record of which operation did what."""

import re
from collections import defaultdict
from typing import NamedTuple

from ecc_git.study import states
from ecc_git.study.markup import Sheet
from ecc_git.study.references import ids_in
from ecc_git.study.vocabulary import DOCUMENT, Term, terms

# The words that open the summary of each operation. Old ledgers hold them, so they never change.
ACTIONS = terms("""start=开始学习=start the study; contract=更新学习契约=update the contract;
    repin=改用当前版本的代码=pin the current code; teach=讲解=teach; recall=回忆作答=recall; ask=提问=ask;
    answer=回答=answer; update=更新=update; card=保存=save; done=完成=finish; correct=修正=correct;
    mastery=掌握度=mastery of; review=复习=review; milestone=记录里程碑=record a milestone;
    record=记录=record;
    continue=继续到=continue to; end=路线完成=complete the route; close=结束提问=close the questions;
    failed=审计未通过=the audit fails; passed=审计通过=the audit passes; repair=撤销手改=undo hand edits of;
    consent=学习者同意生成文档=the learner consents to the document;
    decline=学习者暂不生成文档=the learner declines the document""") | {"route": Term("路线：", "route: ")}
_ACTION_OF = {wording: action for action, term in ACTIONS.items() for wording in term}
_SUMMARY = re.compile(
    f"({'|'.join(sorted(_ACTION_OF, key=len, reverse=True))})" + r"(?:(?<=[： ])| |$)(.*?)(?:: ([^:]+))?"
)
_MIGRATION = re.compile(r"schema \S+ → ")
_EVENTS = {
    "teach": "teaching-complete",
    "recall": "learner-recall",
    "ask": "side-question",
    "answer": "answer-saved",
    "continue": "continue",
    "end": "route-complete",
    "close": "no-more-questions",
    "failed": "audit-fail",
    "passed": "audit-pass",
    "consent": "consent",
    "decline": "decline",
}


class Entry(NamedTuple):
    id: str
    action: str  # a key of ACTIONS, `document`, `migrate`, or "" where another tool wrote the row
    subject: str = ""
    outcome: str = ""  # a verdict, result, level or state; earlier versions logged none


def summary(language: str, action: str, subject: str = "", outcome: str = "") -> str:
    opening = ACTIONS[action].of(language)
    gap = " " if subject and action != "route" else ""
    return opening + gap + subject + (f": {outcome}" if outcome else "")


def _entry(name: str, text: str) -> Entry:
    if DOCUMENT in text:  # the document itself, or its cold start with the experiment that records it
        result = re.search(r"pass|fail", text)
        if result and (trials := ids_in(text, "EXP")):
            return Entry(name, "record", trials[0], result[0])
        return Entry(name, "document")
    if found := _SUMMARY.fullmatch(text):
        return Entry(name, _ACTION_OF[found[1]], found[2], found[3] or "")
    return Entry(name, "migrate" if _MIGRATION.match(text) else "")


class Journal:
    def __init__(self, log: Sheet) -> None:
        self.entries = [_entry(row["id"], row["log_delta"]) for row in log.rows("transactions")]
        actions = [entry.action for entry in self.entries]
        # Only then does a missing entry prove anything: other tools word their rows freely.
        self.is_whole = actions[:1] == ["start"] and all(actions)
        self.is_migrated = "migrate" in actions
        self._about: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        for entry in self.entries:
            for name in re.split(", | / ", entry.subject):
                self._about[entry.action, name].append(entry)

    def about(self, action: str, name: str) -> list[Entry]:
        """Return the entries of an action on an id, or on a Step written as `Step 2`, oldest first."""
        return self._about.get((action, name), [])

    def closing_questions(self) -> set[str]:
        """Return the ids of the questions that were asked after the last node."""
        found, has_ended = set(), False
        for entry in self.entries:
            has_ended = entry.action == "end" or (has_ended and entry.action != "teach")
            if has_ended and entry.action == "ask":
                found.add(entry.subject)
        return found

    def states(self) -> list[str]:
        """Return the interaction states in which the logged operations can have left the study."""
        possible = [states.TEACHING]
        for entry in self.entries:
            if entry.action == "repair":
                possible = [entry.outcome] if entry.outcome in states.TRANSITIONS else possible
            elif entry.action == "route" and possible == [states.TEACHING]:  # it may skip all that is left
                possible = [states.TEACHING, states.PAUSED]
            elif event := _EVENTS.get(entry.action):
                moves = {state: to[event] for state, to in states.TRANSITIONS.items() if event in to}
                # If the event was not possible, it followed a hand edit, and the study went on from there.
                possible = [moves[state] for state in possible if state in moves] or list(moves.values())
        return possible

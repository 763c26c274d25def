"""Finding progress that was set by hand: a state of the ledger that no operation could have produced.

Such a ledger is still well formed, so these findings stop no save. They block the audit, and each carries
the cells with which `study repair` takes it back.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ecc_git.records.problems import Problem
from ecc_git.study import states
from ecc_git.study import vocabulary as words
from ecc_git.study.checks.cells import choice, named
from ecc_git.study.journal import Journal
from ecc_git.study.markup import Row, Sheet, is_true
from ecc_git.study.references import ids_in, step_of
from ecc_git.study.vocabulary import LOG, QA, TRACED

RETEST = words.Term("重测", "retest it")  # the next action of a question that is due a retest
REPAIR = "`ecc-git study repair`"
_VERDICT_OF = {wording: key for key, term in words.VERDICTS.items() for wording in (key, *term)}
_UNFINISHED = ("discovered", "planned", "active", "review", "blocked-prerequisite")


class Unearned(NamedTuple):
    problem: Problem
    table: str  # of the LOG, or "" for the frontmatter
    row: Row
    undo: dict[str, str]  # the cells that the operations left there


def verdict_of(written: str) -> str:
    return _VERDICT_OF.get(choice(written), "")


def unearned(log: Sheet, qa: Sheet) -> list[Unearned]:
    if not (log.is_current and qa.is_current):
        return []
    journal = Journal(log)
    found = [*_nodes(log, journal), *_questions(log, qa, journal), *_phase(log, journal)]
    if journal.is_whole:
        for rule in (_steps, _cards, _scenarios, _left_out, _grades, _reviews):
            found += rule(log, journal)
    return sorted(found, key=lambda each: each.problem)


def problems(log: Sheet, qa: Sheet) -> list[Problem]:
    return [each.problem for each in unearned(log, qa)]


def _set_by_hand(table: str, row: Row, what: str, **undo: str) -> Unearned:
    name = named(table, row) or f"the review of {row['subject']}"
    message = f"{name} {what}; {REPAIR} sets it back to {next(iter(undo.values()))}"
    return Unearned(Problem(LOG, row.line, message), table, row, undo)


def _nodes(log: Sheet, journal: Journal) -> Iterator[Unearned]:
    carded = {name for card in log.rows("cards") for name in ids_in(card["node"], "NODE")}
    for node in log.having("nodes", *TRACED):
        name, state = node["id"], node.status
        if journal.is_migrated and not journal.about("continue", name):
            continue  # the older schemas had no cards
        if name not in carded:
            yield _set_by_hand("nodes", node, f"is {state} and has no card", status="planned")
        elif journal.is_whole and not journal.about("done", name):
            yield _set_by_hand("nodes", node, f"is {state}, and no `done` finished it", status="planned")
        elif journal.is_whole and state == "verified" and not _was_verified(log, journal, name):
            yield _set_by_hand("nodes", node, "is verified, and no run verified it", status="traced")


def _was_verified(log: Sheet, journal: Journal, name: str) -> bool:
    outcomes = {entry.outcome for entry in journal.about("done", name)}
    # Where no outcome was logged, some experiment must have passed. One that was revised may have.
    may_have_passed = any(
        choice(row["result"]) == "pass" or len(journal.about("record", row["id"])) > 1
        for row in log.rows("experiments")
    )
    return "verified" in outcomes or ("" in outcomes and may_have_passed)


def _steps(log: Sheet, journal: Journal) -> Iterator[Unearned]:
    for step in log.having("steps", "done"):
        if not journal.about("done", named("steps", step)):
            yield _set_by_hand("steps", step, "is done, and no `done` finished it", status="planned")


def _cards(log: Sheet, journal: Journal) -> Iterator[Unearned]:
    steps = tuple(row["id"] for row in log.rows("steps"))
    for card in log.having("cards", *TRACED):
        step = f"Step {step_of(card['step'], steps)}"
        if not journal.about("done", step):
            yield _set_by_hand("cards", card, f"is {card.status}, and no `done` finished it", status="active")
        elif card.status == "verified" and not _was_verified(log, journal, step):
            yield _set_by_hand("cards", card, "is verified, and no run verified it", status="traced")


def _scenarios(log: Sheet, journal: Journal) -> Iterator[Unearned]:
    nodes = log.rows("nodes")
    may_have_moved = any(len(journal.about("route", node["id"])) > 1 for node in nodes)
    for row in log.having("scenarios", *TRACED, "done", "complete"):
        found = {node.status for node in nodes if node["scenario"] == row["id"]}
        if found & set(_UNFINISHED) or not (found or may_have_moved):
            yield _set_by_hand("scenarios", row, f"is {row.status}, and its nodes are not", status="planned")
        elif row.status == "verified" and "traced" in found:
            yield _set_by_hand("scenarios", row, "is verified, and its nodes are not", status="traced")


def _left_out(log: Sheet, journal: Journal) -> Iterator[Unearned]:
    """Report what is left out of the route although the learner's agreement was never recorded."""
    agreed = {row["change"] for row in log.rows("adjustments")}
    takes_nodes_along = any(c.endswith(": skipped") and not c.startswith("NODE-") for c in agreed)
    for table in ("steps", "scenarios", "nodes"):
        for row in log.having(table, "skipped", "deferred", "stale"):
            went_along = table == "nodes" and row.status == "skipped" and takes_nodes_along
            if f"{named(table, row)}: {row.status}" not in agreed and not went_along:
                what = f"is {row.status}, and no route adjustment says so"
                yield _set_by_hand(table, row, what, status="planned")


def _grades(log: Sheet, journal: Journal) -> Iterator[Unearned]:
    for table, action, key, nothing in (
        ("experiments", "record", "result", "not-run"),
        ("mastery", "mastery", "level", "introduced"),
    ):
        for row in log.rows(table):
            entries, value = journal.about(action, row["id"]), choice(row[key])
            if not entries and value not in (nothing, "unseen", "revisit"):
                yield _set_by_hand(table, row, f"has `{value}`, which no save recorded", **{key: nothing})
            elif entries and entries[-1].outcome not in ("", value):
                what = f"has `{value}`, and {entries[-1].id} recorded `{entries[-1].outcome}`"
                yield _set_by_hand(table, row, what, **{key: entries[-1].outcome})


def _reviews(log: Sheet, journal: Journal) -> Iterator[Unearned]:
    for row in log.rows("reviews"):
        result = choice(row["result"])
        held = [entry.outcome for entry in journal.about("review", row["subject"])]
        is_graded = result in words.REVIEW_RESULTS or verdict_of(result)
        if is_graded and result not in held and "" not in held:
            was = next((outcome for outcome in reversed(held) if outcome in words.REVIEW_RESULTS), "pending")
            yield _set_by_hand("reviews", row, f"has `{result}`, which no save recorded", result=was)


def _questions(log: Sheet, qa: Sheet, journal: Journal) -> Iterator[Unearned]:
    blocks, rows = {block.id: block for block in qa.blocks("Q")}, log.rows("questions")
    written = {name: verdict_of(block.fields["verdict"]) for name, block in blocks.items()}
    verdicts = {name: _recorded_verdict(journal, name, verdict) for name, verdict in written.items()}
    retested = _retested(rows, verdicts)
    for row in (row for row in rows if row["id"] in blocks):
        name, state, block = row["id"], row.status, blocks[row["id"]]
        if verdicts[name] != written[name]:
            label = words.VERDICTS[verdicts[name]].of(qa.language)
            what = f"{name} has the verdict `{block.fields['verdict']}`, which no `answer` gave it"
            problem = Problem(QA, block.line_of("verdict"), f"{what}; {REPAIR} sets it back to {label}")
            yield Unearned(problem, "questions", row, {"verdict": label})
        was_updated = bool(journal.about("update", name))
        was_due = verdicts[name] in ("wrong", "partial") or (journal.is_whole and row["next"] in RETEST)
        is_older = journal.is_migrated and not journal.about("answer", name)
        is_put_off = state in ("deferred", "stale") and (was_updated or not journal.is_whole)
        # Other tools wait for a retest in the state `answered`.
        waits = state in ("open", "retest-due") or (state == "answered" and not journal.is_whole)
        if was_due and not (waits or name in retested or is_put_off or is_older):
            what = f"{name} was not answered correctly, and is {state} with no passed retest"
            problem = Problem(QA, block.line_of("status"), f"{what}; {REPAIR} makes the retest due again")
            yield Unearned(problem, "questions", row, {"status": "retest-due"})


def _recorded_verdict(journal: Journal, name: str, written: str) -> str:
    if not journal.is_whole:
        return written
    if answers := journal.about("answer", name):
        return verdict_of(answers[-1].outcome) or written
    return "not-applicable" if written == "correct" else written


def _retested(questions: list[Row], verdicts: dict[str, str]) -> set[str]:
    """Return the questions that have a correct answer somewhere in their chain of retests."""
    parents = defaultdict(list, {row["id"]: ids_in(row["parent"], "Q") for row in questions})
    found: set[str] = set()
    waiting = [
        parent for name, verdict in verdicts.items() if verdict == "correct" for parent in parents[name]
    ]
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += parents[name]
    return found


def _phase(log: Sheet, journal: Journal) -> Iterator[Unearned]:
    def unearned_key(key: str, why: str, value: str) -> Unearned:
        message = f"`{key}` is {log.front[key]}, {why}; {REPAIR} sets it back to {value}"
        return Unearned(Problem(LOG, log.line_of(key), message), "", Row(), {key: value})

    state = log.front["interaction_state"].upper()
    if journal.is_whole and state in states.TRANSITIONS:
        possible = journal.states()
        if state not in possible:
            yield unearned_key("interaction_state", "which the logged saves do not lead to", possible[0])
        for key, holds_in in states.FLAGS.items():
            if is_true(log.front[key]) and not set(possible) & set(holds_in):
                yield unearned_key(key, "and no save recorded that", "false")
    elif state in (states.CONSENT, states.READY):
        steps = [row for row in log.having("steps", *_UNFINISHED) if is_true(row["required"])]
        left = [named("steps", row) for row in steps] + [r["id"] for r in log.having("nodes", *_UNFINISHED)]
        if left:
            yield unearned_key("interaction_state", f"but no audit passes before {left[0]}", states.PAUSED)

"""Checks on a ledger's rows and blocks: statuses, unique ids, required fields, and that both files agree."""

import re
from collections.abc import Iterable, Iterator

from ecc_git.records.problems import Fault
from ecc_git.study import states
from ecc_git.study import vocabulary as words
from ecc_git.study.checks.cells import named
from ecc_git.study.checks.wording import FILLERS
from ecc_git.study.markup import Block, Row, Sheet, is_blank, is_empty, is_true, word
from ecc_git.study.references import highest_id, ids_in, step_number
from ecc_git.study.vocabulary import LOG, TRACED

SHORTEST_ANSWER = 20
# Where `none` can be the truth.
_CARD_MAY_BE_NONE = ("prerequisites", "questions", "corrections", "next")
_QUESTION_MAY_BE_NONE = ("changes", "links")
_ASKED = ("position", "question", "status", "tx", "receipt")
_ANSWERED = ("answer", "evidence", "changes", "links", "verification", "back")
_IN_PROGRESS = ("active", "review", "blocked-prerequisite")
_WITHOUT_UNIQUE_IDS = ("mastery", "sessions")
PUT_OFF = ("TODO:", "TODO：", "TBD:", "待补充：")
_NO = ("no", "false", "0", "否", "optional")


def state_faults(sheet: Sheet) -> Iterator[Fault]:
    allowed: dict[str, tuple[str, ...]] = {"questions": words.QUESTION_STATES}
    if sheet.file == LOG:
        nodes = words.OLDER_NODE_STATES if sheet.schema == "4.0" else words.NODE_STATES
        allowed |= {"steps": words.STEP_STATES, "nodes": nodes}
    for table, values in allowed.items() if sheet.schema != "3.1" else ():
        for row in sheet.not_having(table, *values):
            what = f"{named(table, row)} has the state `{row['status']}`"
            yield Fault(row.line, what, f"give it exactly one of {', '.join(values)}")


def log_faults(log: Sheet) -> Iterator[Fault]:
    yield from _index_faults(log, "cards", "K")
    yield from _mirrors(log)
    yield from _route(log)
    yield from _last_transaction(log)
    for step in log.having("steps", "done"):
        yield from done_step_faults(log, step)
    for row in log.having("corrections", "canonical", "resolved", "closed"):
        if is_empty(row["canonical"]):
            yield Fault(row.line, f"{row['id']} has no canonical wording", "say what is right")
    for row in log.having("cards", *TRACED):
        if card := log.block(row["id"]):
            yield from card_faults(log, card)


def qa_faults(qa: Sheet) -> Iterator[Fault]:
    yield from _index_faults(qa, "questions", "Q")
    for block in qa.blocks("Q"):
        yield from _question(qa, block)
    highest = highest_id(block.id for block in qa.blocks("Q"))
    if word(qa.front["last_question_id"]) != word(highest):
        yield Fault(
            qa.line_of("last_question_id"), "`last_question_id` is not the highest", f"write {highest}"
        )


def _index_faults(sheet: Sheet, index: str, prefix: str) -> Iterator[Fault]:
    """Check statuses and unique ids, and that the rows of the table `index` pair up with the blocks."""
    yield from state_faults(sheet)
    yield from _repeated((block.id, block.line) for block in sheet.blocks(prefix))
    for key, table in sheet.tables.items():
        if "id" in table.columns and key not in _WITHOUT_UNIQUE_IDS:
            yield from _repeated((named(key, row), row.line) for row in table.rows if not is_empty(row["id"]))
    for row in sheet.rows("questions"):
        if is_empty(row["id"]):
            yield Fault(row.line, "this row has no id", "give it one")
    rows = {row["id"]: row.line for row in sheet.rows(index) if not is_empty(row["id"])}
    blocks = {block.id: block.line for block in sheet.blocks(prefix)}
    for name in rows.keys() - blocks.keys():
        yield Fault(rows[name], f"{name} has no block", f"add `### {name} — …` with its fields")
    for name in blocks.keys() - rows.keys():
        yield Fault(blocks[name], f"{name} is not in the index", "add its row")


def _repeated(names: Iterable[tuple[str, int]]) -> Iterator[Fault]:
    first: dict[str, int] = {}
    for name, line in names:
        if first.setdefault(word(name), line) != line:
            yield Fault(line, f"{name} is on line {first[word(name)]} too", "use each id once")


def _mirrors(log: Sheet) -> Iterator[Fault]:
    front, rows = log.front, log.labelled("current")
    if front["interaction_state"].upper() not in states.TRANSITIONS:
        what = f"`{front['interaction_state']}` is not an interaction state"
        yield Fault(log.line_of("interaction_state"), what, f"use one of {', '.join(states.TRANSITIONS)}")
    wanted = {key: front[key] for key in words.MIRRORED}
    wanted["step"] = f"{front['current_step']} / {front['current_micro_step']}"
    for key, value in wanted.items() if "current" in log.tables else ():
        label = words.LABELS[LOG]["current"][key].of(log.language)
        if key not in rows:
            yield Fault(log.tables["current"].line, f"the row `{label}` is missing", f"add it with {value}")
        elif _squeezed(rows[key]["value"]) != _squeezed(value):
            yield Fault(
                rows[key].line, f"`{label}` differs from the frontmatter", f"the frontmatter says {value}"
            )


def _squeezed(value: str) -> str:
    return "" if is_empty(value) else re.sub(r"[\s`]", "", word(value))


def _route(log: Sheet) -> Iterator[Fault]:
    for table, under_way in (("steps", _IN_PROGRESS), ("nodes", ("active",))):
        rows = log.having(table, *under_way)
        for row in rows[1:]:
            what = f"{named(table, row)} is under way beside {named(table, rows[0])}"
            yield Fault(row.line, what, "take one at a time")
    for row in (*log.rows("steps"), *log.rows("scenarios")):
        if "required" in row and not is_true(row["required"]) and word(row["required"]) not in _NO:
            yield Fault(row.line, f"Required is `{row['required']}`", "write yes or no")
    for node in log.having("nodes", "deferred", "skipped"):
        for key in words.ADDED_COLUMNS[LOG, "nodes"]:
            if is_empty(node[key]):
                label = words.TABLES[LOG]["nodes"][key].en
                yield Fault(node.line, f"{node['id']} is {node['status']} with no `{label}`", "fill it in")


def _last_transaction(log: Sheet) -> Iterator[Fault]:
    if "transactions" not in log.tables:
        return
    if not (rows := log.rows("transactions")):
        yield Fault(log.tables["transactions"].line, "no transaction is logged", "add the last one's row")
        return
    last = rows[-1]
    for column, key in (("id", "last_transaction_id"), ("time", "updated_at")):
        if word(last[column]) != word(log.front[key]):
            what = f"the last transaction differs from `{key}`"
            yield Fault(last.line, what, f"the frontmatter says {log.front[key]}")
    if word(last["receipt"]) != "saved" or "fail" in (word(last["read_back"]), word(last["validation"])):
        yield Fault(last.line, f"{last['id']} was not saved", "repair that save first")
    for row in rows:
        if not re.fullmatch(r"TX-\d+", row["id"]):
            yield Fault(row.line, f"`{row['id']}` is not a transaction id", "write it as TX-0001")
        elif highest_id([row["id"], last["id"]]) != last["id"]:
            yield Fault(row.line, f"{row['id']} is later than the last row", "keep the log in order")


def done_step_faults(log: Sheet, step: Row) -> Iterator[Fault]:
    name, cards = f"Step {step['id']}", ids_in(step["card"], "K")
    has_tx, has_evidence = ids_in(step["tx"], "TX"), not is_empty(step["evidence"])
    for what, present in (("card", cards), ("transaction", has_tx), ("evidence", has_evidence)):
        if not present:
            yield Fault(step.line, f"{name} is done and names no {what}", "name it, or reopen the Step")
    for card in cards:
        row, block = log.row("cards", card), log.block(card)
        if not row or not block:
            yield Fault(step.line, f"{name} is done and its card {card} is missing", "save the card")
            continue
        if not step["id"].endswith("+") and step_number(row["step"]) != step_number(step["id"]):
            yield Fault(step.line, f"{card} is the card of Step {row['step']}", f"save one for {name}")
        if is_empty(row["mastery"]):
            yield Fault(row.line, f"{card} has no evidence of mastery", "say what the learner did")
        yield from card_faults(log, block)


def card_faults(log: Sheet, card: Block) -> Iterator[Fault]:
    yield from _unfilled(log, card, words.CARD_FIELDS, _CARD_MAY_BE_NONE)
    for key in (key for key in words.CARD_FIELDS if card.fields[key].startswith(PUT_OFF)):
        label = words.CARD_FIELDS[key].of(log.language)
        yield Fault(card.line_of(key), f"`{label}` of {card.id} is put off", "fill it in")


def _unfilled(
    sheet: Sheet, block: Block, keys: Iterable[str], may_be_none: tuple[str, ...]
) -> Iterator[Fault]:
    terms = words.CARD_FIELDS if sheet.file == LOG else words.QUESTION_FIELDS
    for key in keys:
        value = block.fields[key]
        if (is_blank if key in may_be_none else is_empty)(value) or value.rstrip("。.") in FILLERS:
            fix = "fill it in, with `none` if there is none" if key in may_be_none else "fill it in"
            yield Fault(block.line_of(key), f"{block.id} has no `{terms[key].of(sheet.language)}`", fix)


def _question(qa: Sheet, block: Block) -> Iterator[Fault]:
    fields = block.fields
    is_open = fields.status == "open"
    yield from _unfilled(qa, block, _ASKED if is_open else _ASKED + _ANSWERED, _QUESTION_MAY_BE_NONE)
    if not is_open and len(word(fields["answer"])) < SHORTEST_ANSWER and not is_empty(fields["answer"]):
        what = f"the answer to {block.id} is under {SHORTEST_ANSWER} characters"
        yield Fault(block.line_of("answer"), what, "write one that stands on its own")
    if not is_open and fields["answer"] in words.UNANSWERED:
        yield Fault(block.line_of("answer"), f"{block.id} is {fields['status']} with no answer", "answer it")
    if not is_empty(fields["receipt"]) and not word(fields["receipt"]).startswith("saved"):
        yield Fault(block.line_of("receipt"), f"{block.id} was not saved", "repair that save first")


def disagreements(log: Sheet, qa: Sheet) -> Iterator[Fault]:
    """Report where the QA differs from the LOG. Line numbers refer to the QA."""
    for key in ("last_question_id", "last_transaction_id", "updated_at", "project_name"):
        if word(log.front[key]) != word(qa.front[key]):
            what = f"`{key}` is {qa.front[key]} here and {log.front[key]} in the LOG"
            yield Fault(qa.line_of(key), what, "both files must come from the same save")
    logged = {row["id"]: row for row in log.rows("questions")}
    indexed = {row["id"]: row for row in qa.rows("questions")}
    blocks = {block.id: block.fields for block in qa.blocks("Q")}
    for name in logged.keys() - indexed.keys():
        yield Fault(1, f"{name} is in the LOG and not here", "add it to the question index")
    for name, row in indexed.items():
        if name not in logged:
            yield Fault(row.line, f"{name} is not in the LOG", "add it to the LOG's question index")
        yield from _differences(row, logged.get(name), "the LOG")
        yield from _differences(row, blocks.get(name), "its block")
    for table in ("notes", "feedback"):
        summaries = {row["id"]: row for row in log.rows(table)}
        for row in qa.rows(table):
            yield from _differences(row, summaries.get(row["id"]), "the LOG")
    yield from _parent_cycles(indexed)


def _differences(row: Row, other: Row | None, place: str) -> Iterator[Fault]:
    for key, label in (("status", "status"), ("parent", "parent"), ("where", "place")):
        if other and key in other and row[key] != other[key] and not agree(key, row[key], other[key]):
            what = f"the {label} of {row['id']} is `{row[key]}` here and `{other[key]}` in {place}"
            yield Fault(row.line, what, "make them agree")


def agree(key: str, one: str, other: str) -> bool:
    """Return whether two values mean the same. A place may be given by its Step, its node or both."""
    if key == "where":
        parts = ((step_number(one), step_number(other)), (ids_in(one, "NODE"), ids_in(other, "NODE")))
        return all(a == b for a, b in parts if a and b)
    return ids_in(one, "Q") == ids_in(other, "Q") if key == "parent" else word(one) == word(other)


def _parent_cycles(questions: dict[str, Row]) -> Iterator[Fault]:
    reached_from: dict[str, str] = {}
    for start in questions:
        name = start
        while name in questions and name not in reached_from:
            reached_from[name] = start
            name = questions[name]["parent"]
        if reached_from.get(name) == start:
            yield Fault(questions[name].line, f"{name} descends from itself", "correct its Parent Q")

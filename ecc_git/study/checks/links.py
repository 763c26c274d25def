"""Checks that the ids a ledger cites exist, and that the LOG and the QA agree with each other."""

from collections.abc import Iterator

from ecc_git.records.problems import Fault
from ecc_git.study.checks.cells import EXCUSED, Breach, is_in_route, places_of
from ecc_git.study.markup import Row, Sheet, is_empty, word
from ecc_git.study.references import ids_in, step_number
from ecc_git.study.vocabulary import LOG, QA, TRACED

# Columns and fields that cite. Prose is left alone: it may speak of what is still to come.
_CITING: dict[str, dict[str, tuple[str, ...]]] = {
    LOG: {
        "steps": ("card", "tx"),
        "nodes": ("scenario", "caller", "downstream"),
        "scenarios": ("verification",),
        "cards": ("node", "evidence", "corrections", "tx"),
        "mastery": ("id",),
        "evidence": ("supports",),
        "open_items": ("where",),
        "corrections": ("evidence", "scope", "retest", "tx"),
        "questions": ("where", "parent", "links"),
        "conflicts": ("source_a", "source_b"),
        "reviews": ("subject",),
        "notes": ("where",),
        "feedback": ("where",),
        "sessions": ("where", "ids"),
        "K": (
            "tx",
            "prerequisites",
            "position",
            "locations",
            "questions",
            "corrections",
            "evidence",
            "mastery",
        ),
    },
    QA: {
        "questions": ("where", "parent", "corrections", "tx"),
        "notes": ("where",),
        "feedback": ("where",),
        "Q": ("where", "parent", "position", "evidence", "changes", "links", "tx"),
    },
}
_FIX = "record it, or correct the id"
_CITING_KEYS = ("current_scenario", "current_node_id", "continuation_node_id", "active_side_question_ids")


def _recorded(log: Sheet, qa: Sheet) -> set[str]:
    tables = [table for sheet in (log, qa) for key, table in sheet.tables.items() if key != "mastery"]
    return {"node-pending", "run-pending"} | {row["id"].casefold() for table in tables for row in table.rows}


def _unknown(text: str, recorded: set[str]) -> list[str]:
    names = [] if text.endswith(EXCUSED) else ids_in(text)
    return [name for name in names if name.casefold() not in recorded and not name.startswith("UNIT-")]


def broken(sheet: Sheet, log: Sheet, qa: Sheet) -> Iterator[Breach]:
    """Yield the cells and fields that cite an id which the ledger does not record."""
    recorded = _recorded(log, qa)
    citing = [(table, places_of(sheet, table), keys) for table, keys in _CITING[sheet.file].items()]
    traced = sheet.having("nodes", *TRACED)
    citing.append(("nodes", [(row, row) for row in traced], ("prerequisites",)))
    for table, places, keys in citing:
        texts = {cells[key] for _, cells in places for key in keys}  # most repeat
        wrong = {text for text in texts if _unknown(text, recorded)}
        for place, cells in places if wrong else ():
            yield from (Breach(table, place, key, cells[key], _FIX) for key in keys if cells[key] in wrong)


def dangling(sheet: Sheet, log: Sheet, qa: Sheet) -> Iterator[Fault]:
    """Report each unrecorded id in the cells, the fields, the frontmatter and the card titles."""
    recorded = _recorded(log, qa)
    for line, text in (
        *((breach.line, breach.value) for breach in broken(sheet, log, qa)),
        *((sheet.line_of(key), sheet.front[key]) for key in _CITING_KEYS),
        *((block.line, block.title) for block in sheet.blocks("K")),
    ):
        yield from (Fault(line, f"{name} is not in the ledger", _FIX) for name in _unknown(text, recorded))
    steps, current = tuple(row["id"] for row in log.rows("steps")), log.front["current_step"]
    if sheet.file == LOG and steps and not is_empty(current) and not is_in_route(current, steps):
        yield Fault(log.line_of("current_step"), f"Step {current} is not in the route", "correct it")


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

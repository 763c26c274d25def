"""Whether the ids that a ledger cites exist, and whether its two files say the same."""

import re
from collections.abc import Iterator

from ecc_git.records.problems import Fault
from ecc_git.study.markup import Row, Sheet, is_empty, word
from ecc_git.study.vocabulary import LOG, QA

# Three digits or more, so that K-means, C-3 and U-2 are words.
_ID = re.compile(
    r"(?<![A-Za-z0-9_])(?:(?:TX|Q|K|M|C|U|R|SRC|EXP|CMP|FB|NOTE)-\d{3,}|(?:NODE|RUN)-\w+(?:[.-]\w+)*)",
    re.ASCII,
)
_SHORT_ID = re.compile(r"(?:TX|Q|K|M|C|SRC)-\d+")
# Columns and fields that cite. Prose is left alone: it may speak of what is still to come.
_CITING_COLUMNS: dict[str, dict[str, tuple[str, ...]]] = {
    LOG: {
        "steps": ("tx",),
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
        "sessions": ("where", "ids"),
    },
    QA: {"questions": ("where", "parent", "corrections", "tx")},
}
_CITING_FIELDS = {
    LOG: (
        "K",
        ("tx", "prerequisites", "position", "locations", "questions", "corrections", "evidence", "mastery"),
    ),
    QA: ("Q", ("where", "parent", "position", "evidence", "changes", "links", "tx")),
}
_CITING_KEYS = ("current_scenario", "current_node_id", "continuation_node_id", "active_side_question_ids")


def ids_in(text: str, prefix: str = "") -> list[str]:
    if "-" not in text:
        return []
    found = [text] if _SHORT_ID.fullmatch(text) else _ID.findall(text)
    return [name for name in found if name.startswith(f"{prefix}-")] if prefix else found


def step_number(step: str) -> str:
    """Of a Step or one of its micro Steps."""
    return word(step).removeprefix("step").strip().split(" ")[0].partition(".")[0].rstrip("+")


def dangling(sheet: Sheet, log: Sheet, qa: Sheet) -> Iterator[Fault]:
    known = {"node-pending", "run-pending"}
    for source in (log, qa):
        tables = (table for key, table in source.tables.items() if key != "mastery")
        known.update(row["id"].casefold() for table in tables for row in table.rows)
    for line, text in _citing(sheet):
        for name in ids_in(text):
            if name.casefold() not in known:
                yield Fault(line, f"{name} is not in the ledger", "record it, or correct the id")
    if sheet.file == LOG:
        yield from _current_step(log)


def _citing(sheet: Sheet) -> Iterator[tuple[int, str]]:
    for table, columns in _CITING_COLUMNS[sheet.file].items():
        for row in sheet.rows(table):
            yield from ((row.line, row[column]) for column in columns)
    prefix, keys = _CITING_FIELDS[sheet.file]
    for block in sheet.blocks(prefix):
        yield from ((block.line_of(key), block.fields[key]) for key in keys)
    yield from ((sheet.line_of(key), sheet.front[key]) for key in _CITING_KEYS)
    yield from ((block.line, block.title) for block in sheet.blocks("K"))
    for node in sheet.rows("nodes"):
        if word(node["status"]) in ("traced", "verified"):
            yield node.line, node["prerequisites"]


def _current_step(log: Sheet) -> Iterator[Fault]:
    steps, current = [row["id"] for row in log.rows("steps")], log.front["current_step"]
    is_open_ended = any(step.endswith("+") for step in steps)
    if steps and not (is_open_ended or is_empty(current) or step_number(current) in map(step_number, steps)):
        yield Fault(log.line_of("current_step"), f"Step {current} is not in the route", "correct it")


def disagreements(log: Sheet, qa: Sheet) -> Iterator[Fault]:
    """At the lines of the QA."""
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
        for place, other in (("the LOG", logged.get(name)), ("its block", blocks.get(name))):
            for key in _differing(row, other) if other is not None else ():
                what = f"the {key} of {name} is `{row[key]}` here and `{(other or row)[key]}` in {place}"
                yield Fault(row.line, what, "make them agree")
    yield from _circles(indexed)


def _differing(row: Row, other: Row) -> Iterator[str]:
    if word(row["status"]) != word(other["status"]):
        yield "status"
    if "parent" in other and ids_in(row["parent"], "Q") != ids_in(other["parent"], "Q"):
        yield "parent"


def _circles(questions: dict[str, Row]) -> Iterator[Fault]:
    reached_from: dict[str, str] = {}
    for start in questions:
        name = start
        while name in questions and name not in reached_from:
            reached_from[name] = start
            name = questions[name]["parent"]
        if reached_from.get(name) == start:
            yield Fault(questions[name].line, f"{name} descends from itself", "correct its Parent Q")

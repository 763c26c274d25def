"""The rules for the values in a ledger's table cells and block fields, and for the ids that they cite."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ecc_git.core import clock
from ecc_git.records.problems import Fault
from ecc_git.study import vocabulary as words
from ecc_git.study.markup import Block, Row, Sheet, is_blank, is_empty, word
from ecc_git.study.references import ids_in, step_in, step_of
from ecc_git.study.vocabulary import LOG, QA, TRACED
from ecc_git.text.phrases import one_line

# What a migration writes where the older schema had nothing, and after a value that it allowed.
UNRECORDED = words.Term("旧格式未记录", "not recorded in the older schema")
OLDER = words.Term("（旧格式）", " (older schema)")
EXCUSED = (*UNRECORDED, *OLDER)
_REMARK = re.compile(r"\s*[(（,，;；:：。]|\.(?!\w)|\s[—–-]")
_LEVEL = re.compile(r"`?E[0-3](?![0-9])")  # often with its claim after it
_DAY = re.compile(r"\d{4}-\d\d-\d\d(?!\d)")
# The format leaves most `Status` columns open, so other writers use any of its words for a state there.
_ANY_STATE = (
    *words.STEP_STATES,
    *words.NODE_STATES,
    *words.QUESTION_STATES,
    *words.FEEDBACK_STATES,
    *words.SETTLED,
    *words.EVIDENCE_LEVELS,
    *(wording for term in words.CLAIMS.values() for wording in term),
    *("complete", "pending", "canonical", "已验证", "待确认"),
)
_ANY_VERDICT = [wording for key, term in words.VERDICTS.items() for wording in (key, *term)]
_NOT_REVIEWED = ("pending", "rescheduled")


class Rule(NamedTuple):
    holds: Callable[[str], object]
    fix: str


class Breach(NamedTuple):
    """A cell or field whose value breaks a rule."""

    table: str  # or the prefix of a block
    place: Row | Block
    key: str
    value: str
    fix: str

    @property
    def line(self) -> int:
        return self.place.line_of(self.key) if isinstance(self.place, Block) else self.place.line


def choice(value: str) -> str:
    """Return a value without the remark that may follow it: `pass` for `Pass (12 tests)`."""
    return word(_REMARK.split(value)[0])


def _one_of(values: Iterable[str], also: Iterable[str] = ()) -> Rule:
    """Require one of these values, with or without a remark."""
    allowed = {value.casefold() for value in (*values, *also)}
    return Rule(lambda value: choice(value) in allowed, f"use one of {', '.join(values)}")


def _state(values: Iterable[str]) -> Rule:
    return _one_of(values, _ANY_STATE)


def _or_none(rule: Rule) -> Rule:
    return Rule(lambda value: rule.holds(value) or is_empty(value), rule.fix)


def _or_pending(rule: Rule) -> Rule:
    """Extend a rule to accept `none` and "to be done", but not an empty cell."""
    return Rule(lambda value: value and (rule.holds(value) or is_empty(value)), rule.fix)


def _id(*prefixes: str) -> Rule:
    return Rule(re.compile(rf"(?:{'|'.join(prefixes)})-\S+").fullmatch, f"begin it with {prefixes[0]}-")


def _cites(*prefixes: str) -> Rule:
    """Require an id with one of these prefixes, or `none`. `broken` checks that the id exists."""
    named = re.compile(rf"(?<![A-Za-z])(?:{'|'.join(prefixes)})-\w").search
    return _or_none(Rule(named, f"give the {' or '.join(prefixes)} id"))


def _filled(keys: str) -> dict[str, Rule]:
    return dict.fromkeys(keys.split(), Rule(bool, "fill it in"))


def _is_day(value: str) -> bool:
    return bool(_DAY.match(value)) and clock.parse(value[:10]) is not None


_WRITTEN = Rule(lambda value: not is_blank(value), "fill it in")
_DATE = _or_pending(Rule(_is_day, "write it as 2026-01-31"))
_TX = _or_pending(_cites("TX"))
_CORRECTIONS = _cites("M", "C")
_YES_NO = _or_none(_one_of(words.YES_NO, ("true", "false", "1", "0", "是", "否", "阻塞", "不阻塞", "非阻塞")))
_RATING = _or_none(_one_of(words.RATINGS, (f"{rating}/5" for rating in words.RATINGS)))
_CONFIDENCE = _or_none(_one_of(words.CONFIDENCES, ("高", "中", "低")))
_NOTE = {"id": _id("NOTE"), "date": _DATE, "status": _state(words.FEEDBACK_STATES)}
_FEEDBACK = {"id": _id("FB"), "date": _DATE, "rating": _RATING, "status": _one_of(words.FEEDBACK_STATES)}


def _rules(log: Sheet) -> dict[str, dict[str, dict[str, Rule]]]:
    """Return the rules by file, table or block prefix, and key. Rules that need a status are in `records`."""
    steps = tuple(row["id"] for row in log.rows("steps"))
    concepts = {row["id"] for row in log.rows("mastery")}
    scenarios = {row["id"] for row in log.rows("scenarios")}
    step = Rule(lambda value: not steps or _is_in_route(value, steps), "name a Step of the route")
    scenario = Rule(lambda value: value in scenarios or ids_in(value, "RUN"), "name a scenario of the route")
    claim = _state([*words.EVIDENCE_LEVELS, *(term.of(log.language) for term in words.CLAIMS.values())])
    verdicts = [term.of(log.language) for term in words.VERDICTS.values()]
    return {
        LOG: {
            "steps": {
                "id": Rule(step_in, "write it like 2 or 4.1"),
                "card": _cites("K"),
                "tx": _TX,
                **_filled("topic criterion"),
            },
            "scenarios": {"id": _id("RUN"), "status": _state(words.SCENARIO_STATES), **_filled("name entry")},
            "nodes": {
                "id": _id("NODE"),
                "order": _or_none(Rule(str.isdecimal, "write a whole number")),
                "scenario": _or_pending(scenario),
                "micro_step": _or_pending(step),
                **_filled("symbol"),
            },
            "adjustments": {"date": _DATE, **_filled("change reason")},
            "cards": {
                "step": step,
                "node": _cites("NODE"),
                "conclusion": _WRITTEN,
                "corrections": _CORRECTIONS,
                "tx": _TX,
                "status": _state(words.CARD_STATES),
            },
            "mastery": {
                "importance": _CONFIDENCE,
                "level": _one_of(words.MASTERY_LEVELS),
                "confidence": _RATING,
                **_filled("id concept evidence"),
            },
            "evidence": {
                "id": _id("SRC"),
                "location": _WRITTEN,
                "status": Rule(lambda value: _LEVEL.match(value) or claim.holds(value), claim.fix),
                **_filled("type checked"),
            },
            "open_items": {
                "id": _id("U", "R", "C", "M", "Q"),
                "blocking": _or_pending(_YES_NO),
                "status": _state(words.ITEM_STATES),
                **_filled("item needed"),
            },
            "corrections": {
                "id": _id("M", "C"),
                "tx": _TX,
                "status": _state(words.CORRECTION_STATES),
                **_filled("original problem canonical evidence stale_pattern"),
            },
            "questions": {"parent": _cites("Q"), "blocking": _YES_NO, **_filled("where summary")},
            "experiments": {
                "id": _id("EXP"),
                "date": _DATE,
                "result": _one_of(words.EXPERIMENT_RESULTS),
                **_filled("purpose command"),
            },
            "conflicts": {
                "id": _id("C"),
                "confidence": _CONFIDENCE,
                "status": _state(words.CONFLICT_STATES),
                **_filled("claim source_a source_b judgement"),
            },
            "comparisons": {
                "id": _id("CMP"),
                "level": _one_of(words.COMPARISON_LEVELS),
                "status": _state(words.COMPARISON_STATES),
                **_filled("subject shared difference"),
            },
            "reviews": {
                "due": _DATE,
                "form": _or_none(_one_of(words.REVIEW_FORMS)),
                "result": _or_none(_one_of(words.REVIEW_RESULTS, (*_NOT_REVIEWED, *_ANY_VERDICT))),
                "subject": Rule(lambda value: ids_in(value) or value in concepts, "give the K or Q id"),
            },
            "transactions": {
                "time": Rule(_DAY.match, "write it as 2026-01-31T09:00:00+08:00"),
                "receipt": _one_of(words.RECEIPTS),
            },
            "sessions": {"date": _DATE, "result": _one_of(words.SESSION_RESULTS), **_filled("id goal")},
            "notes": _NOTE | _filled("summary"),
            "feedback": _FEEDBACK | _filled("summary"),
            "K": {"tx": _TX},
        },
        QA: {
            "questions": {
                "date": _DATE,
                "parent": _cites("Q"),
                "tx": _TX,
                "type": _or_pending(_one_of(words.QUESTION_TYPES)),
                "corrections": _CORRECTIONS,
                **_filled("where summary"),
            },
            "notes": _NOTE | {"confidence": _RATING} | _filled("text"),
            "feedback": _FEEDBACK | _filled("text"),
            "Q": {
                "date": _or_none(_DATE),
                "parent": _cites("Q"),
                "tx": _TX,
                "verdict": _or_none(_one_of(verdicts, _ANY_VERDICT)),
            },
        },
    }


def _is_in_route(written: str, steps: tuple[str, ...]) -> bool:
    """Return whether the route has this Step. A route with Step 4.1 also has Step 4."""
    return bool(step_of(written, steps)) or any(step.startswith(f"{step_in(written)}.") for step in steps)


def _places(sheet: Sheet, table: str) -> list[tuple[Row | Block, Row]]:
    """Return the rows of a table or the blocks of an id prefix, each paired with its values."""
    return [*((row, row) for row in sheet.rows(table)), *((b, b.fields) for b in sheet.blocks(table))]


def breaches(sheet: Sheet, log: Sheet) -> Iterator[Breach]:
    for table, rules in _rules(log)[sheet.file].items():
        places = _places(sheet, table)
        for key, rule in rules.items():
            values = {cells[key] for _, cells in places}  # most repeat, and a save checks them all
            wrong = {value for value in values if not rule.holds(value) and not value.endswith(EXCUSED)}
            for place, cells in places if wrong else ():
                if cells[key] in wrong:
                    yield Breach(table, place, key, cells[key], rule.fix)
    # An experiment that was run needs an artifact. `None` or a dash can be real output.
    was_run = _one_of(("pass", "fail", "partial")).holds
    for row in sheet.rows("experiments"):
        if was_run(row["result"]) and row["artifact"] in ("", *words.NONE):
            fix = "say what it printed, or mark it not-run"
            yield Breach("experiments", row, "artifact", row["artifact"], fix)


def faults(sheet: Sheet, log: Sheet) -> Iterator[Fault]:
    for breach in breaches(sheet, log):
        table, place, key, value, fix = breach
        if isinstance(place, Block):
            name, terms = place.id, words.BLOCKS[sheet.file][table][1]
        else:
            name = "this row" if key == "id" or is_empty(place["id"]) else named(table, place)
            terms = words.TABLES[sheet.file][table]
        label = terms[key].of(sheet.language)
        what = f"has no `{label}`" if is_empty(value) else f"has `{one_line(value, 60)}` as its `{label}`"
        yield Fault(breach.line, f"{name} {what}", fix)


def named(table: str, row: Row) -> str:
    return f"Step {row['id']}" if table == "steps" else row["id"]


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
    citing = [(table, _places(sheet, table), keys) for table, keys in _CITING[sheet.file].items()]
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
    if sheet.file == LOG and steps and not is_empty(current) and not _is_in_route(current, steps):
        yield Fault(log.line_of("current_step"), f"Step {current} is not in the route", "correct it")

"""The frontmatter, headings and tables that a LOG or a QA must have."""

import re
from collections.abc import Iterator

from ecc_git.core import clock
from ecc_git.records.problems import Fault
from ecc_git.study import vocabulary as words
from ecc_git.study.markup import PLACEHOLDER, Sheet, is_blank, word
from ecc_git.study.vocabulary import LOG, QA

_STRICT, _LOOSE = ("true", "false"), ("true", "false", "yes", "no", "1", "0")
_FLAGS = {  # each boolean key, with the spellings that it accepts
    "pending_user_response": _STRICT,
    "learner_closed_question_phase": _LOOSE,
    "learner_consented_to_generation": _LOOSE,
}
_ALWAYS = ("project_name", "project_path", "created_at", "updated_at", "write_authorized")
_LAST = ("last_question_id", "last_transaction_id")
_LOG_3 = ("current_step", "study_mode")
_LOG_4 = (*_LOG_3, "qa_path", "current_micro_step", "current_scenario")
_ANCHOR = ("current_node_id", "continuation_node_id", "interaction_state", "active_side_question_ids")
_KEYS = {
    (LOG, "3.1"): _LOG_3,
    (LOG, "4.0"): (*_LOG_4, "current_node"),
    (LOG, "4.1"): (*_LOG_4, *_ANCHOR, *_LAST, *_FLAGS),
    (QA, "1.0"): ("ledger_path",),
    (QA, "1.1"): ("ledger_path", *_LAST),
}
_TABLES = {
    (LOG, "4.0"): ("steps", "scenarios", "nodes", "cards", "questions"),
    (LOG, "4.1"): ("current", "steps", "scenarios", "nodes", "cards", "questions", "transactions"),
    (QA, "1.0"): ("questions",),
    (QA, "1.1"): ("questions",),
}
_CODE_SPAN = re.compile(r"(`+)(?!\{\{\w+\}\}`).+?\1")


def faults(sheet: Sheet, strict: bool, template: bool = False) -> Iterator[Fault]:
    if not sheet.text:
        yield Fault(1, "the file is missing or empty", "a ledger is a LOG and a QA")
        return
    yield from sheet.faults
    if not sheet.document:
        return
    if fault := _identity(sheet, strict):
        yield fault
        return
    yield from _frontmatter(sheet, template)
    yield from _headings(sheet)
    yield from _tables(sheet)
    if not template:
        yield from _placeholders(sheet)


def _identity(sheet: Sheet, strict: bool) -> Fault | None:
    kind, current = words.DOCUMENT_TYPES[sheet.file], words.SCHEMAS[sheet.file]
    if sheet.front["document_type"] != kind:
        what = f"`document_type` is not {kind}"
        return Fault(sheet.line_of("document_type"), what, "is it the right file?")
    line = sheet.line_of("schema_version")
    if (sheet.file, sheet.schema) not in _KEYS:
        known = ", ".join((current, *words.OLDER_SCHEMAS[sheet.file]))
        return Fault(line, f"schema `{sheet.schema}` is not known", f"this version reads {known}")
    if strict and sheet.schema != current:
        return Fault(line, f"schema {sheet.schema} is older than {current}", "run `ecc-git study migrate`")
    return None


def _frontmatter(sheet: Sheet, template: bool) -> Iterator[Fault]:
    for key in (*_ALWAYS, *_KEYS[sheet.file, sheet.schema]):
        value, line = sheet.front[key], sheet.line_of(key)
        if key not in sheet.front:
            yield Fault(1, f"`{key}` is missing", "add it to the frontmatter")
        elif template:
            continue
        elif not value or (key != "project_path" and sheet.is_current and is_blank(value)):
            yield Fault(line, f"`{key}` is blank", "fill it in")
        elif key in _FLAGS and word(value) not in _FLAGS[key]:
            yield Fault(line, f"`{key}` is `{value}`", "write true or false")
        elif key.endswith("_at") and sheet.is_current and clock.parse(value) is None:
            yield Fault(line, f"`{key}` is not a time", "write it as 2026-01-31T09:00:00+08:00")


def _headings(sheet: Sheet) -> Iterator[Fault]:
    wanted = words.HEADINGS[sheet.file] | words.OLDER_HEADINGS.get((sheet.file, sheet.schema), {})
    order = list(wanted)
    seen: list[str] = []
    for heading in (h for h in sheet.headings if h.level == 2):
        if not heading.key:
            what = f"`{heading.title}` is not a section of this file"
            yield Fault(heading.line, what, "put your own notes under a ###")
        elif heading.key in seen:
            yield Fault(heading.line, f"`{heading.title}` appears twice", "join the two")
        else:
            if seen and order.index(heading.key) < order.index(seen[-1]):
                yield Fault(heading.line, f"`{heading.title}` is out of order", "move it back")
            seen.append(heading.key)
    for key, term in wanted.items():
        if key not in seen:
            yield Fault(1, f"the section `{term.of(sheet.language)}` is missing", "put its ## heading back")


def _tables(sheet: Sheet) -> Iterator[Fault]:
    if sheet.schema == "3.1":
        return
    for key, columns in words.TABLES[sheet.file].items():
        table = sheet.tables.get(key)
        # A table that cannot be recognised would hide the rows that block readiness.
        may_block = sheet.is_current and key in ("open_items", "corrections") and "|" in sheet.content(key)
        if not table and (may_block or key in _TABLES[sheet.file, sheet.schema]):
            titles = " | ".join(term.of(sheet.language) for term in columns.values())
            yield Fault(sheet.section_line(key), "a table is missing", f"its columns are {titles}")
        elif table and sheet.is_current:
            for term in (term for column, term in columns.items() if column not in table.columns):
                yield Fault(table.line, f"the column `{term.of(sheet.language)}` is missing", "add it")


def _placeholders(sheet: Sheet) -> Iterator[Fault]:
    """Report unfilled placeholders. Quoted code is skipped, since it may be a template itself."""
    for number, line in enumerate(sheet.prose if "{{" in sheet.text else (), 1):
        if found := placeholder_in(line):
            yield Fault(number, f"{found} is a placeholder", "fill it in")


def placeholder_in(text: str) -> str:
    found = PLACEHOLDER.search(_CODE_SPAN.sub("", text)) if "{{" in text else None
    return found[0] if found else ""

"""The rules that hold a document to its ledger."""

import re
from collections.abc import Iterator

from ecc_git.study import revisions
from ecc_git.study import vocabulary as words
from ecc_git.study.checks.wording import literally
from ecc_git.study.document import checks_front, conventions
from ecc_git.study.document.conventions import DONE, SKIPPED, step_id
from ecc_git.study.document.unit_checks import Finding
from ecc_git.study.markup import Sheet, is_empty, word
from ecc_git.study.references import ids_in


def is_earlier_draft(sheet: Sheet, log: Sheet) -> bool:
    """A draft shows one moment, and the study is expected to go on after it."""
    source = sheet.front["source_transaction_id"]
    return (
        checks_front.is_draft(sheet) and source != log.front["last_transaction_id"] and _wrote_it(log, source)
    )


def is_outdated(sheet: Sheet, log: Sheet) -> bool:
    return any(_transactions(sheet, log)) or any(_provenance(sheet, log))


def _wrote_it(log: Sheet, transaction: str) -> bool:
    row = log.row("transactions", transaction)
    return row is not None and words.DOCUMENT in row["log_delta"]


def retired_wording(sheet: Sheet, log: Sheet) -> Iterator[Finding]:
    lines = sheet.lines.copy()
    if section := sheet.sections.get("corrections"):
        lines[section.start : section.end] = ["\n"] * (section.end - section.start)
    text = "\n" * sheet.body_start + "".join(lines[sheet.body_start :]).replace("\\|", "|")
    for pattern, correction in conventions.retired(log).items():
        for found in literally(pattern).finditer(text):
            line = text.count("\n", 0, found.start()) + 1
            yield line, f"{correction} retired `{pattern}`; only section 11 may quote it"


def agreement(sheet: Sheet, log: Sheet, qa: Sheet) -> Iterator[Finding]:
    yield from _transactions(sheet, log)
    yield from _provenance(sheet, log)
    yield from _steps(sheet, log)
    yield from _questions(sheet, log, qa)
    yield from _references(sheet, log, qa)


def _transactions(sheet: Sheet, log: Sheet) -> Iterator[Finding]:
    order = [row["id"] for row in log.rows("transactions")]
    keys = ("source_transaction_id", "readiness_transaction_id")
    source, audited = (sheet.front[key] for key in keys)
    for key in keys:
        if sheet.front[key] not in order:
            yield sheet.line_of(key), f"`{key}` names a transaction that the ledger does not have"
    if source not in order or audited not in order:
        return
    taught = [row["tx"] for table in ("steps", "cards", "corrections") for row in log.rows(table)]
    later = order[order.index(audited) + 1 :]
    # What follows the save of the document itself, such as a review, need not make it out of date.
    if source != order[-1] and not _wrote_it(log, source):
        yield sheet.line_of(keys[0]), f"the ledger has gone on to {order[-1]}; generate the document again"
    elif order.index(audited) > order.index(source):
        yield sheet.line_of(keys[1]), f"readiness at {audited} comes after the source, {source}"
    elif newer := next((name for name in taught if name in later), None):
        yield sheet.line_of(keys[1]), f"{newer} changed what was learned after {audited}; generate it again"


def _provenance(sheet: Sheet, log: Sheet) -> Iterator[Finding]:
    if word(sheet.front["project_name"]) != word(log.front["project_name"]):
        yield sheet.line_of("project_name"), f"the ledger is about {log.front['project_name']}"
    shorter, longer = sorted((word(sheet.front["repository_revision"]), word(log.front["commit"])), key=len)
    if revisions.is_fixed(log.front["commit"]) and not longer.startswith(shorter):
        yield sheet.line_of("repository_revision"), f"the ledger is pinned to {log.front['commit']}"
    result = word(sheet.front["cold_start_status"])
    trials = [row for row in log.rows("experiments") if conventions.speaks_of_cold_start(row["purpose"])]
    if trials:
        is_recorded = any(word(row["result"]) == result for row in trials)
    else:
        is_recorded = conventions.speaks_of_cold_start(
            sheet.content("experiments") + sheet.content("identity")
        )
    if result in ("pass", "fail") and not is_recorded:
        message = f"no cold start with the result {result} is on record; `study cold-start` records one"
        yield sheet.line_of("cold_start_status"), message


def _steps(sheet: Sheet, log: Sheet) -> Iterator[Finding]:
    at = sheet.sections["route"].line if "route" in sheet.sections else 1
    states = {step_id(row["id"]): word(row["status"]) for row in log.rows("steps")}
    micro = {
        step_id(row["micro_step"]): "done"
        if word(row["status"]) in ("traced", "verified")
        else word(row["status"])
        for row in log.rows("nodes")
    }
    listed = {step_id(row["id"]): row for row in sheet.rows("coverage")}
    for step, state in states.items():
        if state in DONE + SKIPPED and step not in listed:
            yield at, f"Step {step} is {state} in the ledger, and has no row here"
    for step, row in listed.items():
        known = (micro | states).get(step)
        if (word(row["status"]) in DONE) != (known in DONE) or known is None:
            yield row.line, f"Step {step} is {row['status']} here, and {known or 'absent'} in the ledger"


def _questions(sheet: Sheet, log: Sheet, qa: Sheet) -> Iterator[Finding]:
    at = sheet.sections["questions"].line if "questions" in sheet.sections else 1
    shown = {block.id for block in sheet.blocks("Q")}
    rows = qa.rows("questions")
    if checks_front.is_draft(sheet):
        rows = [row for row in rows if word(row["status"]) != "open"]
    if not shown and any(word(row["status"]) not in ("deferred", "stale") for row in rows):
        yield at, "the learner asked questions, and none is here"
    for row in rows:
        if not is_empty(row["corrections"]) and row["id"] not in shown:
            yield at, f"{row['id']} led to {row['corrections']}, so it must be here"
    corrected = ids_in(sheet.content("corrections"))
    for row in log.rows("corrections"):
        if "corrections" in sheet.sections and word(row["status"]) != "stale" and row["id"] not in corrected:
            yield sheet.sections["corrections"].line, f"{row['id']} of the ledger is missing here"


def _references(sheet: Sheet, log: Sheet, qa: Sheet) -> Iterator[Finding]:
    known = {row["id"] for ledger in (log, qa) for table in ledger.tables.values() for row in table.rows}
    known |= {block.id for block in (*log.blocks("K"), *qa.blocks("Q"), *sheet.blocks("UNIT"))}
    # What the ledger itself says, such as `C-123` in a learner's question, may be quoted.
    quoted = set(ids_in(log.text + qa.text))
    for number, line in enumerate(sheet.prose[sheet.body_start :], sheet.body_start + 1):
        for name in ids_in(line):
            is_word = re.fullmatch(r"(RUN|NODE|UNIT)-(IDs?|\D*[A-Z]{2,})", name)
            if name not in known and name not in quoted and not is_word:
                yield number, f"{name} is neither in the ledger nor a unit of this document"
    for block in sheet.blocks("Q"):
        if block.id not in known:
            yield block.line, f"{block.id} is not a question of the ledger"

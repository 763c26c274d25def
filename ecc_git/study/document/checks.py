"""The validator of a study document: its frontmatter, its outline and its agreement with the ledger."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ecc_git.core import clock
from ecc_git.records.problems import Problem
from ecc_git.study import citations, markup, readiness, revisions
from ecc_git.study import vocabulary as words
from ecc_git.study.checks import wording
from ecc_git.study.document import book_checks, rules
from ecc_git.study.document.rules import (
    COLD_START,
    COMPLETE,
    DONE,
    DRAFT,
    SKIPPED,
    Finding,
    is_draft,
    step_id,
)
from ecc_git.study.markup import Sheet, is_empty, word
from ecc_git.study.markup.scan import as_quote, outline
from ecc_git.study.references import ids_in
from ecc_git.study.vocabulary import DOCUMENT, LOG, QA, TRACED

FILLER = re.compile(
    "|".join(wording.FILLERS).replace("，", "[，,] ?")
    + r"|this unit is (a|the) project map(,| and)[^.]{0,30}no technical misconceptions"
    r"|this unit is conceptual(,| and)[^.]{0,30}no (concrete|specific) tensors"
    r"|this aspect is not (covered|involved|applicable)|does not (involve|cover) this aspect"
    r"|not applicable to this unit|lorem ipsum",
    re.IGNORECASE,
)
_CODE_SPAN = re.compile(r"`[^`\n]*`")
_REQUIRED = """status project_name project_path repository_revision source_transaction_id
    readiness_transaction_id readiness_status learning_goal audience language generated_at source_ledger
    source_qa validation_status cold_start_status"""
_MOMENT = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d)?(Z|[+-]\d\d:?\d\d)")


def check(
    document_text: str,
    log_text: str,
    qa_text: str,
    *,
    preflight: bool = False,
    template: bool = False,
    project_root: Path | None = None,
) -> list[Problem]:
    """Validate a document. With `project_root`, also check each cited line at the document's revision."""
    sheet = markup.read(document_text, DOCUMENT)
    found = [(fault.line, str(fault)) for fault in sheet.faults]
    if not sheet.document:  # the other rules would only bury the reason
        return [Problem(DOCUMENT, line, message) for line, message in found]
    found += _one_of(sheet, "document_type", words.DOCUMENT_TYPES[DOCUMENT])
    found += _one_of(sheet, "schema_version", words.SCHEMAS[DOCUMENT], *words.OLDER_SCHEMAS[DOCUMENT])
    found += book_checks.outline_faults(sheet) if rules.is_book(sheet) else _outline(sheet)
    found += _fences(sheet)
    if not template:
        found += _wording(sheet, log_text, qa_text)
        found += _by_schema(sheet, log_text, qa_text, preflight, project_root)
        found += _citations(sheet, f"{log_text}\n{qa_text}", project_root) if project_root else []
    return [Problem(DOCUMENT, line, message) for line, message in sorted(set(found))]


def _by_schema(
    sheet: Sheet, log_text: str, qa_text: str, preflight: bool, root: Path | None
) -> Iterator[Finding]:
    # Only 1.2 has these keys, so an older label over them excuses nothing but the older form of a unit.
    in_full = sheet.is_current or "readiness_status" in sheet.front or "source_transaction_id" in sheet.front
    if sheet.schema != "1.0" or in_full:
        yield from rules.duplicate_units(sheet)
    if in_full:
        yield from _frontmatter(sheet, preflight)
    if in_full and not rules.is_book(sheet):
        yield from _empty_sections(sheet)
        yield from rules.incomplete_units(sheet)
        yield from rules.coverage_faults(sheet)
        yield from rules.question_faults(sheet)
    if not (log_text and qa_text):
        if sheet.is_current:
            yield 1, "schema 1.2 is checked against its ledger; give --ledger and --qa"
        return
    log, qa = markup.read(log_text, LOG), markup.read(qa_text, QA)
    source = sheet.front["source_transaction_id"]
    if not is_draft(sheet):
        yield from _readiness(sheet, log, qa, in_full, root)
    elif source != log.front["last_transaction_id"] and _wrote_it(log, source):
        return  # the study has since moved past this draft, which is allowed
    yield from _retired_wording(sheet, log)
    if in_full:
        yield from _transactions(sheet, log)
        yield from _provenance(sheet, log)
        yield from _references(sheet, log, qa)
    if rules.is_book(sheet):
        yield from book_checks.ledger_faults(sheet, log)
    elif in_full:
        yield from _steps(sheet, log)
        yield from _questions(sheet, log, qa)


def _readiness(sheet: Sheet, log: Sheet, qa: Sheet, in_full: bool, root: Path | None) -> Iterator[Finding]:
    if in_full or log.is_current:
        blockers = list(map(str, readiness.manifest(log.text, qa.text, root).blockers))
    else:  # an older ledger can never be ready, but it can show that it is not finished
        needed = (row for row in log.rows("steps") if not row["required"] or markup.is_true(row["required"]))
        blockers = [f"Step {r['id']} is {r['status']}" for r in needed if r.status not in DONE + SKIPPED]
    reason = "only an incomplete-draft may rest on a study that is not ready"
    yield from ((sheet.line_of("status"), f"{reason}: {blocker}") for blocker in blockers)


def _outline(sheet: Sheet) -> Iterator[Finding]:
    wanted = words.HEADINGS[DOCUMENT]
    older = words.OLDER_HEADINGS[DOCUMENT, "1.0"]
    counts = Counter(heading.key for heading in sheet.headings)
    for key, term in wanted.items():
        title = (older.get(key, term) if sheet.schema == "1.0" else term).of(sheet.language)
        if not counts[key]:
            yield 1, f"the section `## {title}` is missing"
        elif counts[key] > 1:
            yield sheet.sections[key].line, f"the section `## {title}` is there twice; join them"
        elif key in older and sheet.schema != "1.0" and sheet.sections[key].title == older[key].zh:
            yield sheet.sections[key].line, f"this is a heading of schema 1.0; write `## {title}`"


def _fences(sheet: Sheet) -> Iterator[Finding]:
    """Report a code fence or comment that is still open at the end of the document."""
    found = outline([*sheet.lines, "\n", "\n", "# end\n"], sheet.body_start)
    for start, end in found.literal:
        if end > len(sheet.lines) + 2:
            yield start + 1, "this code fence or comment is never closed"


def _wording(sheet: Sheet, log_text: str, qa_text: str) -> Iterator[Finding]:
    for number, (line, prose) in enumerate(zip(sheet.lines, sheet.prose, strict=True), 1):
        # Code may use the same braces; a slot that was left open stands alone or in prose.
        alone = markup.PLACEHOLDER.fullmatch(line.strip().strip("`"))
        if alone and (alone[0] in log_text or alone[0] in qa_text):
            continue  # it is a line of the studied code, since the ledger takes no open slot
        if found := alone or markup.PLACEHOLDER.search(_CODE_SPAN.sub("", prose)):
            yield number, f"{found[0]} was never filled in"
        if found := FILLER.search(prose):
            yield number, f"`{found[0]}` is filler; say what holds for this unit"
    # The learner's own words stay as they were, unless pointing back is all that they do.
    quoted = {
        number + 1
        for block in sheet.blocks("Q")
        if len(asked := block.fields["question"]) >= 2 * len(wording.chat_phrase(asked)) + 12
        for number in (block.line - 1, *range(*block.spans.get("question", (0, 0))))
    }
    saved = (block.fields["question"] for block in markup.read(qa_text, QA).blocks("Q"))
    quotations = {line for asked in saved for line in as_quote(asked).split("\n")}
    quoted |= {number for number, line in enumerate(sheet.lines, 1) if line.rstrip() in quotations}
    yield from ((f.line, str(f)) for f in wording.chat_faults(sheet) if f.line not in quoted)


def _empty_sections(sheet: Sheet) -> Iterator[Finding]:
    for key, section in sheet.sections.items():
        if markup.is_blank(rules.visible(sheet.content(key))):
            yield section.line, f"`{section.title}` is blank; fill it, or say that the study has nothing here"


def _citations(sheet: Sheet, ledger: str, root: Path) -> Iterator[Finding]:
    """Check the citations that the document adds. Those copied from the ledger are checked there."""
    pinned = citations.Pinned(root, sheet.front["repository_revision"])
    quoted = set(pinned.cited(ledger))
    for number, line in enumerate(sheet.prose[sheet.body_start :], sheet.body_start + 1):
        for citation in pinned.cited(line):
            if citation not in quoted and (fault := pinned.fault(citation)):
                yield number, f"{citation}: {fault}"


def _frontmatter(sheet: Sheet, preflight: bool) -> Iterator[Finding]:
    front = sheet.front
    for key in _REQUIRED.split():
        if is_empty(front[key]) and (key, front[key]) != ("project_path", "."):
            yield sheet.line_of(key), f"`{key}` is missing or empty"
    yield from _one_of(sheet, "status", COMPLETE, DRAFT)
    yield from _one_of(sheet, "cold_start_status", *words.COLD_STARTS)
    yield from _one_of(sheet, "validation_status", "pending" if preflight or is_draft(sheet) else "validated")
    if not is_draft(sheet):
        yield from _one_of(sheet, "readiness_status", "ready", "pass", "true")
    if not revisions.is_fixed(front["repository_revision"]):
        message = "`repository_revision` must be a commit hash or uncommitted:<hash>, since a name can move"
        yield sheet.line_of("repository_revision"), message
    if not _MOMENT.fullmatch(front["generated_at"]) or clock.parse(front["generated_at"]) is None:
        yield sheet.line_of("generated_at"), "`generated_at` must be like 2026-01-31T09:00:00+08:00"


def _one_of(sheet: Sheet, key: str, *allowed: str) -> Iterator[Finding]:
    if word(sheet.front[key]) not in allowed:
        value = sheet.front[key] or "missing"
        yield sheet.line_of(key), f"`{key}` is {value}; it must be {' or '.join(allowed)}"


def is_up_to_date(sheet: Sheet, log: Sheet) -> bool:
    """Return whether the document is complete and still matches the ledger."""
    return sheet.front["status"] == COMPLETE and not [*_transactions(sheet, log), *_provenance(sheet, log)]


def _wrote_it(log: Sheet, transaction: str) -> bool:
    row = log.row("transactions", transaction)
    return row is not None and DOCUMENT in row["log_delta"]


def _retired_wording(sheet: Sheet, log: Sheet) -> Iterator[Finding]:
    lines = sheet.lines.copy()
    for section in rules.correction_sections(sheet):
        lines[section.start : section.end] = ["\n"] * (section.end - section.start)
    text = "\n" * sheet.body_start + "".join(lines[sheet.body_start :]).replace("\\|", "|")
    for pattern, correction in rules.retired(log).items():
        for found in wording.phrase_pattern(pattern).finditer(text):
            line = text.count("\n", 0, found.start()) + 1
            yield line, f"{correction} retired `{pattern}`; only the corrections may quote it"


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
    trials = [row for row in log.rows("experiments") if COLD_START.search(row["purpose"])]
    if trials:
        is_recorded = any(word(row["result"]) == result for row in trials)
    else:
        is_recorded = bool(COLD_START.search(sheet.content("experiments") + sheet.content("identity")))
    if result in ("pass", "fail") and not is_recorded:
        message = f"no cold start with the result {result} is on record; `study cold-start` records one"
        yield sheet.line_of("cold_start_status"), message


def _steps(sheet: Sheet, log: Sheet) -> Iterator[Finding]:
    at = sheet.section_line("route")
    states = {step_id(row["id"]): row.status for row in log.rows("steps")}
    micro = {
        step_id(row["micro_step"]): "done" if row.status in TRACED else row.status
        for row in log.rows("nodes")
    }
    listed = {step_id(row["id"]): row for row in sheet.rows("coverage")}
    for step, state in states.items():
        if state in DONE + SKIPPED and step not in listed:
            yield at, f"Step {step} is {state} in the ledger, and has no row here"
    for step, row in listed.items():
        known = (micro | states).get(step)
        if (row.status in DONE) != (known in DONE) or known is None:
            yield row.line, f"Step {step} is {row['status']} here, and {known or 'absent'} in the ledger"


def _questions(sheet: Sheet, log: Sheet, qa: Sheet) -> Iterator[Finding]:
    at = sheet.section_line("questions")
    shown = {block.id for block in sheet.blocks("Q")}
    rows = qa.not_having("questions", "open") if is_draft(sheet) else qa.rows("questions")
    if not shown and any(row.status not in ("deferred", "stale") for row in rows):
        yield at, "the learner asked questions, and none is here"
    for row in rows:
        if not is_empty(row["corrections"]) and row["id"] not in shown:
            yield at, f"{row['id']} led to {row['corrections']}, so it must be here"
    corrected = ids_in(sheet.content("corrections"))
    for row in log.rows("corrections"):
        if "corrections" in sheet.sections and row.status != "stale" and row["id"] not in corrected:
            yield sheet.sections["corrections"].line, f"{row['id']} of the ledger is missing here"


def _references(sheet: Sheet, log: Sheet, qa: Sheet) -> Iterator[Finding]:
    known = {row["id"] for ledger in (log, qa) for table in ledger.tables.values() for row in table.rows}
    known |= {block.id for block in (*log.blocks("K"), *qa.blocks("Q"), *sheet.blocks("UNIT"))}
    known |= {chapter.id for chapter in rules.chapters(sheet)}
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

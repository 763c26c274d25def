"""The validator: the rules for every schema, and which further rules a document answers to."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ecc_git.records.problems import Problem
from ecc_git.study import citations, markup, readiness
from ecc_git.study import vocabulary as words
from ecc_git.study.checks import wording
from ecc_git.study.document import checks_front, checks_ledger, conventions, unit_checks
from ecc_git.study.document.unit_checks import Finding
from ecc_git.study.markup import Sheet
from ecc_git.study.markup.scan import outline

_FILLER = re.compile(
    "|".join(wording.FILLERS).replace("，", "[，,] ?")
    + r"|this unit is (a|the) project map(,| and)[^.]{0,30}no technical misconceptions"
    r"|this unit is conceptual(,| and)[^.]{0,30}no (concrete|specific) tensors"
    r"|this aspect is not (covered|involved|applicable)|does not (involve|cover) this aspect"
    r"|not applicable to this unit|lorem ipsum",
    re.IGNORECASE,
)
_CODE_SPAN = re.compile(r"`[^`\n]*`")


def check(
    document_text: str,
    log_text: str | None,
    qa_text: str | None,
    *,
    preflight: bool = False,
    template: bool = False,
    project_root: Path | None = None,
) -> list[Problem]:
    """With `project_root`, each cited line must also exist at the document's revision."""
    sheet = markup.read(document_text, words.DOCUMENT)
    found = [(fault.line, str(fault)) for fault in sheet.faults]
    if not sheet.document:  # the other rules would only bury the reason
        return [Problem(words.DOCUMENT, line, message) for line, message in found]
    found += [*checks_front.identity(sheet), *_outline(sheet), *_fences(sheet)]
    if not template:
        found += [
            *_wording(sheet),
            *_by_schema(sheet, log_text or "", qa_text or "", preflight, project_root),
        ]
        found += _citations(sheet, f"{log_text}\n{qa_text}", project_root) if project_root else []
    return [Problem(words.DOCUMENT, line, message) for line, message in sorted(set(found))]


def _by_schema(
    sheet: Sheet, log_text: str, qa_text: str, preflight: bool, root: Path | None
) -> Iterator[Finding]:
    is_current = sheet.schema == words.SCHEMAS[words.DOCUMENT]
    # Only 1.2 has these keys, so an older label over them excuses nothing but the older form of a unit.
    in_full = is_current or "readiness_status" in sheet.front or "source_transaction_id" in sheet.front
    if sheet.schema != "1.0" or in_full:
        yield from unit_checks.unique(sheet)
    if in_full:
        yield from checks_front.values(sheet, preflight)
        yield from _empty_sections(sheet)
        yield from unit_checks.complete(sheet, is_current)
        yield from unit_checks.coverage(sheet)
        yield from unit_checks.questions(sheet)
    if not (log_text and qa_text):
        if is_current:
            yield 1, "schema 1.2 is checked against its ledger; give --ledger and --qa"
        return
    log, qa = markup.read(log_text, words.LOG), markup.read(qa_text, words.QA)
    if not checks_front.is_draft(sheet):
        yield from _readiness(sheet, log, qa, in_full, root)
    if checks_ledger.is_earlier_draft(sheet, log):
        return
    yield from checks_ledger.retired_wording(sheet, log)
    if in_full:
        yield from checks_ledger.agreement(sheet, log, qa)


def _readiness(sheet: Sheet, log: Sheet, qa: Sheet, in_full: bool, root: Path | None) -> Iterator[Finding]:
    if in_full or log.schema == words.SCHEMAS[words.LOG]:
        blockers = list(map(str, readiness.manifest(log.text, qa.text, root).blockers))
    else:  # an older ledger can never be ready, but it can show that it is not finished
        needed = (row for row in log.rows("steps") if not row["required"] or markup.is_true(row["required"]))
        final = conventions.DONE + conventions.SKIPPED
        blockers = [
            f"Step {r['id']} is {r['status']}" for r in needed if markup.word(r["status"]) not in final
        ]
    for blocker in blockers:
        yield (
            sheet.line_of("status"),
            f"only an incomplete-draft may rest on a study that is not ready: {blocker}",
        )


def _outline(sheet: Sheet) -> Iterator[Finding]:
    wanted = words.HEADINGS[words.DOCUMENT]
    older = words.OLDER_HEADINGS[words.DOCUMENT, "1.0"]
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
    """A fence that is open at the end would swallow whatever came next."""
    found = outline([*sheet.lines, "\n", "\n", "# end\n"], sheet.body_start)
    for start, end in found.literal:
        if end > len(sheet.lines) + 2:
            yield start + 1, "this code fence or comment is never closed"


def _wording(sheet: Sheet) -> Iterator[Finding]:
    for number, (line, prose) in enumerate(zip(sheet.lines, sheet.prose, strict=True), 1):
        # Code may use the same braces; a slot that was left open stands alone or in prose.
        if found := markup.PLACEHOLDER.fullmatch(line.strip().strip("`")) or markup.PLACEHOLDER.search(
            _CODE_SPAN.sub("", prose)
        ):
            yield number, f"{found[0]} was never filled in"
        if found := _FILLER.search(prose):
            yield number, f"`{found[0]}` is filler; say what holds for this unit"
    # The learner's own words stay as they were, unless pointing back is all that they do.
    quoted = {
        number + 1
        for block in sheet.blocks("Q")
        if len(asked := block.fields["question"]) >= 2 * len(wording.chat_phrase(asked)) + 12
        for number in (block.line - 1, *range(*block.spans.get("question", (0, 0))))
    }
    yield from ((f.line, str(f)) for f in wording.chat_faults(sheet) if f.line not in quoted)


def _empty_sections(sheet: Sheet) -> Iterator[Finding]:
    for key, section in sheet.sections.items():
        if markup.is_blank(conventions.visible(sheet.content(key))):
            yield section.line, f"`{section.title}` is blank; fill it, or say that the study has nothing here"


def _citations(sheet: Sheet, ledger: str, root: Path) -> Iterator[Finding]:
    """What the ledger cites is for its own rules, which know the learner's mistakes and earlier revisions."""
    pinned = citations.Pinned(root, sheet.front["repository_revision"])
    quoted = set(pinned.cited(ledger))
    for number, line in enumerate(sheet.prose[sheet.body_start :], sheet.body_start + 1):
        for citation in pinned.cited(line):
            if citation not in quoted and (fault := pinned.fault(citation)):
                yield number, f"{citation}: {fault}"

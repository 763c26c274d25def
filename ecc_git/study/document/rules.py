"""The rules for a document's units, coverage and questions, which its generator and validator share."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ecc_git.study import citations
from ecc_git.study import vocabulary as words
from ecc_git.study.markup import Block, Row, Section, Sheet, is_blank, is_empty, word
from ecc_git.study.references import ids_in

Finding = tuple[int, str]  # line, message

_ANCHOR = re.compile(r"""<a\s+(?:id|name)=["'](unit-[^"']*)["']\s*/?>""", re.IGNORECASE)
_LINK = re.compile(r"\[([^\]\n]*)\]\(#(unit-[^)\s]*)\)", re.IGNORECASE)
_TRACEABLE = re.compile(
    r"SRC-\d|\w[/\\]\w|[\w-]{2}\.[a-z]\w{0,7}(?![\w(])|\bpages?\b|页|公式|formula|equation", re.I
)
_LEVEL = re.compile(r"(?<![A-Za-z0-9])E[0-3](?![0-9])")
_CLAIMS = ("已验证", "verified", *(wording for term in words.CLAIMS.values() for wording in term))
_MAY_BE_NONE = ("prerequisites", "boundary")
_ADDED_IN_1_2 = ("problem", "boundary", "order")
_UNSEEN = re.compile(r"<!--.*?-->|<a\s[^>]*>\s*</a>", re.DOTALL)
_PADDING = re.compile(r"(.{1,20}?)\1{4,}")
COLD_START = re.compile(r"cold[ -]start|冷启动", re.IGNORECASE)
COMPLETE, DRAFT = "complete", "incomplete-draft"
DONE = ("done", "complete", "completed", "verified", "已完成")
SKIPPED = ("skipped", "stale", "跳过", "已跳过")
BOOK = "book"
CORRECTIONS = "Corrections"  # in a book, only the text under this heading may quote retired wording


class Chapter(NamedTuple):
    id: str
    title: str  # without its number
    section: Section


def is_book(sheet: Sheet) -> bool:
    return sheet.front["layout"] == BOOK


def chapters(sheet: Sheet) -> list[Chapter]:
    """Return a book's chapters, which are the sections that follow a unit's anchor."""
    found = []
    for section in (heading for heading in sheet.headings if heading.level == 2):
        above = sheet.prose[sheet.last_filled(0, section.line - 1) - 1]
        if anchor := _ANCHOR.search(above):
            found.append(Chapter(anchor[1].upper(), re.sub(r"^\d+\. ", "", section.title), section))
    return found


def chapter_steps(sheet: Sheet) -> list[str]:
    return [step for step in sheet.front["chapter_steps"].split(", ") if not is_empty(step)]


def correction_sections(sheet: Sheet) -> list[Section]:
    if is_book(sheet):
        return [heading for heading in sheet.headings if heading.title == CORRECTIONS]
    return [sheet.sections["corrections"]] if "corrections" in sheet.sections else []


def level_and_boundary(evidence: str) -> tuple[str, str]:
    """Split a card's evidence, which is its level, then a semicolon and what is still unchecked."""
    level, _, boundary = (*re.split("([;；])", evidence, maxsplit=1), "", "")[:3]
    return level.strip(), boundary.strip()


def is_draft(sheet: Sheet) -> bool:
    return word(sheet.front["status"]) == DRAFT


def step_id(written: str) -> str:
    return re.sub(r"^(微 ?|micro )?steps? ?", "", word(written))


def visible(text: str) -> str:
    return " ".join(_UNSEEN.sub("", text).split())


def length(text: str) -> int:
    """Count the visible characters of a text. Repeated padding counts once."""
    return 0 if is_empty(visible(text)) else len(_PADDING.sub(r"\1", visible(text)))


def retired(log: Sheet) -> dict[str, str]:
    """Map each retired wording to the id of the correction that retired it."""
    rows = log.rows("corrections")
    return {row["stale_pattern"]: row["id"] for row in rows if not is_empty(row["stale_pattern"])}


def duplicate_units(sheet: Sheet) -> Iterator[Finding]:
    units = sheet.blocks("UNIT")
    yield from _repeats("id", ((unit, unit.id) for unit in units))
    yield from _repeats("title", ((unit, unit.title) for unit in units))
    explained = ((unit, visible(sheet.content(unit.parts.get("explanation", "")))) for unit in units)
    yield from _repeats("explanation", explained)


def _repeats(what: str, values: Iterable[tuple[Block, str]]) -> Iterator[Finding]:
    first: dict[str, Block] = {}
    for block, value in values:
        if value and (earlier := first.setdefault(word(value), block)) is not block:
            yield block.line, f"{block.id} repeats the {what} of {earlier.id} at line {earlier.line}"


def incomplete_units(sheet: Sheet) -> Iterator[Finding]:
    section = sheet.sections.get("units")
    for unit in sheet.blocks("UNIT"):
        if section and not section.start < unit.line <= section.end:
            yield unit.line, f"{unit.id} belongs under `{section.title}`"
        if is_blank(unit.title):
            yield unit.line, f"{unit.id} has no title"
        parts = {key: sheet.content(part) for key, part in unit.parts.items()}
        for key, lack in shortfalls(unit.fields, parts).items():
            is_there = key in unit.parts or key in unit.spans
            if (sheet.is_current or key not in _ADDED_IN_1_2) and not (is_draft(sheet) and is_there):
                name = (words.UNIT_FIELDS | words.UNIT_PARTS)[key].of(sheet.language)
                line = unit.parts[key].line if key in unit.parts else unit.line_of(key)
                yield line, f"{unit.id}: `{name}` {lack if is_there else 'is missing'}"
    if sheet.is_current:
        yield from _anchors(sheet)


def shortfalls(fields: Row, parts: dict[str, str]) -> dict[str, str]:
    """Return what each field and each subsection of a unit lacks, by key."""
    lacks = {}
    if not _TRACEABLE.search(fields["locations"]) and not citations.names_a_file(fields["locations"]):
        lacks["locations"] = "names no SRC id, file, page or formula"
    if not _LEVEL.search(fields["evidence"]) and not any(c in word(fields["evidence"]) for c in _CLAIMS):
        lacks["evidence"] = "has neither E0 to E3 nor confirmed, inferred, background or unverified"
    for key in words.UNIT_FIELDS:
        if (is_blank if key in _MAY_BE_NONE else is_empty)(fields[key]):
            lacks[key] = "is empty"
    for key, least in words.UNIT_PART_LENGTHS.items():
        if (has := length(parts.get(key, ""))) < least:
            lacks[key] = f"has {has} characters and needs {least}"
    return lacks


def _anchors(sheet: Sheet) -> Iterator[Finding]:
    lines = list(enumerate(sheet.prose, 1))
    anchors = [(number, name.lower()) for number, line in lines for name in _ANCHOR.findall(line)]
    for unit in sheet.blocks("UNIT"):
        beside = (anchor for anchor in anchors if _are_adjacent(sheet, anchor[0], unit.line))
        if own := next((anchor for anchor in beside if anchor[1] == unit.id.lower()), None):
            anchors.remove(own)
        else:
            yield unit.line, f'{unit.id} needs the line <a id="{unit.id.lower()}"></a> above it'
    yield from ((number, f"the anchor {name} has no unit of its own beside it") for number, name in anchors)
    yield from link_faults(sheet, {unit.id.lower() for unit in sheet.blocks("UNIT")})


def link_faults(sheet: Sheet, known: set[str]) -> Iterator[Finding]:
    for number, line in enumerate(sheet.prose, 1):
        for label, target in _LINK.findall(line):
            named = [name.lower() for name in ids_in(label, "UNIT")][:1]
            is_heading_link = any(target.lower().startswith(f"{name}--") for name in known)
            if not is_heading_link and (target.lower() not in known or named not in ([], [target.lower()])):
                yield number, f"the link [{label}](#{target}) does not lead to that unit"


def _are_adjacent(sheet: Sheet, one: int, other: int) -> bool:
    return not visible("".join(sheet.lines[min(one, other) : max(one, other) - 1]))


def coverage_faults(sheet: Sheet) -> Iterator[Finding]:
    at = sheet.section_line("route")
    rows = sheet.rows("coverage")
    if "coverage" not in sheet.tables or not (rows or is_draft(sheet)):
        yield at, "the table that maps each Step to its unit is missing or empty"
    units = {unit.id: unit for unit in sheet.blocks("UNIT")}
    mapped: dict[str, set[str]] = defaultdict(set)
    seen = set()
    for row in rows:
        step = step_id(row["id"])
        if step in seen:
            yield row.line, f"Step {step} has two rows"
        seen.add(step)
        for name in ids_in(row["units"], "UNIT"):
            mapped[name].add(step)
        yield from ((row.line, f"Step {step} {fault}") for fault in _row_faults(row, units))
    for name, unit in units.items():
        declared = {step_id(step) for step in re.split(r"[,，、;；/]", unit.fields["steps"]) if step.strip()}
        if not mapped[name] or declared != mapped[name]:
            said, listed = (", ".join(sorted(steps)) or "none" for steps in (declared, mapped[name]))
            yield unit.line_of("steps"), f"{name} covers Steps {said}, but the table maps {listed} to it"
    yield from _totals(sheet, at)


def _row_faults(row: Row, units: dict[str, Block]) -> Iterator[str]:
    named = ids_in(row["units"], "UNIT")
    yield from (f"is mapped to {name}, which is not there" for name in named if name not in units)
    if row.status in DONE:
        for key, what in (("knowledge", "what it taught"), ("evidence", "evidence of mastery")):
            if is_empty(row[key]):
                yield f"is done, and lacks {what}"
        if not named:
            yield "is done, and has no unit"
    elif row.status not in SKIPPED:
        yield f"is {row['status'] or 'without a state'}; only done and skipped Steps belong in this table"
    elif is_empty(row["knowledge"]):
        yield "is skipped, and lacks the reason"


def _totals(sheet: Sheet, at: int) -> Iterator[Finding]:
    states = [row.status for row in sheet.rows("coverage")]
    done, skipped = (sum(state in group for state in states) for group in (DONE, SKIPPED))
    rows = sheet.labelled("totals")
    for key, count in {"done": done, "mapped": done, "skipped": skipped, "unmapped": 0}.items():
        label = words.LABELS[words.DOCUMENT]["totals"][key].of(sheet.language)
        if key not in rows:
            yield at, f"the summary lacks the row `{label}`"
            continue
        value = rows[key]["value"]
        number = re.match(r"\d{1,9}(?![.\d])", "0" if is_empty(value) and not is_blank(value) else value)
        if not number or int(number[0]) != count:
            yield rows[key].line, f"`{label}` is {value or 'blank'}; it must be {count}"


def question_faults(sheet: Sheet) -> Iterator[Finding]:
    blocks = sheet.blocks("Q")
    yield from _repeats("id", ((block, block.id) for block in blocks))
    for block in blocks:
        in_prose = not block.spans and length("".join(sheet.lines[block.line : block.end]))
        for key in ("question", "answer"):
            if is_empty(block.fields[key]) and not in_prose:
                name = words.DOCUMENT_QUESTION_FIELDS[key].of(sheet.language)
                yield block.line_of(key), f"{block.id}: `{name}` is missing or empty"

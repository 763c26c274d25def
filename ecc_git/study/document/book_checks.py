"""The rules for a document that is laid out as a book, in place of those for sections and units."""

from collections.abc import Iterator

from ecc_git.study import vocabulary as words
from ecc_git.study.document import rules
from ecc_git.study.document.rules import DONE, Finding, step_id
from ecc_git.study.markup import Sheet, word
from ecc_git.study.references import ids_in


def outline_faults(sheet: Sheet) -> Iterator[Finding]:
    chapters, steps = rules.chapters(sheet), rules.chapter_steps(sheet)
    if [chapter.id for chapter in chapters] != [f"UNIT-{number:03}" for number in range(1, len(steps) + 1)]:
        message = f'{len(steps)} chapters must follow their anchors in order, from <a id="unit-001"></a> on'
        yield sheet.line_of("chapter_steps"), message
    seen: dict[tuple[str, str], int] = {}
    for chapter in chapters:
        line, text = chapter.section.line, sheet.content(chapter.section)
        for what, value in (("title", chapter.title), ("text", rules.visible(text))):
            if (first := seen.setdefault((what, word(value)), line)) != line:
                yield line, f"this chapter repeats the {what} of the chapter at line {first}"
        least = words.UNIT_PART_LENGTHS["explanation"]
        if (has := rules.length(text)) < least and not rules.is_draft(sheet):
            yield line, f"this chapter has {has} characters and needs {least}"
    for section in sheet.headings:
        if section.level <= 3 and not rules.visible(sheet.content(section)):
            yield section.line, f"`{section.title}` is blank; fill it, or remove its heading"
    yield from rules.link_faults(sheet, {chapter.id.lower() for chapter in chapters})


def ledger_faults(sheet: Sheet, log: Sheet) -> Iterator[Finding]:
    done = [step_id(row["id"]) for row in log.having("steps", *DONE)]
    if rules.chapter_steps(sheet) != done:
        message = f"the chapters must be those of the finished Steps, which are {', '.join(done) or 'none'}"
        yield sheet.line_of("chapter_steps"), message
    shown = ids_in("\n".join(map(sheet.content, rules.correction_sections(sheet))))
    for row in log.not_having("corrections", "stale"):
        if row["id"] not in shown:
            yield 1, f"{row['id']} of the ledger is missing; it belongs under `{rules.CORRECTIONS}`"

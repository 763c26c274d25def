"""The rules for the document's frontmatter."""

import re
from collections.abc import Iterator

from ecc_git.core import clock
from ecc_git.study import revisions
from ecc_git.study import vocabulary as words
from ecc_git.study.document.unit_checks import Finding
from ecc_git.study.markup import Sheet, is_empty, word

COMPLETE, DRAFT = "complete", "incomplete-draft"
_REQUIRED = """status project_name project_path repository_revision source_transaction_id
    readiness_transaction_id readiness_status learning_goal audience language generated_at source_ledger
    source_qa validation_status cold_start_status"""
_READY = ("ready", "pass", "true")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d)?(Z|[+-]\d\d:?\d\d)")


def is_draft(sheet: Sheet) -> bool:
    return word(sheet.front["status"]) == DRAFT


def identity(sheet: Sheet) -> Iterator[Finding]:
    yield from _one_of(sheet, "document_type", words.DOCUMENT_TYPES[words.DOCUMENT])
    yield from _one_of(
        sheet, "schema_version", words.SCHEMAS[words.DOCUMENT], *words.OLDER_SCHEMAS[words.DOCUMENT]
    )


def values(sheet: Sheet, preflight: bool) -> Iterator[Finding]:
    front = sheet.front
    for key in _REQUIRED.split():
        if is_empty(front[key]) and (key, front[key]) != ("project_path", "."):
            yield sheet.line_of(key), f"`{key}` is missing or empty"
    yield from _one_of(sheet, "status", COMPLETE, DRAFT)
    yield from _one_of(sheet, "cold_start_status", *words.COLD_STARTS)
    yield from _one_of(sheet, "validation_status", "pending" if preflight or is_draft(sheet) else "validated")
    if not is_draft(sheet):
        yield from _one_of(sheet, "readiness_status", *_READY)
    if not revisions.is_fixed(front["repository_revision"]):
        message = "`repository_revision` must be a commit hash or uncommitted:<hash>, since a name can move"
        yield sheet.line_of("repository_revision"), message
    if not _MOMENT.fullmatch(front["generated_at"]) or clock.parse(front["generated_at"]) is None:
        yield sheet.line_of("generated_at"), "`generated_at` must be like 2026-01-31T09:00:00+08:00"


def _one_of(sheet: Sheet, key: str, *allowed: str) -> Iterator[Finding]:
    if word(sheet.front[key]) not in allowed:
        yield (
            sheet.line_of(key),
            f"`{key}` is {sheet.front[key] or 'missing'}; it must be {' or '.join(allowed)}",
        )

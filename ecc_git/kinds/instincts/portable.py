"""An instinct as it may leave this store: the advice, without what we recorded about the person."""

import re
from collections import Counter
from typing import Any

from ecc_git.kinds.instincts.confidence import CONFIRM, CONTRADICT
from ecc_git.records import markdown
from ecc_git.records.document import Document, parse, render
from ecc_git.records.kind import WHY
from ecc_git.records.lines import split_lines
from ecc_git.store.evidence import events_of
from ecc_git.store.index.reader import Index, Row

# These mean something in this store alone, and whoever takes the record in stamps it anew.
STAMPS = ("origin", "imported_from", "confidence_at", "counted", "promoted_from")
COUNTS = {CONFIRM: "times_confirmed", CONTRADICT: "times_contradicted"}
SAID = "times_said"
_EVIDENCE = "Evidence"  # where ECC keeps sessions and paths
_PERSONAL_KEY = re.compile(
    r"(?:source_)?(?:session(?:_id)?s?|quotes?|signals?|transcripts?|evidence)|trust_at"
)


def portable(document: Document, row: Row, index: Index) -> Document:
    """Return an instinct for export, with its evidence folded into the confidence and given as counts."""
    return parse(render(_folded(document, row, index), without_why(document.body)))


def for_a_team(document: Document, row: Row, index: Index) -> Document:
    """Return a record for a team. Unlike an export, it also loses the evidence that other tools wrote."""
    fields = {k: v for k, v in _folded(document, row, index).items() if not _PERSONAL_KEY.fullmatch(k)}
    fields[SAID] = _times_said(document, row) or None
    return parse(render(fields, _without(without_why(document.body), _EVIDENCE)))


def _folded(document: Document, row: Row, index: Index) -> dict[str, Any]:
    fields = {key: value for key, value in document.fields.items() if key not in STAMPS}
    fields |= {key: row.weight for key in ("confidence", "trust") if key in fields}
    events = Counter(event.data["event"] for event in events_of(index, row))
    for event, key in COUNTS.items():
        if events[event]:
            before = fields.get(key)
            fields[key] = events[event] + (before if isinstance(before, int) else 0)
    return fields


def _times_said(document: Document, row: Row) -> int:
    """Return how often a lesson was said at least, since a record keeps only its latest quotes."""
    sections = (markdown.find_section(document.body, title) for title in (WHY, _EVIDENCE))
    why, evidence = (markdown.content(document.body, section) if section else "" for section in sections)
    quotes = len(re.findall(r"(?m)^- \d{4}-\d\d-\d\d", why))
    stated = re.search(r"(?i)\bobserved (\d{1,6})(?!\d|-\d\d-)", evidence)
    observed = int(stated[1]) if stated else len(re.findall(r"(?im)^[-*] (?!last observed)", evidence))
    before = document.fields.get(SAID)
    return max(quotes + observed, before if isinstance(before, int) else 0, int(row.origin == "user"))


def without_why(body: str) -> str:
    """Remove the section on why it was learned, which holds the person's words, sessions and paths."""
    return _without(body, WHY)


def _without(body: str, title: str) -> str:
    body = body.replace("\r\n", "\n")
    while title.casefold() in body.casefold() and (section := markdown.find_section(body, title)):
        lines = split_lines(body)
        body = "".join(lines[: section.heading] + lines[section.end :])
    return body.lstrip("\n").rstrip()

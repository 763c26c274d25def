"""An instinct as it may leave this store: the advice, without what we recorded about the person."""

from collections import Counter

from ecc_git.index.reader import Index, Row
from ecc_git.instincts.confidence import CONFIRM, CONTRADICT
from ecc_git.records import markdown
from ecc_git.records.document import Document, parse, render
from ecc_git.records.kind import WHY
from ecc_git.records.lines import split_lines
from ecc_git.store.evidence import events_of

# These mean something in this store alone, and whoever takes the record in stamps it anew.
STAMPS = ("origin", "imported_from", "confidence_at", "counted", "promoted_from")
COUNTS = {CONFIRM: "times_confirmed", CONTRADICT: "times_contradicted"}


def portable(document: Document, row: Row, index: Index) -> Document:
    """With its evidence folded into the confidence and given as counts. Every value is on one line."""
    fields = {key: value for key, value in document.fields.items() if key not in STAMPS}
    fields["confidence"] = row.weight
    events = Counter(event.data["event"] for event in events_of(index, row))
    for event, key in COUNTS.items():
        if events[event]:
            before = fields.get(key)
            fields[key] = events[event] + (before if isinstance(before, int) else 0)
    return parse(render(fields, without_why(document.body)))


def without_why(body: str) -> str:
    """That section holds the person's words, session ids and paths."""
    body = body.replace("\r\n", "\n")
    while WHY.casefold() in body.casefold() and (why := markdown.find_section(body, WHY)):
        lines = split_lines(body)
        body = "".join(lines[: why.heading] + lines[why.end :])
    return body.lstrip("\n").rstrip()

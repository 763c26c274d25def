"""Retiring a skill, a command or an agent, which stays in the store."""

import re

from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.kinds.skills.record import deprecation_of, metadata, without_fence
from ecc_git.records import yaml12
from ecc_git.records.document import Document, parse
from ecc_git.records.kind import LESSON
from ecc_git.records.problems import Fault
from ecc_git.store.index.reader import Row
from ecc_git.store.store import Store
from ecc_git.text.phrases import one_line


def deprecate(store: Store, row: Row, reason: str) -> str | None:
    """Returns the commit, or None if it was deprecated already."""
    with store.transaction() as transaction:
        document = transaction.document(row.path)
        if deprecation_of(document):
            return None
        transaction.write(row.path, marked(document, one_line(reason) or f"since {clock.stamp()[:10]}"))
        return transaction.commit(f"{LESSON}: deprecate the {row.kind} {row.id}")


def marked(document: Document, reason: str) -> str:
    header = _header(document, f"deprecated: {without_fence(yaml12.dump(reason))}")
    text = document.opening + header + document.closing + document.body
    try:
        if metadata(parse(text)) == metadata(document) | {"deprecated": reason}:
            return text
    except Fault:
        pass
    hint = "Write `deprecated: REASON` under `metadata` by hand, then `ecc-git save`."
    raise EccError("conflict", "Its `metadata` cannot take the mark as it is written.", hint)


def _header(document: Document, entry: str) -> str:
    header, newline, span = document.header, document.newline, document.spans.get("metadata")
    if span is None:
        indent = " " * next(iter(document.spans.values())).key[1]
        return f"{header}{indent}metadata:{newline}{indent}  {entry}{newline}"
    start = document.offset(span.value)
    before, rest = header[:start], header[start:]
    if "deprecated" in metadata(document):  # there, but empty or false
        return before + re.sub(r"""\bdeprecated: *(?:""|''|\w+)""", lambda _: entry, rest, count=1)
    if rest.startswith("{"):
        return f"{before}{{{entry}{', ' if metadata(document) else ''}{rest[1:]}"
    return f"{before}{entry}{newline}{' ' * span.value[1]}{rest}"

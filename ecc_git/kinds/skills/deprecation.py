"""Marking a skill, command or agent as deprecated. Its file stays in the store."""

import re

from ecc_git.core import clock
from ecc_git.core.errors import EccError
from ecc_git.kinds.skills.record import deprecation_of, metadata, quoted
from ecc_git.records.document import Document, parse
from ecc_git.records.kind import LESSON
from ecc_git.records.problems import Fault
from ecc_git.store.index.reader import Row
from ecc_git.store.store import Store
from ecc_git.text.phrases import one_line


def deprecate(store: Store, row: Row, reason: str) -> str | None:
    """Commit the mark and return the commit, or return None if the record is already deprecated."""
    reason = one_line(reason) or f"since {clock.stamp()[:10]}"
    with store.transaction() as transaction:
        document = transaction.document(row.path)
        if deprecation_of(document):
            return None
        header = _header_with(document, f"deprecated: {quoted(reason)}")
        text = document.opening + header + document.closing + document.body
        if _metadata_in(text) != metadata(document) | {"deprecated": reason}:
            message = f"Cannot deprecate {row.id}: ecc-git cannot edit the `metadata` block in {row.path}."
            hint = "Write `deprecated: REASON` under `metadata` by hand, then `ecc-git save`."
            raise EccError("conflict", message, hint)
        transaction.write(row.path, text)
        return transaction.commit(f"{LESSON}: deprecate the {row.kind} {row.id}")


def _metadata_in(text: str) -> dict[str, str] | None:
    try:
        return metadata(parse(text))
    except Fault:
        return None


def _header_with(document: Document, entry: str) -> str:
    """Return the frontmatter with `entry` spliced into its `metadata`, leaving every other byte."""
    header, newline, span = document.header, document.newline, document.spans.get("metadata")
    if span is None:
        indent = " " * next(iter(document.spans.values())).key[1]
        return f"{header}{indent}metadata:{newline}{indent}  {entry}{newline}"
    start = span.value.offset
    before, rest = header[:start], header[start:]
    if "deprecated" in metadata(document):  # the key exists, but its value is empty or false
        return before + re.sub(r"""\bdeprecated: *(?:""|''|\w+)""", lambda _: entry, rest, count=1)
    if rest.startswith("{"):
        return f"{before}{{{entry}{', ' if metadata(document) else ''}{rest[1:]}"
    return f"{before}{entry}{newline}{' ' * span.value[1]}{rest}"

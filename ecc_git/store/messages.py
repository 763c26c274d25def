"""Commit messages: subjects, and the trailers that tie a commit to records and sessions."""

import re
from collections.abc import Iterable

from ecc_git.text.phrases import one_line
from ecc_git.text.quotes import cleaned

Trailer = tuple[str, str]

RECORD = "Record"
SESSION = "Session"
ORIGIN = "Origin"
PROPOSAL = "Proposal"
SIGNAL = "Signal"  # the fingerprint of something said, which has now been learned from
UPKEEP = "TX(store): upkeep"
_MOST_RECORDS = 50
_HAS_PREFIX = re.compile(
    r"chore\(autoskill\): |TX(?:-\d+)?\([^)\n]+\): |(?:Revert|Reapply|Merge) |(?:fixup|squash|amend)! "
)


def compose(subject: str, body: str, records: Iterable[str], trailers: Iterable[Trailer]) -> str:
    named = [(RECORD, record) for record in list(dict.fromkeys(records))[:_MOST_RECORDS]]
    lines = dict.fromkeys(f"{key}: {one_line(value)}" for key, value in [*named, *trailers] if value)
    paragraphs = (one_line(cleaned(subject), 100), body.strip(), "\n".join(lines))
    return "\n\n".join(cleaned(paragraph) for paragraph in paragraphs if paragraph) + "\n"


def with_prefix(message: str, prefix: str) -> str:
    """Put the prefix on a person's subject line. An empty message stays empty, so that git aborts."""
    lines = message.split("\n")
    for number, line in enumerate(lines):
        if line.endswith(">8 ------------------------"):  # below it is the diff of `commit -v`
            break
        if line.strip() and not line.startswith("#"):
            if not _HAS_PREFIX.match(line):
                lines[number] = f"{prefix}: {line.lstrip()}"
            break
    return "\n".join(lines)

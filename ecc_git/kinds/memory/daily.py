"""The daily note kind: one a day and project.

The note is kept as lists, which a merge unites, and is put into words within its limit on reading.
"""

import re
from collections.abc import Iterator

from ecc_git.core import clock
from ecc_git.core.locations import scope_folder
from ecc_git.kinds.memory.daily_text import HISTORY, MAX_CHARACTERS, MOST, fitted, is_rule_like, wording
from ecc_git.kinds.memory.fact import MEMORY
from ecc_git.records.document import Document
from ecc_git.records.kind import Entry, Kind
from ecc_git.records.merge import latest
from ecc_git.records.problems import Fault
from ecc_git.text.sentences import split_sentences

KEPT_DAYS = 7


def note_path(scope: str, day: str) -> str:
    return f"{scope_folder(scope)}/memory/daily/{day}.md"


def oldest_day() -> str:
    """The first day whose note is still kept."""
    return clock.local_date(clock.now() - KEPT_DAYS * clock.DAY)


def own_text(document: Document) -> str:
    return re.sub(r"<!--.*?-->", "", document.body, flags=re.DOTALL).strip()


def _check(document: Document, day: str) -> Iterator[Fault]:
    if len(own_text(document)) > MAX_CHARACTERS:
        yield Fault(
            document.body_line, f"the note passes the limit of {MAX_CHARACTERS} characters", "shorten it"
        )


def _describe(document: Document) -> Entry:
    """`brief` is what may reach the agent, through the context or a search. `note` is for the person."""
    own, language = own_text(document), document.string("language")
    parts = {name: document.strings(name) for name in MOST}
    history = {name: [item for item in parts[name] if not is_rule_like(item)] for name in HISTORY}
    sentences = (sentence for sentence in split_sentences(own) if not is_rule_like(sentence))
    told = " ".join(sentence + "." * sentence[-1:].isalnum() for sentence in sentences)[:MAX_CHARACTERS]
    brief = wording(fitted(history, language, told), language, told)
    note = wording(fitted(parts, language, own), language, own)
    data = parts | {"brief": brief, "note": note, "own": own, "marks": document.strings("marks")}
    origin = "imported" if document.string("origin") == "imported" else "observed"
    return Entry(text=brief, more=note, origin=origin, time=clock.parse(document.string("id")), data=data)


DAILY = Kind(
    "daily", r"memory/daily/(?P<id>\d{4}-\d\d-\d\d)\.md", MEMORY, _describe, _check, {"language": latest}
)

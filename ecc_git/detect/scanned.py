"""Receipts for the transcripts that a scan of the history has read, so that the next scan can skip them.

A receipt holds only hashes and times. Without a valid receipt, a transcript is simply read again.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property

import msgspec

from ecc_git.core import clock, files
from ecc_git.detect.fingerprints import Prompt
from ecc_git.detect.journal import Journal, file_of
from ecc_git.detect.sources import Source
from ecc_git.hosts.transcripts import revision_of
from ecc_git.proposals import inbox
from ecc_git.proposals.intake import spent_marks
from ecc_git.sessions.observations import KEPT_DAYS
from ecc_git.store.store import Store
from ecc_git.text.digest import digest

_STATE = "scanned.json"


class ReadPrompt(msgspec.Struct, array_like=True):
    key: str
    time: float | None
    is_journalled: bool
    marks: list[str]  # of the signals that were found in it


class Receipt(msgspec.Struct):
    fingerprint: str
    written: float
    since: float | None  # set if earlier prompts were left unread
    journal_file: str
    prompts: list[ReadPrompt]


def fingerprint_of(source: Source) -> str:
    """Return a hash that changes with the files, their authors or their project. Take it before reading."""
    paths = [export.path for export, _ in source.exported] or [source.transcript.path]
    return digest(source.project.id, *map(revision_of, paths), *(author for _, author in source.exported))


def receipt_for(
    fingerprint: str, said: Sequence[Prompt], since: float | None, marks: Mapping[str, set[str]]
) -> Receipt:
    """Describe the reading of a transcript's prompts from `since` on. `marks` is by the prompts' keys."""
    read = [
        ReadPrompt(prompt.key, prompt.message.time, bool(prompt.clauses), sorted(marks.get(prompt.key, ())))
        for prompt in said
        if prompt.is_since(since)
    ]
    start = since if len(read) < len(said) else None
    return Receipt(fingerprint, clock.now(), start, file_of(said) if said else "", read)


class Receipts:
    def __init__(self, store: Store) -> None:
        self._store = store
        try:
            saved = files.read_bytes(store.local(_STATE)) or b"{}"
            self._by_path = msgspec.json.decode(saved, type=dict[str, Receipt])
        except (msgspec.DecodeError, UnicodeError):
            self._by_path = {}

    def valid_for(self, source: Source, journal: Journal, since: float | None) -> Receipt | None:
        """Return a transcript's receipt, cut to the prompts from `since` on, if a reading would add nothing.

        What the first reading left behind must still be there: proposals expire, and files get damaged.
        """
        receipt = self._by_path.get(_name(source))
        if not receipt or receipt.fingerprint != fingerprint_of(source):
            return None
        if source.transcript.session not in journal.failures:
            return None
        if receipt.since is not None and (since is None or since < receipt.since):
            return None
        prompts = [prompt for prompt in receipt.prompts if since is None or (prompt.time or since) >= since]
        if not all(self._known_marks.issuperset(prompt.marks) for prompt in prompts):
            return None
        keys = {prompt.key for prompt in prompts if prompt.is_journalled}
        if keys and not keys <= {entry.key for entry in journal.entries_in(receipt.journal_file)}:
            return None
        return msgspec.structs.replace(receipt, prompts=prompts)

    def save(self, new: Sequence[tuple[Source, Receipt]]) -> None:
        """Add receipts, and drop those that are as old as the journal's messages can get."""
        oldest = clock.now() - KEPT_DAYS * clock.DAY
        kept = {name: receipt for name, receipt in self._by_path.items() if receipt.written > oldest}
        kept |= {_name(source): receipt for source, receipt in new}
        files.replace(self._store.local(_STATE), msgspec.json.encode(kept), files.PRIVATE, sync=False)

    @cached_property
    def _known_marks(self) -> set[str]:
        return spent_marks(self._store).union(*(one.marks for one in inbox.load(self._store).values()))


def _name(source: Source) -> str:
    return digest(ascii(str(source.transcript.path)))

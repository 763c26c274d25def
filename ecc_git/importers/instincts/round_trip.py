"""Recognise an imported instinct as one that this store once held, such as an export back from ECC.

ECC drops every key that could mark an export, so the store's history is the witness. That also works on
the user's other machines, and for files that an earlier release exported.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from ecc_git.core import clock, git, utf8
from ecc_git.core.locations import GLOBAL
from ecc_git.importers.instincts.incoming import INHERITED, Incoming
from ecc_git.kinds.instincts.confidence import moved
from ecc_git.records.document import Document, parse
from ecc_git.records.kind import LESSON
from ecc_git.records.problems import Fault
from ecc_git.store.store import Store

_IMPORT_SUBJECTS = (f"{LESSON}: import ", f"{LESSON}: move in from ECC")
_WRITTEN_FILE = re.compile(r":\d+ 100\d+ \w+ (\w+) [AM]\0([^\0]+)")


class Version(NamedTuple):
    """An instinct's file as one commit wrote it."""

    scope: str
    blob: str
    by_import: bool


class Original(NamedTuple):
    """What the store knows of a text that has come back."""

    scopes: list[str]  # where the store held it
    confidences: set[float]  # every value that an export of it can have given


class History:
    """The past and present versions of the store's instincts."""

    def __init__(self, store: Store) -> None:
        self.store, self.index = store, store.index

    @cached_property
    def _versions(self) -> dict[str, list[Version]]:
        """Return the versions of each id, the newest first, from one walk through the history."""
        if not self.store.head:
            return {}
        options = ["--raw", "--no-abbrev", "--no-renames", "--root", "-z", "--no-show-signature"]
        log = git.text(self.store.root, "log", *options, "--format=%x01%s", self.store.head)
        versions: dict[str, list[Version]] = {}
        for commit in log.split("\x01"):
            by_import = commit.startswith(_IMPORT_SUBJECTS)
            for blob, path in _WRITTEN_FILE.findall(commit):
                place = self.store.kinds.locate(path) if "/instincts/" in path else None
                if place and place.kind.name == "instinct":
                    versions.setdefault(place.id, []).append(Version(place.scope, blob, by_import))
        return versions

    def has_held(self, record: Incoming) -> bool:
        return record.id in self._versions

    def original_of(self, record: Incoming, scopes: list[str]) -> Original | None:
        """Find the record's text under its id, wherever a copy in `scopes` would stand beside it.

        A text that the store only ever took from this same source is no original: reading a source again
        is not a round trip.
        """
        same = [found for found in self._read(record.id, scopes) if record.repeats(found[1])]
        if all(version.by_import and _is_same_source(record, document) for version, document in same):
            return None
        values = {value for _, document in same for value in self._confidences(record.id, document)}
        return Original(list(dict.fromkeys(version.scope for version, _ in same)), values)

    def _read(self, name: str, scopes: list[str]) -> Iterator[tuple[Version, Document]]:
        for version in self._versions.get(name, ()):
            if scopes[0] == GLOBAL or version.scope in (*scopes, GLOBAL):
                try:
                    yield version, parse(utf8.decode(self.store.repo[version.blob].read_raw()))
                except (Fault, KeyError):
                    continue  # The file was committed broken, or this clone lacks it.

    def _confidences(self, name: str, document: Document) -> set[float]:
        """Return a version's stated confidence, and each value that evidence then moved it to."""
        stated = document.fields.get("confidence")
        if not isinstance(stated, int | float):
            return set()
        since = clock.parse(document.fields.get("confidence_at") or document.fields.get("created")) or 0
        evidence = (row for row in self.index.about(name) if row.kind == "evidence")
        counted = document.strings("counted")
        events = sorted((row.data["time"], row.id, row.data["event"]) for row in evidence)
        later = (event for event in events if event[0] >= since and event[1] not in counted)
        value, values = float(stated), {float(stated)}
        for _, same_second in groupby(later, key=lambda event: event[0]):
            possible = {value}  # An export may have seen any part of one second's events.
            for _, _, event in same_second:
                possible |= {moved(before, event) for before in possible}
                value = moved(value, event)
            values |= possible
        return values


def _is_same_source(record: Incoming, document: Document) -> bool:
    newly_inherited = record.is_inherited and document.string("source") != INHERITED
    is_relayed = record.exported or newly_inherited
    return not is_relayed and document.string("imported_from") == record.source.label

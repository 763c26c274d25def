"""What a kind of knowledge declares about itself, and the table of kinds that the store is handed."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from ecc_git.core.locations import GLOBAL
from ecc_git.records.document import Document
from ecc_git.records.problems import Fault

LESSON = "chore(autoskill)"
BOOKKEEPING = "TX(store)"
WHY = "Why it was learned"  # the section that holds the person's words
MEBIBYTE = 1 << 20
SHARD = r"(?:[0-9a-f]{2}/)?"

# Settles a key that both sides of a merge changed: (base, ours, theirs) to the value, in either order.
FieldRule = Callable[[Any, Any, Any], Any]
# The flags of `Kind` that other packages select kinds by.
Capability = Literal["searchable", "shareable", "host_loaded"]


@dataclass
class Entry:
    """What the index keeps of a record."""

    text: str = ""  # what it says
    cue: str = ""  # when it applies
    name: str = ""  # searched like the cue, but not shown
    more: str = ""  # searched with less weight, and not shown
    topic: str = ""
    origin: str = ""
    time: float | None = None  # when it came about
    order: int | None = None  # its place among those of the same time, for a kind that is read in sequence
    subjects: Sequence[str] = ()  # the ids of the records that this one is about
    data: dict[str, Any] = field(default_factory=dict)


class Standing(NamedTuple):
    """A record's weight once its evidence is folded in."""

    weight: float
    decays_from: float | None
    stable_until: float  # shown at a session's start until this time


@dataclass(frozen=True)
class Kind:
    """All that the rest of the program needs to know about one kind of record."""

    name: str  # also the name of its schema
    pattern: str  # its path inside a scope; the group `id` is the record's id
    prefix: str  # of the subject of a commit that changes it
    describe: Callable[[Document], Entry]
    check: Callable[[Document, str], Iterable[Fault]] = lambda document, record_id: ()
    merge_rules: Mapping[str, FieldRule] = field(default_factory=dict)
    # Given the entry's data, its scope, and the (scope, data) of each record about its id.
    weigh: Callable[[dict[str, Any], str, list[tuple[str, dict[str, Any]]]], Standing] | None = None
    folder: str = ""  # a folder of the scope that holds this kind and nothing else
    searchable: bool = True
    shareable: bool = False  # `share` may offer it to a team
    inherited: bool = False  # a team's record of this kind takes effect without the member's own review
    host_loaded: bool = False  # a host loads the file by itself, through a link into the store
    max_bytes: int = MEBIBYTE
    unit: Sequence[str] = ()  # the files of its folder that change as one, and are never merged by line

    @cached_property
    def path(self) -> re.Pattern[str]:
        return re.compile(f"(?:^|/){self.pattern}$")


class Place(NamedTuple):
    """What a path in the store says about its record."""

    kind: Kind
    scope: str
    id: str


_SCOPED = re.compile(r"(?:global|projects/([^/]+))/(.+)", re.DOTALL)


class Kinds:
    def __init__(self, kinds: Sequence[Kind]) -> None:
        self.by_name = {kind.name: kind for kind in kinds}

    def names(self, capability: Capability) -> list[str]:
        return [name for name, kind in self.by_name.items() if getattr(kind, capability)]

    def locate(self, path: str) -> Place | None:
        """Return the kind, scope and id that a path in the store names, or None if it names no record."""
        if scoped := _SCOPED.fullmatch(path):
            scope = scoped[1] or GLOBAL
            for kind in self.by_name.values():
                if found := kind.path.match(scoped[2]):
                    return Place(kind, scope, found.groupdict().get("id") or scope)
        return None

    def locate_loose(self, path: str) -> Place | None:
        """Locate a file outside the store by the end of its path."""
        for kind in self.by_name.values():
            if "id" in kind.path.groupindex and (found := kind.path.search(path)):
                return Place(kind, GLOBAL, found["id"])
        return None

    def unit_of(self, path: str) -> tuple[str, ...]:
        """Return the paths that change together with this one, or none if it stands alone."""
        place, folder = self.locate(path), path.rpartition("/")[0]
        return tuple(f"{folder}/{name}" for name in place.kind.unit) if place else ()

    def owner_of_folder(self, path: str) -> Kind | None:
        scoped = _SCOPED.fullmatch(path)
        folder = scoped[2].partition("/")[0] if scoped else None
        return next((kind for kind in self.by_name.values() if kind.folder == folder), None)

    def prefix_for(self, paths: Iterable[str]) -> str:
        """Return the prefix for the subject of a commit that changes these paths."""
        prefixes = {place.kind.prefix for path in paths if (place := self.locate(path))} - {BOOKKEEPING}
        return LESSON if LESSON in prefixes else min(prefixes, default=BOOKKEEPING)

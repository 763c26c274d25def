"""Finding the instincts that give the same advice. Words make a shortlist, and a model judges it.

The verdict on an instinct is the list of its duplicates, which is mostly empty.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import combinations
from typing import Literal, NamedTuple

from ecc_git.model.wording import data_line
from ecc_git.suggest.evolve.likeness import Likeness
from ecc_git.text import similarity
from ecc_git.text.digest import digest
from ecc_git.text.phrases import one_line
from ecc_git.text.similarity import Pair

_MOST_CHARACTERS = 150_000  # in one shortlist, which then holds about 300 instincts
_LONGEST_TRIGGER, _LONGEST_ACTION = 200, 500


class Duplicates(NamedTuple):
    groups: list[list[str]]
    judged_by: Literal["words", "model", "both"]
    unjudged: int  # the instincts with a near neighbour that a model has yet to judge; 0 if it judged none


class Shortlist(NamedTuple):
    instincts: list[str]  # the ids of those to judge; their neighbours are in the data too
    data: str

    @property
    def id(self) -> str:
        return digest(self.data, length=8)


class Judge:
    def __init__(self, likeness: Likeness, verdicts: Mapping[str, str]) -> None:
        self.likeness, self.verdicts = likeness, dict(verdicts)
        self.marks = {key: digest("same", key, row.cue, row.text) for key, row in likeness.rows.items()}

    @cached_property
    def _near(self) -> dict[str, list[str]]:
        return self.likeness.nearest()

    def _is_judged(self, key: str) -> bool:
        return self.marks[key] in self.verdicts

    def duplicates(self) -> Duplicates:
        """Return the groups. Words decide only among the instincts that no model has judged."""
        if not any(map(self._is_judged, self.marks)):
            return Duplicates(self.likeness.duplicates(), "words", 0)
        ids = {mark: key for key, mark in self.marks.items()}
        pairs = [
            Pair(key, ids[other], 1)
            for key, mark in self.marks.items()
            for other in self.verdicts.get(mark, "").split()
            if other in ids
        ]
        unjudged = {key for key in self._near if not self._is_judged(key)}
        for group in self.likeness.duplicates() if unjudged else ():
            pairs += [Pair(a, b, 0) for a, b in combinations(group, 2) if {a, b} <= unjudged]
        return Duplicates(similarity.groups(pairs), "both" if unjudged else "model", len(unjudged))

    def shortlist(self) -> Shortlist | None:
        """Return as many unjudged instincts as fit one request, those with the closest neighbours first."""
        lines: dict[str, str] = {}
        asked, size = [], 0
        for key, near in self._near.items():
            if self._is_judged(key):
                continue
            new = {key: self._line(key, near=near)} | {o: self._line(o) for o in near if o not in lines}
            size += sum(map(len, new.values())) - len(lines.get(key, ""))
            if size > _MOST_CHARACTERS:
                break
            lines |= new
            asked.append(key)
        return Shortlist(asked, "\n".join(["## Shortlist", *lines.values()])) if asked else None

    def _line(self, key: str, **more: list[str]) -> str:
        row = self.likeness.rows[key]
        when, action = one_line(row.cue, _LONGEST_TRIGGER), one_line(row.text, _LONGEST_ACTION)
        return data_line(id=key, when=when, do=action, **more)

    def take(self, groups: Sequence[Sequence[str]], asked: Sequence[str]) -> dict[str, str]:
        """Return the verdicts of an answer. An instinct in `asked` that is in no group has no duplicate."""
        found = {self.marks[key]: "" for key in asked if not self._is_judged(key)}
        for group in groups:
            marks = {self.marks[key] for key in group if key in self.marks}
            # A new copy of a known duplicate is shown with its neighbours only, but joins the whole group.
            marks |= {other for mark in marks for other in self.verdicts.get(mark, "").split()}
            if len(marks) > 1:
                found |= {mark: " ".join(sorted(marks - {mark})) for mark in marks}
        self.verdicts |= found
        return found

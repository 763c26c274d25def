"""A three-way merge of lines in which changes that merely touch do not conflict.

That is what lets an old one-line addition be undone when later lines stand beside it.
"""

from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

Opcode = tuple[Literal["equal", "insert", "delete", "replace"], int, int, int, int]
# Given our lines and their lines of a conflict, returns the lines to put in its place.
Resolver = Callable[[list[str], list[str]], list[str]]


class _Hunk(NamedTuple):
    start: int
    end: int
    lines: list[str]
    side: int


def merge_lines(base: list[str], ours: list[str], theirs: list[str], resolve: Resolver) -> list[str]:
    merged: list[str] = []
    position = 0
    for group in _overlapping(sorted([*_hunks(base, ours, 0), *_hunks(base, theirs, 1)])):
        start, end = group[0].start, max(hunk.end for hunk in group)
        merged += base[position:start]
        one, other = (_applied(base, start, end, [h for h in group if h.side == side]) for side in (0, 1))
        merged += _settle(base[start:end], one, other, resolve)
        position = end
    return merged + base[position:]


def opcodes(old: list[str], new: list[str]) -> Iterator[Opcode]:
    """Yield difflib-style steps from `old` to `new`, using git's diff because difflib is quadratic."""
    from pygit2 import Patch
    from pygit2.enums import DiffOption

    # Each line is diffed as a number, because an item may lack a line end or hold several.
    numbers = {line: b"%d\n" % number for number, line in enumerate(old + new)}
    before, after = (b"".join(numbers[line] for line in side) for side in (old, new))
    old_end = new_end = 0
    for hunk in Patch.create_from(before, after, flag=DiffOption.PATIENCE, context_lines=0).hunks:
        # git counts lines from 1, and gives an empty range the number of the line before it.
        old_start, new_start = hunk.old_start - bool(hunk.old_lines), hunk.new_start - bool(hunk.new_lines)
        if old_end < old_start:
            yield "equal", old_end, old_start, new_end, new_start
        old_end, new_end = old_start + hunk.old_lines, new_start + hunk.new_lines
        if hunk.old_lines and hunk.new_lines:
            yield "replace", old_start, old_end, new_start, new_end
        else:
            yield "delete" if hunk.old_lines else "insert", old_start, old_end, new_start, new_end
    if old_end < len(old):
        yield "equal", old_end, len(old), new_end, len(new)


def _hunks(base: list[str], changed: list[str], side: int) -> Iterator[_Hunk]:
    for tag, start, end, first, last in opcodes(base, changed):
        if tag == "replace":
            yield from _paired(base, start, end, changed[first:last], side)
        elif tag != "equal":
            yield _Hunk(start, end, changed[first:last], side)


def _paired(base: list[str], start: int, end: int, lines: list[str], side: int) -> Iterator[_Hunk]:
    """Split a replaced block at the lines that were only reworded, so that fewer hunks overlap."""
    taken = 0
    if (end - start) * len(lines) <= 400:
        for position in range(start, end):
            alike = (n for n in range(taken, len(lines)) if _reworded(base[position], lines[n]))
            if (match := next(alike, None)) is not None:
                if start < position or taken < match:
                    yield _Hunk(start, position, lines[taken:match], side)
                yield _Hunk(position, position + 1, [lines[match]], side)
                start, taken = position + 1, match + 1
    if start < end or taken < len(lines):
        yield _Hunk(start, end, lines[taken:], side)


def _reworded(old: str, new: str) -> bool:
    return SequenceMatcher(None, old[:300], new[:300], False).ratio() >= 0.6


def _overlapping(hunks: list[_Hunk]) -> Iterator[list[_Hunk]]:
    group: list[_Hunk] = []
    end = -1
    for hunk in hunks:
        same_gap = bool(group) and hunk.start == hunk.end == end == group[-1].start
        if group and hunk.start >= end and not same_gap:
            yield group
            group = []
        group.append(hunk)
        end = max(end, hunk.end)
    if group:
        yield group


def _applied(base: list[str], start: int, end: int, hunks: list[_Hunk]) -> list[str]:
    lines: list[str] = []
    for hunk in hunks:
        lines += base[start : hunk.start] + hunk.lines
        start = hunk.end
    return lines + base[start:end]


def _settle(base: list[str], ours: list[str], theirs: list[str], resolve: Resolver) -> list[str]:
    if ours == theirs or theirs == base:
        return ours
    if ours == base:
        return theirs
    if not base:
        return _united(*sorted([ours, theirs]))
    for shrunk, other in ((ours, theirs), (theirs, ours)):
        if (rest := _without_deleted(base, shrunk, other)) is not None:
            return rest
    return resolve(ours, theirs)


def _united(first: list[str], second: list[str]) -> list[str]:
    """Return the lines that both sides inserted at one place, without repeating those that they share."""
    united: list[str] = []
    for tag, start, end, other_start, other_end in opcodes(first, second):
        united += first[start:end] + ([] if tag == "equal" else second[other_start:other_end])
    kept_whole = any(line.lstrip().startswith(("#", "```", "~~~")) for line in first + second)
    return first + second if kept_whole and united not in (first, second) else united


def _without_deleted(base: list[str], shrunk: list[str], other: list[str]) -> list[str] | None:
    """Apply the deletions of `shrunk` to `other`. Return None if it also added, or `other` edited them."""
    deletions = list(_hunks(base, shrunk, 0))
    if any(hunk.lines for hunk in deletions):
        return None
    deleted = {position for hunk in deletions for position in range(hunk.start, hunk.end)}
    rest: list[str] = []
    for tag, start, end, first, last in opcodes(base, other):
        if tag == "equal":
            rest += [base[position] for position in range(start, end) if position not in deleted]
        elif tag == "replace" and not deleted.isdisjoint(range(start, end)):
            return None
        else:
            rest += other[first:last]
    return rest

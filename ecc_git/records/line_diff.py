"""A diff of lines that stays quick on long texts, where difflib alone is quadratic."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher

_EXACT_PAIRS = 90_000  # old lines times new lines

Run = tuple[int, int, int]  # of equal lines: its start on each side, and its length


def opcodes(old: list[str], new: list[str]) -> Iterator[tuple[str, int, int, int, int]]:
    """As difflib's, but one `equal` may follow another."""
    start = first = 0
    for end, last, size in [*_runs(old, new), (len(old), len(new), 0)]:
        if start < end or first < last:
            yield (
                "insert" if start == end else "delete" if first == last else "replace",
                start,
                end,
                first,
                last,
            )
        if size:
            yield "equal", end, end + size, last, last + size
        start, first = end + size, last + size


def _runs(old: list[str], new: list[str]) -> Iterator[Run]:
    """A long text is cut at the lines that each side has once, as in a patience diff."""
    if len(old) * len(new) <= _EXACT_PAIRS:
        yield from _exact(old, new)
        return
    start = first = 0
    for end, last in [*_anchors(old, new), (len(old), len(new))]:
        yield from ((start + a, first + b, n) for a, b, n in _between(old[start:end], new[first:last]) if n)
        if end < len(old):
            yield end, last, 1
        start, first = end + 1, last + 1


def _between(old: list[str], new: list[str]) -> Iterator[Run]:
    """A long middle with no anchor counts as replaced: at worst a conflict, never a wrong merge."""
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    one, other = old[head : len(old) - tail], new[head : len(new) - tail]
    yield 0, 0, head
    if 0 < len(one) * len(other) <= _EXACT_PAIRS:
        yield from ((head + a, head + b, size) for a, b, size in _exact(one, other))
    yield len(old) - tail, len(new) - tail, tail


def _exact(old: list[str], new: list[str]) -> Iterator[Run]:
    yield from SequenceMatcher(None, old, new, False).get_matching_blocks()[:-1]


def _shared_start(old: list[str], new: list[str]) -> int:
    differing = (n for n, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(differing, min(len(old), len(new)))


def _anchors(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """The longest series of such lines that stands in the same order on both sides."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: n for n, line in enumerate(old) if in_old[line] == in_new[line] == 1}
    ends: list[int] = []  # by length, the lowest place at which a series ends
    before: dict[int, int] = {}
    pairs = {places[line]: n for n, line in enumerate(new) if line in places}
    for place in pairs:
        length = bisect_left(ends, place)
        before[place] = ends[length - 1] if length else -1
        ends[length : length + 1] = [place]
    series, place = [], ends[-1] if ends else -1
    while place >= 0:
        series.append((place, pairs[place]))
        place = before[place]
    return series[::-1]

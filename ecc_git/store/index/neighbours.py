"""The facts written just before and after a fact, and how much of its relevance each may borrow.

In a conversation or a log, the note that answers a question often lacks the words of the note beside it.
In a list of unrelated facts, being next to each other means nothing. So a fact lends only as far as the
facts around it read as one thread, which shows in how often two in a row share an uncommon word.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain, pairwise, takewhile
from operator import eq
from typing import NamedTuple

from ecc_git.store.index.reader import COLUMNS, Index, Row
from ecc_git.store.index.search import Condition, Match, frequencies
from ecc_git.text.everyday import is_everyday

_SHARES = {-2: 0.3, -1: 0.5, 1: 0.6, 2: 0.5}  # by the borrower's distance from the lender
_ANSWER_SHARE = 0.9
_REACH = 12  # the facts on each side by which a thread is judged
_UNCOMMON = 0.05  # the largest share of all records that hold an uncommon word
_CHANCE_WEIGHT = 3  # how many times more often than far pairs those in a row must be linked
_LOOSE, _TIGHT = 0.1, 0.2  # the excess of linked pairs at which lending starts, and is full
_ASKS = re.compile(r"[?？](?:\s|$)|？")
_REFERS_BACK = re.compile(r"(?:It|Its|They|Their|He|His|She|Her)\b|[它他她]")


class Loan(NamedTuple):
    lender: Row
    borrower: Match
    share: float
    is_sequel: bool  # the borrower answers the lender, or opens with a pronoun


class _Written(NamedTuple):
    number: int
    terms: list[str]


def last_order(index: Index, scope: str, time: float | None) -> int:
    """Return the highest `order` among a scope's facts of one moment, or -1 if there is none."""
    query = "SELECT ifnull(max(place), -1) FROM records WHERE scope = ? AND time = ? AND place IS NOT NULL"
    return int(index.db.execute(query, [scope, time]).fetchone()[0])


def loans(index: Index, lenders: Iterable[Row], wanted: Condition) -> Iterator[Loan]:
    """Yield what each lender offers to those of its neighbours that meet a condition."""
    most = max(2, _UNCOMMON * frequencies(index, [""]).get("", 0))

    @cache
    def is_uncommon(term: str) -> bool:
        return not is_everyday(term) and frequencies(index, [term]).get(term, 0) <= most

    for lender in lenders:
        before, after = (_side(index, lender, later) for later in (False, True))
        if not (before and after):
            continue
        run, middle = before[:0:-1] + after, len(before) - 1
        strength = _strength(run, is_uncommon)
        for distance in _SHARES if strength else (1,):
            if 0 <= middle + distance < len(run) and (other := _match(index, run[middle + distance], wanted)):
                answers = distance == 1 and bool(_ASKS.search(lender.text))
                is_sequel = answers or (distance == 1 and bool(_REFERS_BACK.match(other.row.text)))
                if strength or is_sequel:
                    share = _ANSWER_SHARE if answers else _SHARES[distance]
                    yield Loan(lender, other, strength * share, is_sequel)


def _side(index: Index, row: Row, later: bool) -> list[_Written]:
    """Return a record and those on one side of it, nearest first, or nothing if it is in no sequence."""
    operator, direction = (">=", "ASC") if later else ("<=", "DESC")
    query = f"""SELECT time, place, rowid, (SELECT text FROM words WHERE rowid = records.rowid)
        FROM records INDEXED BY in_sequence WHERE scope = ? AND place IS NOT NULL
        AND (time, place) {operator} (SELECT time, place FROM records WHERE path = ?)
        ORDER BY time {direction}, place {direction} LIMIT {_REACH + 1}"""
    found = index.db.execute(query, [row.scope, row.path]).fetchall()
    # Facts that the first release imported together share one place, and their order is lost.
    places = Counter(one[:2] for one in found)
    return [_Written(one[2], one[3].split()) for one in takewhile(lambda one: places[one[:2]] == 1, found)]


def _match(index: Index, written: _Written, wanted: Condition) -> Match | None:
    query = f"""SELECT {COLUMNS}, words.cue, words.text, words.more FROM (
        SELECT rowid AS number FROM records WHERE rowid = ? AND {wanted.sql}
    ) CROSS JOIN records ON records.rowid = number CROSS JOIN words ON words.rowid = number"""
    found = index.db.execute(query, [written.number, *wanted.values]).fetchone()
    return Match(Row._make(found[:-3]), 0, found[-3:]) if found else None


def _strength(run: list[_Written], is_uncommon: Callable[[str], bool]) -> float:
    """Return from 0 to 1 how clearly a run of facts is one thread.

    Long facts share words by chance, and so pairs that are far apart show how many links to expect.
    """
    linked = sum(any(map(is_uncommon, _shared(one.terms, other.terms))) for one, other in pairwise(run))
    near = linked / max(len(run) - 1, _REACH)  # In a short run, a link or two proves nothing.
    if near <= _LOOSE:
        return 0.0
    holders = Counter(chain.from_iterable(set(one.terms) for one in run))
    telling = {term for term, count in holders.items() if count > 1 and is_uncommon(term)}
    terms, gap = [telling.intersection(one.terms) for one in run], max(len(run) // 3, 2)
    far = [not one.isdisjoint(other) for at, one in enumerate(terms) for other in terms[at + gap :]]
    excess = near - _CHANCE_WEIGHT * sum(far) / len(far)
    return min(1.0, max(0.0, (excess - _LOOSE) / (_TIGHT - _LOOSE)))


def _shared(one: list[str], other: list[str]) -> set[str]:
    """Return the terms of both facts, after the subject that both open with. A heading makes no thread."""
    start = sum(takewhile(bool, map(eq, one, other)))
    return set(one[start:]).intersection(other[start:])

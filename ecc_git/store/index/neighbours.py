"""The facts written just before and after a fact, and how much of its relevance each may borrow.

In a conversation or a log, the note that answers a question often lacks the words of the note beside it.
In a list of unrelated facts, being next to each other means nothing. So a fact lends only as far as the
facts around it read as one thread, which shows in how often two in a row share an uncommon word.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise, takewhile
from typing import NamedTuple

from ecc_git.store.index.reader import COLUMNS, Index, Row
from ecc_git.store.index.search import Condition, Match, frequencies
from ecc_git.text.everyday import is_everyday

_SHARES = {-2: 0.3, -1: 0.5, 1: 0.6, 2: 0.5}  # by the borrower's distance from the lender
_ANSWER_SHARE = 0.9
_REACH = 12  # the facts on each side by which a thread is judged
_UNCOMMON = 0.1  # the largest share of all records that hold an uncommon word
_LOOSE, _TIGHT = 0.2, 0.4  # the shares of linked pairs at which lending starts, and is full
_ASKS = re.compile(r"[?？](?:\s|$)|？")
_REFERS_BACK = re.compile(r"(?:It|Its|They|Their|He|His|She|Her)\b|[它他她]")


class Loan(NamedTuple):
    lender: Row
    borrower: Match
    share: float
    is_sequel: bool  # the borrower answers the lender, or opens with a pronoun


class _Written(NamedTuple):
    match: Match
    is_wanted: bool
    terms: frozenset[str]


def last_order(index: Index, scope: str, time: float | None) -> int:
    """Return the highest `order` among a scope's facts of one moment, or -1 if there is none."""
    query = "SELECT ifnull(max(place), -1) FROM records WHERE scope = ? AND time = ? AND place IS NOT NULL"
    return int(index.db.execute(query, [scope, time]).fetchone()[0])


def loans(index: Index, lenders: Iterable[Row], wanted: Condition) -> Iterator[Loan]:
    """Yield what each lender offers to those of its neighbours that meet a condition."""
    for lender in lenders:
        before, after = (_side(index, lender, wanted, later) for later in (False, True))
        run = before[:0:-1] + after
        if not (before and after):
            continue
        strength, middle = _strength(index, run), len(before) - 1
        for distance, share in _SHARES.items():
            if 0 <= middle + distance < len(run) and (other := run[middle + distance]).is_wanted:
                answers = distance == 1 and bool(_ASKS.search(lender.text))
                is_sequel = answers or (distance == 1 and bool(_REFERS_BACK.match(other.match.row.text)))
                if strength or is_sequel:
                    yield Loan(
                        lender, other.match, strength * (_ANSWER_SHARE if answers else share), is_sequel
                    )


def _side(index: Index, row: Row, wanted: Condition, later: bool) -> list[_Written]:
    """Return a record and those on one side of it, nearest first, or nothing if it is in no sequence."""
    operator, direction = (">=", "ASC") if later else ("<=", "DESC")
    own = index.db.execute("SELECT time, place FROM records WHERE path = ?", [row.path]).fetchone()
    if None in own:
        return []
    query = f"""SELECT {COLUMNS}, words.cue, words.text, words.more, time, place, is_wanted FROM (
        SELECT rowid AS number, {wanted.sql} AS is_wanted FROM records INDEXED BY in_sequence
        WHERE scope = ? AND place IS NOT NULL AND (time, place) {operator} (?, ?)
        ORDER BY time {direction}, place {direction} LIMIT {_REACH + 1}
    ) CROSS JOIN records ON records.rowid = number CROSS JOIN words ON words.rowid = number
    ORDER BY time {direction}, place {direction}"""
    found = index.db.execute(query, [*wanted.values, row.scope, *own]).fetchall()
    # Facts that the first release imported together share one place, and their order is lost.
    places = Counter(one[-3:-1] for one in found)
    return [
        _Written(Match(Row._make(one[:-6]), 0, one[-6:-3]), one[-1], frozenset(one[-5].split()))
        for one in takewhile(lambda one: places[one[-3:-1]] == 1, found)
    ]


def _strength(index: Index, run: list[_Written]) -> float:
    """Return from 0 to 1 how clearly a run of facts is one thread. A few links may well be chance."""
    shared = [{t for t in one.terms & other.terms if not is_everyday(t)} for one, other in pairwise(run)]
    counts = frequencies(index, {""}.union(*shared))
    most = max(2, _UNCOMMON * counts[""])
    linked = sum(any(counts[term] <= most for term in terms) for terms in shared) / max(len(shared), _REACH)
    return min(1.0, max(0.0, (linked - _LOOSE) / (_TIGHT - _LOOSE)))

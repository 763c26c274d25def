"""Ranking for `search`: FTS5 finds candidates, which are scored again here.

FTS5's own BM25 gives no weight to a word that half of the records hold, and in a small store most are such.
"""

import re
from collections.abc import Sequence
from heapq import nlargest
from math import log
from typing import NamedTuple

from ecc_git.core import clock
from ecc_git.store.index import meaning, neighbours
from ecc_git.store.index.reader import COLUMNS, Index, Row, slots
from ecc_git.store.index.search import EVERYTHING, MOST_TERMS, Condition, Match, best_matches, frequencies
from ecc_git.text.tokens import is_cjk, terms

_CANDIDATES = 200
_BUDGET = 10_000
_SATURATION, _LENGTH_SHARE = 0.9, 0.2  # BM25's k1 and b
_COLUMN_WEIGHTS = (1.3, 1.0, 0.35)
_VERBATIM = 1.5
_MEANING_SHARE = 0.6
_LENDERS = 10  # the best matches, whose neighbours may borrow from them
_SEQUEL_SHARE = 0.5  # of the weakest match, so that neither trust nor age lifts a sequel past it
_LEAST_COSINE = 0.3  # for a record that shares no word with the query
_LAST_MOMENT = 2**35  # in the year 3058: later moments have no local date on some systems

Scores = dict[Row, float]


class Among(NamedTuple):
    """The records to search."""

    scopes: Sequence[str]
    kinds: Sequence[str]
    condition: Condition = EVERYTHING

    def sql(self) -> Condition:
        own = f"scope IN ({slots(self.scopes)}) AND kind IN ({slots(self.kinds)}) AND {self.condition.sql}"
        return Condition(own, (*self.scopes, *self.kinds, *self.condition.values))


def filter_by(since: float | None, until: float | None, least_trust: float) -> Condition:
    """Return the condition for the records of a span of time, without the facts that are trusted less."""
    parts = ["(kind != 'fact' OR weight >= ?)"]
    values: list[object] = [least_trust]
    for operator, moment in ((">=", since), ("<=", until)):
        if moment is not None:
            moment = min(max(moment, 0), _LAST_MOMENT)
            # A daily note's id is a local day, not a moment.
            parts.append(f"CASE kind WHEN 'daily' THEN id {operator} ? ELSE time {operator} ? END")
            values += [clock.local_date(moment), moment]
    return Condition(" AND ".join(parts), tuple(values))


def by_words(index: Index, query: str, among: Among, limit: int) -> Scores:
    """Score the records that share words with the query. More than `limit` may come back."""
    pool = max(_CANDIDATES, 2 * limit)
    scores = _by_terms(index, query, among, pool) or _by_spelling(index, query, among, pool)
    phrase = " ".join(query.casefold().split())
    return {row: score * (_VERBATIM if phrase in _written(row) else 1) for row, score in scores.items()}


def with_meaning(
    scores: Scores, index: Index, query: str, among: Among, live: Index, settings: meaning.Settings
) -> Scores:
    """Blend likeness of meaning into the scores. Blending ranks would lose the lead of a rare word."""
    if not meaning.is_on(live, settings):
        return scores
    sql, values = among.sql()
    hidden = index.hidden(among.scopes)
    rest = (row for row in index.where(f"{sql} ORDER BY rowid DESC", *values) if row.path not in hidden)
    rows = list(dict.fromkeys([*scores, *rest]))
    cosines = meaning.cosines(live, settings, query, [meaning.text_of(row.cue, row.text) for row in rows])
    if not any(cosines):
        return scores
    best = max(scores.values(), default=1.0)
    words = {row: score / best for row, score in scores.items()}
    closeness = {
        row: words.get(row, 0) / 2 if cosine is None else max(cosine, 0)
        for row, cosine in zip(rows, cosines, strict=True)
    }

    def blend(row: Row, close: float) -> float:
        return (1 - _MEANING_SHARE) * words.get(row, 0) + _MEANING_SHARE * close

    blended = {row: blend(row, own) for row, own in closeness.items() if row in words or own >= _LEAST_COSINE}
    for loan in _loans(index, blended, among):
        if (row := loan.borrower.row) in blended:
            lifted = closeness[row] + loan.share * (closeness[loan.lender] - closeness[row])
            blended[row] = max(blended[row], blend(row, lifted))
    return blended


def _loans(index: Index, scores: Scores, among: Among) -> list[neighbours.Loan]:
    lenders = nlargest(_LENDERS, scores, key=lambda row: (scores[row], row.path))
    hidden = index.hidden(among.scopes)
    offered = neighbours.loans(index, (row for row in lenders if row.kind == "fact"), among.sql())
    return [loan for loan in offered if loan.borrower.row.path not in hidden]


def _by_terms(index: Index, query: str, among: Among, pool: int) -> Scores:
    wanted = set(terms(query))
    counts = frequencies(index, ["", *wanted])
    total = counts.pop("", 0)
    characters = sorted(term for term in wanted if len(term) == 1 and is_cjk(term))[:MOST_TERMS]
    forms = {character: _holding(index, character) for character in characters}
    counts |= {term: min(total, sum(found.values())) for term, found in forms.items() if found}
    counts = dict(sorted(counts.items(), key=lambda item: (item[1], item[0]))[:MOST_TERMS])
    matches = _candidates(index, counts, forms, among, pool)
    if not matches:
        return {}
    rarity = {term: log(1 + (total - count + 0.5) / (count + 0.5)) for term, count in counts.items()}
    tallies = [_tally(match, rarity, characters) for match in matches]
    usual = sum(length for _, length in tallies) / len(tallies)

    def worth(found: dict[str, float], length: float) -> dict[str, float]:
        damping = _SATURATION * (1 - _LENGTH_SHARE + _LENGTH_SHARE * length / usual)
        return {term: rarity[term] * n * (_SATURATION + 1) / (n + damping) for term, n in found.items()}

    own = {match.row: worth(*tally) for match, tally in zip(matches, tallies, strict=True)}
    loans = _loans(index, {row: sum(parts.values()) for row, parts in own.items()}, among)
    own |= {loan.borrower.row: worth(*_tally(loan.borrower, rarity, characters)) for loan in loans}
    return _with_loans(own, loans)


def _with_loans(own: dict[Row, dict[str, float]], loans: list[neighbours.Loan]) -> Scores:
    """Add up the worth of each record's terms. A match borrows, at a discount, the terms that it lacks.

    A record that shares no word with the query borrows none. If it is a sequel, it follows every match.
    """
    parts = {row: dict(found) for row, found in own.items() if found}
    for loan in loans:
        if found := parts.get(loan.borrower.row):
            found |= {term: max(found.get(term, 0), loan.share * n) for term, n in own[loan.lender].items()}
    scores = {row: sum(found.values()) for row, found in parts.items()}
    scale = _SEQUEL_SHARE * min(scores.values(), default=0) / max(scores.values(), default=1)
    sequels = (loan for loan in loans if loan.is_sequel and loan.lender in scores)
    return {loan.borrower.row: scale * scores[loan.lender] for loan in sequels} | scores


def _holding(index: Index, character: str) -> dict[str, int]:
    """Return the terms that hold a character, since Chinese and Japanese are indexed as pairs."""
    query = "SELECT term, records FROM frequencies WHERE term >= ? AND instr(term, ?)"
    return dict(index.db.execute(query, ["\u3040", character]))


def _candidates(
    index: Index, counts: dict[str, int], forms: dict[str, dict[str, int]], among: Among, pool: int
) -> list[Match]:
    """Find records to score. For speed, common terms are used only if rarer terms find too little."""
    found: dict[str, Match] = {}
    left = dict(counts)
    while left and len(found) < pool:
        for match in best_matches(index, left, *among[:2], pool, _BUDGET, among.condition, forms):
            found.setdefault(match.row.path, match)
        spent = left.pop(next(iter(left)))
        left = {term: count for term, count in left.items() if (spent := spent + count) > _BUDGET}
    return list(found.values())


def _tally(match: Match, wanted: dict[str, float], characters: list[str]) -> tuple[dict[str, float], float]:
    """Return how often a record holds each wanted term, and its length, both weighted by column."""
    found: dict[str, float] = {}
    length = 0.0
    for column, weight in zip(match.columns, _COLUMN_WEIGHTS, strict=True):
        own = column.split()
        length += weight * len(own)
        for term in wanted:
            if term in column and (times := column.count(term) if term in characters else own.count(term)):
                found[term] = found.get(term, 0) + weight * times
    return found, length


def _by_spelling(index: Index, query: str, among: Among, pool: int) -> Scores:
    """Search literally for a query that has no indexed term, such as stop words or `=>`."""
    pieces = list(dict.fromkeys(query.split()))
    if not 0 < len(pieces) <= MOST_TERMS or len(query) > 1000:
        return {}
    sql, values = among.sql()
    holds = " AND ".join(["(cue || ' ' || text || ' ' || id) LIKE ? ESCAPE '!'"] * len(pieces))
    patterns = ["%" + re.sub("[%_!]", r"!\g<0>", piece) + "%" for piece in pieces]
    whole = [re.compile(whole_word(piece.casefold())) for piece in pieces]
    hidden = index.hidden(among.scopes)
    scores: Scores = {}
    select = f"SELECT {COLUMNS} FROM records NOT INDEXED WHERE {holds} AND {sql} ORDER BY rowid DESC"
    for row in map(Row._make, index.db.execute(select, [*patterns, *values])):
        written = f"{_written(row)} {row.id.casefold()}"
        if row.path not in hidden and all(word.search(written) for word in whole):
            scores[row] = len(query) / (len(query) + len(written))
            if len(scores) >= pool:
                break
    return scores


def whole_word(piece: str) -> str:
    before = "(?<![a-z0-9])" if re.match("[a-z0-9]", piece[0]) else ""
    after = "(?![a-z0-9])" if re.match("[a-z0-9]", piece[-1]) else ""
    return before + re.escape(piece) + after


def _written(row: Row) -> str:
    return f"{row.cue} {row.text}".casefold()

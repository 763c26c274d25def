"""Full-text search. Standard library only, for the hook."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ecc_git.store.index.reader import COLUMNS, Index, Row, slots
from ecc_git.text.tokens import terms

MOST_TERMS = 24
_SEARCH_BUDGET = 20_000


class Match(NamedTuple):
    row: Row
    score: float
    columns: tuple[str, str, str]  # the terms of its cue, its text and the rest


class Condition(NamedTuple):
    """An SQL condition on the columns of `records`, with its values."""

    sql: str
    values: tuple[object, ...] = ()


EVERYTHING = Condition("1")


def frequencies(index: Index, wanted: Iterable[str]) -> dict[str, int]:
    """Count the records that hold each term, omitting absent terms. The empty term counts all records."""
    query = "SELECT term, records FROM frequencies WHERE term = ?"
    return dict(found for term in wanted if (found := index.db.execute(query, [term]).fetchone()))


def search(index: Index, query: str, scopes: Sequence[str], kinds: Sequence[str], limit: int) -> list[Match]:
    return best_matches(index, frequencies(index, set(terms(query))), scopes, kinds, limit, _SEARCH_BUDGET)


def best_matches(
    index: Index,
    counts: dict[str, int],
    scopes: Sequence[str],
    kinds: Sequence[str],
    limit: int,
    budget: int,
    condition: Condition = EVERYTHING,
    forms: Mapping[str, Iterable[str]] | None = None,
) -> list[Match]:
    """Rank by BM25. Ranking costs time for each record that matches, which `budget` bounds.

    `forms` gives, for a term, the indexed terms that stand for it.
    """
    rarest = sorted(counts, key=lambda term: (counts[term], term))[:MOST_TERMS]
    if not rarest:
        return []
    affordable, spent = [], 0
    for term in rarest:
        spent += counts[term]
        if spent <= budget:
            affordable.append(term)
    hidden = index.hidden(scopes)
    # Where every term is very common, rank a sample of the records that hold several, or else the rarest.
    attempts = [(" OR ", affordable)] if affordable else [(" AND ", rarest[:3]), ("", rarest[:1])]
    of_kinds = f"AND kind IN ({slots(kinds)})" if kinds else ""
    query = f"""SELECT {COLUMNS}, best.score, words.cue, words.text, words.more FROM (
        SELECT * FROM (
            SELECT words.rowid AS number, -bm25(words, 2.0, 1.5, 0.5) AS score
            FROM words CROSS JOIN records ON records.rowid = words.rowid
            WHERE words MATCH ? AND scope IN ({slots(scopes)}) {of_kinds} AND {condition.sql} LIMIT ?
        ) ORDER BY score DESC LIMIT ?
    ) AS best CROSS JOIN records ON records.rowid = number CROSS JOIN words ON words.rowid = number
    ORDER BY best.score DESC, path"""
    values = [*scopes, *kinds, *condition.values, budget, limit + len(hidden)]
    for operator, chosen in attempts:
        expression = operator.join(_any_of((forms or {}).get(term, [term])) for term in chosen)
        if rows := index.db.execute(query, [expression, *values]).fetchall():
            found = (Match(Row._make(row[:-4]), row[-4], row[-3:]) for row in rows)
            return [match for match in found if match.row.path not in hidden][:limit]
    return []


def _any_of(wanted: Iterable[str]) -> str:
    return "(" + " OR ".join(f'"{term}"' for term in wanted) + ")"

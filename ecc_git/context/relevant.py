"""The records that a prompt calls for, or none. Standard library only, for the hook.

BM25 finds candidates, but its scores mean nothing across stores: with three records, no word is rare.
So each candidate is judged again by how much the shared words tell, on one scale for every size.
"""

from __future__ import annotations

from math import log

from ecc_git.index.reader import Index, Row
from ecc_git.index.search import Match, best_matches, frequencies
from ecc_git.text.everyday import is_everyday
from ecc_git.text.tokens import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_PROMPT_LIMIT = 4000
_MOST_TERMS = 120
_CANDIDATES = 30
_BUDGET = 1500
_UNSEEN_RECORDS = 100  # added to the count, so that a small store is judged like a larger one
_COLUMN_WEIGHTS = (1.0, 0.8, 0.45)
_EVERYDAY_WEIGHT = 0.4
_FLOOR = 0.75
_NEAR_BEST = 0.5


def relevant(index: Index, scopes: Sequence[str], prompt: str, kinds: Sequence[str], limit: int) -> list[Row]:
    wanted = list(dict.fromkeys(terms(prompt[:_PROMPT_LIMIT])))[:_MOST_TERMS]
    counts = frequencies(index, ["", *wanted])
    total = counts.pop("", 0)
    weights = {term: _weight(term, count, total) for term, count in counts.items()}
    matches = best_matches(index, counts, scopes, kinds, _CANDIDATES, _BUDGET)
    scored = [(_score(match, weights), match.row) for match in matches]
    # The longer a prompt, the more words it shares with anything by chance.
    floor = _FLOOR * max(1.0, len(wanted) / 6) ** 0.4
    floor = max([floor, *(_NEAR_BEST * score for score, _ in scored)])
    ranked = sorted(scored, key=lambda pair: (-pair[0], -pair[1].weight))
    return [row for score, row in ranked if score >= floor][:limit]


def _weight(term: str, count: int, total: int) -> float:
    """From 1 for a word that one record has, down to 0 for one that all have."""
    records = total + _UNSEEN_RECORDS
    rarity = min(1.0, log(records / count) / log(min(records, 400)))
    return rarity * (_EVERYDAY_WEIGHT if is_everyday(term) else 1.0)


def _score(match: Match, weights: dict[str, float]) -> float:
    columns = [
        (set(text.split()), weight) for text, weight in zip(match.columns, _COLUMN_WEIGHTS, strict=True)
    ]
    shares = {term: next((share for column, share in columns if term in column), 0.0) for term in weights}
    if all(is_everyday(term) for term, share in shares.items() if share):
        return 0.0
    return sum(weights[term] * share for term, share in shares.items())

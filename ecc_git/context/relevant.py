"""The instincts and facts that a prompt calls for, or none. Standard library only, for the hook.

BM25 finds candidates, but its scores mean nothing across stores: with three records, no word is rare.
So each candidate is judged again by how much the shared words tell, on one scale for every size.
"""

from collections.abc import Sequence
from functools import cache
from math import log

from ecc_git.context.languages import foreign_signs, signs_of
from ecc_git.store.index.reader import Index, Row
from ecc_git.store.index.search import Match, best_matches, frequencies
from ecc_git.text.error_lines import appears
from ecc_git.text.everyday import is_everyday
from ecc_git.text.tokens import stem, terms

_PROMPT_LIMIT = 4000
_MOST_TERMS = 120
_CANDIDATES = 30
_BUDGET = 1000
_UNSEEN_RECORDS = 100  # added to the count, so that a small store is judged like a larger one
_COLUMN_WEIGHTS = (1.0, 0.8, 0.45)
_EVERYDAY_WEIGHT = 0.4
_FLOOR = 0.55
_LONE_WORD = 0.7  # one shared word is more often chance than two
_BM25_SHARE = 0.5
_NEAR_BEST = 0.5
_CLOSE = 2  # times the floor, from which a match is close
_OTHER_LANGUAGE = 0.2  # the share left to a record that names only other languages than the prompt's
_FOREIGN_STORE = 0.35  # the share left to a record that names none, in a store about another language
_BOILERPLATE_IN_TRIGGER = 0.7
# Nearly every error message and stack trace has some of these, whatever it is about.
_BOILERPLATE = """
    argument attribute break error exception expected fail failure fatal invalid main method missing module
    object raise range recent runtime script src string tmp undefined unexpected usr value warning
"""


def relevant(index: Index, scopes: Sequence[str], prompt: str, limit: int) -> dict[Row, bool]:
    """Return the matches, best first, each with whether it fits the prompt closely."""
    wanted = list(dict.fromkeys(terms(prompt[:_PROMPT_LIMIT])))[:_MOST_TERMS]
    counts = frequencies(index, ["", *wanted])
    total = counts.pop("", 0)
    weights = {term: _weight(term, count, total) for term, count in counts.items()}
    matches = best_matches(index, counts, scopes, ["instinct", "fact"], _CANDIDATES, _BUDGET)
    matches = [match for match in matches if _may_come_with(prompt, match.row)]
    foreign = foreign_signs(index, wanted) if matches else set()
    named = signs_of(wanted) if matches else set()
    scored = [(_score(match, weights, foreign, named), match) for match in matches]
    # The longer a prompt, the more words it shares with anything by chance.
    floor = _FLOOR * max(1.0, len(wanted) / 6) ** 0.4
    best = max((score for score, _ in scored), default=0.0)
    if best < floor:
        return {}
    near = [(score, match) for score, match in scored if score >= max(_NEAR_BEST * best, 0.7 * floor)]
    top = matches[0].score or 1.0
    near.sort(key=lambda pair: (-pair[0] / best - _BM25_SHARE * pair[1].score / top, -pair[1].row.weight))
    return {match.row: score >= _CLOSE * floor for score, match in near[:limit]}


def _may_come_with(prompt: str, row: Row) -> bool:
    """A lesson for some files comes with those files, and one for an error only where that error is."""
    if error := row.data.get("error"):
        return appears(error, prompt[:_PROMPT_LIMIT])
    return "paths" not in row.data


def _weight(term: str, count: int, total: int) -> float:
    """Weigh a word from 1, if one record has it, down to 0, if all records have it."""
    records = total + _UNSEEN_RECORDS
    rarity = min(1.0, log(records / count) / log(min(records, 400)))
    return rarity * (_EVERYDAY_WEIGHT if is_everyday(term) else 1.0)


def _score(match: Match, weights: dict[str, float], foreign: set[str], named: set[str]) -> float:
    columns = list(zip((set(text.split()) for text in match.columns), _COLUMN_WEIGHTS, strict=True))
    shares = {term: next((share for column, share in columns if term in column), 0.0) for term in weights}
    # A record that only mentions a foreign language, outside its trigger, is not about that language.
    mentioned = foreign - columns[0][0]
    shared = {
        term: weights[term] * share for term, share in shares.items() if share and term not in mentioned
    }
    if all(map(_says_little, shared)):
        return 0.0
    for term in _boilerplate() & shared.keys():  # a trigger may well be about an error
        shared[term] *= _BOILERPLATE_IN_TRIGGER if term in columns[0][0] else _EVERYDAY_WEIGHT
    stated = columns[0][0] | columns[1][0]
    fit = 1.0
    if named and named.isdisjoint(stated):
        fit = _OTHER_LANGUAGE if signs_of(stated) else _FOREIGN_STORE if foreign else 1.0
    return sum(shared.values()) * (_LONE_WORD if len(shared) == 1 else 1.0) * fit


def _says_little(term: str) -> bool:
    return is_everyday(term) or term in _boilerplate()


@cache
def _boilerplate() -> frozenset[str]:
    return frozenset(map(stem, _BOILERPLATE.split()))

"""Count the sessions in which each request is made, and choose the sentence that states it best."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ecc_git.detect.cues import stands_alone
from ecc_git.detect.cues.markers import is_one_off
from ecc_git.detect.recurring import wording
from ecc_git.detect.recurring.clauses import Clause, plain, terms_of
from ecc_git.detect.recurring.history import History, Mention

# A request about the way of working counts sooner, because it cannot be the subject of the work.
_SESSIONS_FOR_PRACTICE = 2
_SESSIONS_FOR_OTHERS = 3
# Shorter than this, an unknown request that is always a whole message is a step such as "run it again".
_TERMS_BEYOND_CHATTER = 4
# This share of the best sentence must be words that recur, unless the request itself is beyond doubt.
_LEAST_FIT = 0.4
_FIT_STEP = 0.2
# This keeps the first count linear. The requests that pass it are counted again in full.
_MOST_CANDIDATES = 20
_PARTICULAR = re.compile(r"\d|@|https?://")


@dataclass(frozen=True)
class Recurring:
    # The person's own whole sentence that best states the request.
    sentence: str
    # For each message that makes the request, its index and the verbatim sentence.
    mentions: list[tuple[int, str]]


def find_recurring(messages: Sequence[tuple[str, str]]) -> list[Recurring]:
    """Find the requests that recur in `messages`, which are (session, typed text), oldest first.

    The request that is made in the most sessions comes first.
    """
    history = History(messages)
    counts = {clause: _sessions(history.repeats_of(clause, _MOST_CANDIDATES)) for clause in history.said}
    repeated = [clause for clause, sessions in counts.items() if sessions > 1]
    found: dict[Clause, list[Mention]] = {}
    best: dict[Clause, str] = {}
    taken: set[str] = set()
    for request in sorted(repeated, key=lambda clause: (-counts[clause], -len(clause.terms))):
        if all(mention.sentence in taken for mention in history.said[request]):
            continue
        mentions = [mention for mention in history.repeats_of(request) if mention.sentence not in taken]
        if not _recurs(request, mentions) or any(_is_same_request(request, earlier) for earlier in found):
            continue
        sentence, fit = _best_sentence(mentions)
        sure = mentions if request.practice and fit >= _FIT_STEP else history.said[request]
        if fit >= _LEAST_FIT or _sessions(sure) >= _SESSIONS_FOR_OTHERS:
            found[request], best[request] = mentions, sentence
            taken.update(mention.sentence for mention in mentions)
    ranked = sorted(found, key=lambda request: -_sessions(found[request]))
    return [_recurring(best[request], found[request]) for request in ranked]


def _sessions(mentions: Iterable[Mention]) -> int:
    return len({mention.session for mention in mentions})


def _recurs(request: Clause, mentions: list[Mention]) -> bool:
    if request.practice:
        return _sessions(mentions) >= _SESSIONS_FOR_PRACTICE
    is_chatter = len(request.terms) < _TERMS_BEYOND_CHATTER and all(mention.is_alone for mention in mentions)
    return _sessions(mentions) >= _SESSIONS_FOR_OTHERS and not is_chatter


def _is_same_request(one: Clause, other: Clause) -> bool:
    shared = one.terms & other.terms
    overlaps = len(shared) > 1 and 2 * len(shared) > min(len(one.terms), len(other.terms))
    return overlaps and bool(shared & one.telling) and not one.opposes(other)


def _best_sentence(mentions: list[Mention]) -> tuple[str, float]:
    """Choose the sentence with the largest share of words that recur, and return that share with it."""
    terms = {mention.sentence: terms_of(plain(mention.sentence)) for mention in mentions}
    in_sessions = {(mention.session, term) for mention in mentions for term in terms[mention.sentence]}
    support = Counter(term for _, term in in_sessions)
    sessions = _sessions(mentions)

    def fit(sentence: str) -> float:
        recurring = sum(support[term] >= max(2, sessions / 2) for term in terms[sentence])
        flaws = bool(_PARTICULAR.search(sentence)) + (not stands_alone(sentence)) + is_one_off(sentence)
        is_general = bool(wording.ALWAYS.search(plain(sentence)))
        return recurring / (len(terms[sentence]) + 1) + _FIT_STEP * (is_general - flaws)

    said = Counter(mention.sentence for mention in mentions)
    best = max(terms, key=lambda sentence: (fit(sentence), said[sentence], -len(sentence)))
    return best, fit(best)


def _recurring(sentence: str, mentions: list[Mention]) -> Recurring:
    # A message that says it twice is listed once, and with the chosen sentence if it holds that one.
    by_message = {m.message: m.sentence for m in sorted(mentions, key=lambda m: m.sentence == sentence)}
    return Recurring(sentence, sorted(by_message.items()))

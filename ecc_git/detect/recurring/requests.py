"""Counting the sessions in which each request is made, and choosing the sentence that states it best."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ecc_git.detect.cues import stands_alone
from ecc_git.detect.cues.markers import is_one_off, was_resent
from ecc_git.detect.cues.patterns import is_long
from ecc_git.detect.recurring import vocabulary
from ecc_git.detect.recurring.clauses import Clause, plain, request_clauses, terms_of, typed_sentences

# A clause repeats a request if it holds this share of the request's terms, weighted by their rarity.
_SHARE_FOR_PRACTICE = 2 / 3
_SHARE_FOR_OTHERS = 0.8
# Words that are a small part of a longer clause are mostly the name of what is being worked on.
_SHARE_OF_THE_REPEAT = 0.6
# Rarity is judged as if this many unrelated clauses stood beside those of a small history.
_UNSEEN_CLAUSES = 100
_MOST_TERMS = 16
_MOST_CHECKED_FOR_OPPOSITES = 10

# A flaw costs this much of the fit, and a word such as "always" adds as much.
_STEP = 0.2
_PARTICULAR = re.compile(r"\d|[@$]\w|\w/\w")

# Two sessions are enough only for a request about the way of working that has a plain sentence of its own.
_FEWEST_SESSIONS = 2
_SEVERAL_SESSIONS = 3
_PLAIN_FIT = 0.4
_LEAST_FIT = 0.2
# Shorter than this, a request that is always a whole message is a step such as "run it again".
_WORDS_BEYOND_CHATTER = 4
# These keep the work linear: every request gets a quick count, and the promising ones a thorough one.
_QUICK_COUNT = 20
_THOROUGH_COUNT = 200


class Mention(NamedTuple):
    message: int
    session: str
    sentence: str
    # Whether the clause is all that its message says.
    is_alone: bool


class History:
    """An index of the requests in a project's prompts, which finds where each request is repeated."""

    def __init__(self, messages: Sequence[tuple[str, str]]) -> None:
        self.said: dict[Clause, list[Mention]] = defaultdict(list)
        self._messages_with: dict[str, set[int]] = defaultdict(set)
        seen: set[str] = set()
        for index, (session, text) in enumerate(messages):
            if not was_resent(text, seen):
                seen.add(text)
                self._add(index, session, text)
        self._holders: dict[str, list[Clause]] = defaultdict(list)
        for clause in self.said:
            for term in clause.terms:
                self._holders[term].append(clause)
        self._weights = {clause: self._weigh(clause) for clause in self.said}

    def repeats_of(self, request: Clause, most: int) -> list[Mention]:
        """Return the mentions of a request, after trying at most `most` wordings for each of its terms."""
        if len(request.terms) > _MOST_TERMS or not self._repeats(request, request):
            return []
        tried = dict.fromkeys(
            other for term in self._key_terms(request) for other in self._holders[term][:most]
        )
        accepted = [request]
        for other in tried:
            # Two repeats of "run the linter" can oppose each other: "before the tests" and "after the tests".
            earlier = accepted[:_MOST_CHECKED_FOR_OPPOSITES]
            if other != request and self._repeats(request, other) and not any(map(other.opposes, earlier)):
                accepted.append(other)
        return [mention for clause in accepted for mention in self.said[clause]]

    def is_subject_matter(self, request: Clause, mentions: list[Mention]) -> bool:
        """Tell whether each word of the request occurs mostly in prompts that do not make the request."""
        own = {mention.message for mention in mentions}
        spread = [self._messages_with[term] for term in request.distinctive if term in self._messages_with]
        return bool(spread) and all(2 * len(messages & own) < len(messages) for messages in spread)

    def _add(self, index: int, session: str, text: str) -> None:
        sentences = typed_sentences(text)
        for term in {term for sentence in sentences for term in terms_of(plain(sentence))}:
            self._messages_with[term].add(index)
        found = [(sentence, clause) for sentence in sentences for clause in request_clauses(sentence)]
        for place, (sentence, clause) in enumerate(found):
            # "Add a changeset" is a task where it comes first, and a habit where it follows one.
            if place > 0 or clause.practice or not clause.sets_task:
                is_alone = len(found) == 1 and sentence == text.strip()
                self.said[clause].append(Mention(index, session, sentence, is_alone))

    def _weigh(self, clause: Clause) -> dict[str, float]:
        """Give each term its share of the clause: by its rarity, and twice that for a word of practice."""
        size = len(self.said) + _UNSEEN_CLAUSES
        weights = {term: math.log(size / len(self._holders[term])) for term in clause.terms}
        weights |= {term: 2 * weights[term] for term in clause.practice if term.isalpha()}
        total = math.fsum(weights.values())
        return {term: weight / total for term, weight in weights.items()}

    def _key_terms(self, request: Clause) -> Iterator[str]:
        """Yield the heaviest terms, until the others weigh too little to make a repeat without them."""
        left = 1.0
        for term, weight in sorted(self._weights[request].items(), key=lambda pair: (-pair[1], pair[0])):
            if left >= _SHARE_FOR_PRACTICE:
                yield term
            left -= weight

    def _repeats(self, request: Clause, other: Clause) -> bool:
        shared = request.terms & other.terms
        if len(shared) < 2 or shared.isdisjoint(request.distinctive):
            return False
        share = self._share(shared, request)
        if request.practice:
            return share >= _SHARE_FOR_PRACTICE and not shared.isdisjoint(request.practice)
        return share >= _SHARE_FOR_OTHERS and self._share(shared, other) >= _SHARE_OF_THE_REPEAT

    def _share(self, shared: frozenset[str], clause: Clause) -> float:
        return math.fsum(map(self._weights[clause].__getitem__, shared))


class Statement(NamedTuple):
    sentence: str
    # About the share of the sentence's words that recur with the request. The rest belongs to one task.
    fit: float
    # The number of ways in which the sentence is tied to the moment at which it was said.
    flaws: int


def _best_statement(mentions: Sequence[Mention]) -> Statement | None:
    """Choose the sentence that states the request best, or None if all are too long to be proposed."""
    said = Counter(mention.sentence for mention in mentions)
    terms = {sentence: terms_of(plain(sentence)) for sentence in said}
    in_sessions = {(mention.session, term) for mention in mentions for term in terms[mention.sentence]}
    support = Counter(term for _, term in in_sessions)
    least_support = max(2, len({mention.session for mention in mentions}) / 2)

    def judge(sentence: str) -> Statement:
        share = sum(support[term] >= least_support for term in terms[sentence]) / (len(terms[sentence]) + 1)
        flaws = bool(_PARTICULAR.search(sentence)) + (not stands_alone(sentence)) + is_one_off(sentence)
        is_general = bool(vocabulary.ALWAYS.search(plain(sentence)))
        return Statement(sentence, share + _STEP * (is_general - flaws), flaws)

    statements = [judge(sentence) for sentence in said if not is_long(sentence)]
    return max(statements, key=lambda one: (one.fit, said[one.sentence], -len(one.sentence)), default=None)


class Recurring(NamedTuple):
    # The person's own whole sentence that best states the request.
    sentence: str
    # For each message that makes the request, its index and the verbatim sentence.
    mentions: list[tuple[int, str]]


def find_recurring(messages: Sequence[tuple[str, str]]) -> list[Recurring]:
    """Find the requests that recur in `messages`, which are (session, typed text), oldest first.

    The request that is made in the most sessions comes first.
    """
    history = History(messages)
    found: dict[Clause, tuple[int, Recurring]] = {}
    taken: set[str] = set()
    for request in _most_repeated_first(history):
        if all(mention.sentence in taken for mention in history.said[request]):
            continue
        mentions = [m for m in history.repeats_of(request, _THOROUGH_COUNT) if m.sentence not in taken]
        if not _recurs(history, request, mentions) or any(_is_same(request, earlier) for earlier in found):
            continue
        statement = _best_statement(mentions)
        if statement and _is_worth_proposing(history, request, mentions, statement):
            # A message that says it twice is listed once, and with the chosen sentence if it holds that one.
            best = statement.sentence
            by_message = {m.message: m.sentence for m in sorted(mentions, key=lambda m: m.sentence == best)}
            found[request] = _sessions(mentions), Recurring(best, sorted(by_message.items()))
            taken.update(mention.sentence for mention in mentions)
    return [recurring for _, recurring in sorted(found.values(), key=lambda pair: -pair[0])]


def _sessions(mentions: Iterable[Mention]) -> int:
    return len({mention.session for mention in mentions})


def _most_repeated_first(history: History) -> list[Clause]:
    counts = {clause: _sessions(history.repeats_of(clause, _QUICK_COUNT)) for clause in history.said}
    repeated = [clause for clause, sessions in counts.items() if sessions >= _FEWEST_SESSIONS]
    return sorted(repeated, key=lambda clause: (-counts[clause], -len(clause.terms)))


def _recurs(history: History, request: Clause, mentions: list[Mention]) -> bool:
    if request.practice:
        return _sessions(mentions) >= _FEWEST_SESSIONS
    if _sessions(mentions) < _SEVERAL_SESSIONS or history.is_subject_matter(request, mentions):
        return False
    length = max(len(request.terms), len(mentions[0].sentence.split()))
    return length >= _WORDS_BEYOND_CHATTER or not all(mention.is_alone for mention in mentions)


def _is_same(one: Clause, other: Clause) -> bool:
    """Tell whether two requests that were counted apart still say much the same."""
    shared = one.terms & other.terms
    overlaps = len(shared) > 1 and 2 * len(shared) > min(len(one.terms), len(other.terms))
    return overlaps and not shared.isdisjoint(one.distinctive) and not one.opposes(other)


def _is_worth_proposing(history: History, request: Clause, mentions: list[Mention], best: Statement) -> bool:
    """Decide on a request. The more its best sentence is tied to one task, the more evidence it needs."""
    if _sessions(mentions) < _SEVERAL_SESSIONS:
        return best.fit >= _PLAIN_FIT and not best.flaws
    in_the_same_words = _sessions(history.said[request]) >= _SEVERAL_SESSIONS
    return in_the_same_words or best.fit >= (_LEAST_FIT if request.practice else _PLAIN_FIT)

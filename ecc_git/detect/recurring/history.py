"""An index of the requests in a project's messages, which finds where each one is repeated."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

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
# A message this long that comes again word for word was sent again, and not said again.
_RESENT_BYTES = 100


class Mention(NamedTuple):
    message: int
    session: str
    sentence: str
    # Whether the clause is all that its message says.
    is_alone: bool


class History:
    def __init__(self, messages: Sequence[tuple[str, str]]) -> None:
        self.said: dict[Clause, list[Mention]] = defaultdict(list)
        self._messages_with: dict[str, set[int]] = defaultdict(set)
        seen: set[str] = set()
        for index, (session, text) in enumerate(messages):
            if text not in seen or len(text.encode(errors="replace")) <= _RESENT_BYTES:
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
        """Whether every word of the request is said mostly in messages that do not make the request."""
        own = {mention.message for mention in mentions}
        spread = [self._messages_with[term] for term in request.telling if term in self._messages_with]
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
        if len(shared) < 2 or shared.isdisjoint(request.telling):
            return False
        share = self._share(shared, request)
        if request.practice:
            return share >= _SHARE_FOR_PRACTICE and not shared.isdisjoint(request.practice)
        return share >= _SHARE_FOR_OTHERS and self._share(shared, other) >= _SHARE_OF_THE_REPEAT

    def _share(self, shared: frozenset[str], clause: Clause) -> float:
        return math.fsum(map(self._weights[clause].__getitem__, shared))

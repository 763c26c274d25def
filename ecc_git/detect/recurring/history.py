"""An index of the requests in a project's messages, which finds where each one is repeated."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ecc_git.detect.recurring.clauses import Clause, request_clauses, typed_sentences

# A clause repeats a request if it holds this share of the request's terms, weighted by their rarity.
_SHARE_FOR_PRACTICE = 2 / 3
_SHARE_FOR_OTHERS = 0.8
# Rarity is judged as if this many unrelated clauses stood beside those of a small history.
_UNSEEN_CLAUSES = 100
_MOST_TERMS = 16
# A message this long that comes again word for word was sent again, and not said again.
_RESENT_BYTES = 200


class Mention(NamedTuple):
    message: int
    session: str
    sentence: str
    # Whether the clause is all that its message asks.
    is_alone: bool


class History:
    def __init__(self, messages: Sequence[tuple[str, str]]) -> None:
        self.said: dict[Clause, list[Mention]] = defaultdict(list)
        seen: set[str] = set()
        for index, (session, text) in enumerate(messages):
            if text not in seen or len(text.encode(errors="replace")) <= _RESENT_BYTES:
                seen.add(text)
                found = [(s, clause) for s in typed_sentences(text) for clause in request_clauses(s)]
                for sentence, clause in found:
                    is_alone = len(found) == 1 and sentence == text.strip()
                    self.said[clause].append(Mention(index, session, sentence, is_alone))
        self._holders: dict[str, list[Clause]] = defaultdict(list)
        for clause in self.said:
            for term in clause.terms:
                self._holders[term].append(clause)
        size = len(self.said) + _UNSEEN_CLAUSES
        self._rarity = {term: math.log(size / len(holders)) for term, holders in self._holders.items()}

    def repeats_of(self, request: Clause, most: int | None = None) -> list[Mention]:
        """Return the mentions of a request. `most` limits the clauses that are tried for each of its terms."""
        if len(request.terms) > _MOST_TERMS or not self._repeats(request, request):
            return []
        # A repeat holds more than half of the weight, and so one of the rarer half of the terms.
        rarest = sorted(request.terms, key=lambda term: (-self._rarity[term], term))
        tried = (other for term in rarest[: len(rarest) // 2 + 1] for other in self._holders[term][:most])
        accepted = [request]
        for other in dict.fromkeys(tried):
            if other is not request and self._repeats(request, other):
                # "Run the linter" is repeated by "run it before the tests" and by "run it after the tests".
                if not any(other.opposes(earlier) for earlier in accepted[:_MOST_TERMS]):
                    accepted.append(other)
        return [mention for clause in accepted for mention in self.said[clause]]

    def _repeats(self, request: Clause, other: Clause) -> bool:
        shared = request.terms & other.terms
        if len(shared) < 2 or shared.isdisjoint(request.telling):
            return False
        if request.practice:
            return (
                not shared.isdisjoint(request.practice)
                and self._share(shared, request) >= _SHARE_FOR_PRACTICE
            )
        if request.sets_task or other.sets_task or self._share(shared, request) < _SHARE_FOR_OTHERS:
            return False
        # Two words inside a longer clause are mostly the name of what is being worked on.
        return len(shared) > 2 or self._share(shared, other) >= _SHARE_FOR_OTHERS

    def _share(self, shared: frozenset[str], clause: Clause) -> float:
        """Weigh each term by its rarity, and a word for the way of working twice."""
        weights = {
            t: self._rarity[t] * (2 if t in clause.practice and t.isalpha() else 1) for t in clause.terms
        }
        return math.fsum(weights[term] for term in shared) / math.fsum(weights.values())

"""Comparing instincts without a large model: which are related, which are near, and which may repeat."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Mapping

from ecc_git.store.index import meaning
from ecc_git.store.index.reader import Row
from ecc_git.store.workspace import Workspace
from ecc_git.text import advice, similarity
from ecc_git.text.choices import PLACES
from ecc_git.text.similarity import Pair, Vector
from ecc_git.text.tokens import terms

RELATED = 0.2
_SAME_SITUATION = 0.6
DUPLICATE = 0.4
_DUPLICATE_ACROSS_DOMAINS = 0.55
_ALIKE_ACTION = 0.25  # a shared trigger alone does not make a duplicate
_SAME_ACTION = 0.7
_FEW_TERMS = 6  # in so short an action one other word is other advice: "run ruff", "run mypy"
_MOST_STEPS = 12
_NEIGHBOURS, _WORTH_A_LOOK = 5, 0.1
_RELATED_MEANING, _SAME_MEANING = 0.7, 0.85
_ANY_WORK = re.compile(r"(?i)\b(?:adding|creating|implementing|writing)\b")


class Likeness:
    """Compares instincts by their words and, if an embedding model is set up, by their meaning."""

    def __init__(self, workspace: Workspace, rows: Mapping[str, Row]) -> None:
        self.rows = rows
        self.vectors = similarity.vectors({key: f"{key} {row.cue} {row.text}" for key, row in rows.items()})
        self.pairs = similarity.similar_pairs(self.vectors, RELATED)
        texts = {key: meaning.text_of(row.cue, row.text) for key, row in rows.items()}
        self.by_meaning = meaning.pairs(workspace.index, workspace.store.settings, texts, _RELATED_MEANING)

    def related(self, among: Collection[str]) -> list[list[str]]:
        """Group the ids of instincts that are alike as a whole, or that apply in the same situation."""
        triggers = similarity.vectors({key: _ANY_WORK.sub("", row.cue) for key, row in self.rows.items()})
        situations = similarity.similar_pairs(triggers, _SAME_SITUATION)
        # A trigger is half of an instinct, and a model's cosines run about twice as high as those of words.
        halved = [Pair(a, b, score / 2) for a, b, score in situations + self.by_meaning]
        pairs = [pair for pair in self.pairs + halved if pair.first in among and pair.second in among]
        return similarity.groups(pairs, most=_MOST_STEPS, may_join=self._agree)

    def duplicates(self) -> list[list[str]]:
        """Group the ids of instincts that seem, by their words, to give the same advice."""
        actions = similarity.vectors({key: row.text for key, row in self.rows.items()})
        pairs = [pair for pair in self.pairs if self._repeats(pair, actions)]
        pairs += [
            Pair(a, b, score / 2)
            for a, b, score in self.by_meaning
            if score >= _SAME_MEANING and max(len(actions[a]), len(actions[b])) > _FEW_TERMS
        ]
        return similarity.groups(pairs, may_join=self._interchangeable)

    def nearest(self) -> dict[str, list[str]]:
        """Return each instinct's nearest neighbours. The instinct with the closest neighbour comes first."""
        halved = [Pair(a, b, score / 2) for a, b, score in self.by_meaning]
        pairs = similarity.similar_pairs(self.vectors, _WORTH_A_LOOK) + halved
        near: dict[str, list[str]] = defaultdict(list)
        for first, second, _ in sorted(pairs, key=lambda pair: (-pair.score, pair)):
            for key, other in ((first, second), (second, first)):
                if len(near[key]) < _NEIGHBOURS and other not in near[key]:
                    near[key].append(other)
        return dict(near)

    def central(self, group: Collection[str]) -> str:
        """Return the id of the member that is most like the others."""

        def closeness(key: str) -> float:
            others = (self.vectors[other] for other in group if other != key)
            return math.fsum(similarity.cosine(self.vectors[key], other) for other in others)

        return max(group, key=closeness)

    def _repeats(self, pair: Pair, actions: Mapping[str, Vector]) -> bool:
        first_action, second_action = actions[pair.first], actions[pair.second]
        one, other = self.rows[pair.first], self.rows[pair.second]
        alike = similarity.cosine(first_action, second_action)
        if alike < _ALIKE_ACTION:
            return False
        if alike >= _SAME_ACTION or advice.same_advice(one.text, other.text):
            return True
        if max(len(first_action), len(second_action)) <= _FEW_TERMS:
            return False
        apart = len({one.topic, other.topic} - {"general"}) > 1
        return pair.score >= (_DUPLICATE_ACROSS_DOMAINS if apart else DUPLICATE)

    def _advice(self, key: str) -> str:
        return advice.situated(self.rows[key].text, self.rows[key].cue)

    def _agree(self, first: str, second: str) -> bool:
        if advice.contradicts(self._advice(first), self._advice(second)):
            return False
        return not advice.contradicts(self.rows[first].text, self.rows[second].text)

    def _interchangeable(self, first: str, second: str) -> bool:
        one, other = (PLACES.intersection(terms(self.rows[key].cue)) for key in (first, second))
        if one and other and one.isdisjoint(other):
            return False
        return self._agree(first, second) and not advice.is_exception(*map(self._advice, (first, second)))

"""Measure how alike texts are with TF-IDF vectors, find the close pairs, and group them.

`groups` takes scored pairs from any source, so another measure can replace `similar_pairs`.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import product
from typing import NamedTuple

from ecc_git.text.tokens import terms

Vector = dict[str, float]  # of length 1, or empty

# Rarity is judged as if this many unrelated texts stood beside the real ones. Among three texts alone,
# a term that two of them share would look too common to count.
_UNSEEN_TEXTS = 20
_COMMON = 100  # a term in more texts than this does not pair each with every other
_NEIGHBOURS = 12


class Pair(NamedTuple):
    first: str
    second: str
    score: float


def vectors(texts: Mapping[str, str]) -> dict[str, Vector]:
    """Return the TF-IDF vector of each text, under the same key."""
    counts = {key: Counter(terms(text)) for key, text in texts.items()}
    holders = Counter(term for own in counts.values() for term in own)
    rarity = {term: math.log((len(texts) + _UNSEEN_TEXTS) / number) for term, number in holders.items()}
    return {key: _unit(own, rarity) for key, own in counts.items()}


def cosine(first: Vector, second: Vector) -> float:
    """Return the similarity from 0 to 1. The sum is exact, so the order of terms cannot break a tie."""
    return round(math.fsum([first[term] * second[term] for term in first.keys() & second.keys()]), 9)


def similar_pairs(found: Mapping[str, Vector], least: float) -> list[Pair]:
    """Return the pairs whose cosine is `least` or more. Texts that share no term are never compared.

    None is missed among up to 100 texts. Among more, one that owes most of its score to very common
    terms can be.
    """
    scored = (Pair(a, b, cosine(found[a], found[b])) for a, b in candidates(found, least))
    return sorted(pair for pair in scored if pair.score >= least)


def candidates(found: Mapping[str, Vector], least: float) -> Iterator[tuple[str, str]]:
    """Yield each pair that is worth comparing once. Their number grows linearly with the texts."""
    holders: dict[str, list[tuple[str, float]]] = defaultdict(list)
    for key in sorted(found):
        for term, weight in found[key].items():
            holders[term].append((key, weight))
    common = {term for term, own in holders.items() if len(own) > _COMMON}
    near = _neighbours(found, common, least)
    passed: Counter[str] = Counter()
    for key in sorted(found):
        scores: dict[str, float] = defaultdict(float)
        for term, weight in sorted(found[key].items()):
            if term not in common:
                passed[term] += 1
                for other, theirs in holders[term][passed[term] :]:
                    scores[other] += weight * theirs
        for other in near[key].union(other for other, score in scores.items() if score >= least / 2):
            yield key, other


def groups(
    pairs: Iterable[Pair], *, most: int | None = None, may_join: Callable[[str, str], bool] | None = None
) -> list[list[str]]:
    """Return disjoint groups in which every two members are a pair, so no text joins through a third.

    The closest pairs go first and keys break ties: the order of `pairs` does not matter.
    """
    ranked = sorted((-score, min(a, b), max(a, b)) for a, b, score in pairs)
    linked: dict[str, set[str]] = defaultdict(set)
    for _, a, b in ranked:
        linked[a].add(b)
        linked[b].add(a)
    group_of = {key: [key] for key in linked}
    for _, a, b in ranked:
        one, other = group_of[a], group_of[b]
        if one is other or (most and len(one) + len(other) > most):
            continue
        all_paired = all(linked[key].issuperset(other) for key in one)
        if all_paired and (may_join is None or all(may_join(*both) for both in product(one, other))):
            one += other
            group_of.update(dict.fromkeys(other, one))
    return sorted(sorted(group) for key, group in group_of.items() if group[0] == key and len(group) > 1)


def _unit(counts: Counter[str], rarity: Mapping[str, float]) -> Vector:
    weights = {term: (1 + math.log(count)) * rarity[term] for term, count in counts.items()}
    length = math.sqrt(math.fsum(weight * weight for weight in weights.values()))
    return {term: weight / length for term, weight in weights.items()}


def _neighbours(found: Mapping[str, Vector], common: set[str], least: float) -> dict[str, set[str]]:
    """Pair each text that is mostly common terms with the next few, sorted so that alike texts meet."""
    queues: dict[str, list[tuple[list[str], str]]] = defaultdict(list)
    for key, vector in found.items():
        own = sorted(vector.keys() & common, key=lambda term: (-vector[term], term))
        if math.fsum(vector[term] ** 2 for term in own) >= least / 2:
            for term in own[:2]:
                queues[term].append((own, key))
    near: dict[str, set[str]] = defaultdict(set)
    for queue in queues.values():
        keys = [key for _, key in sorted(queue)]
        for place, key in enumerate(keys, 1):
            for other in keys[place : place + _NEIGHBOURS]:
                near[min(key, other)].add(max(key, other))
    return near

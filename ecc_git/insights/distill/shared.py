"""What the runs of one kind of task have in common: their steps, and the words that asked for them."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from ecc_git.kinds.tasks.playbook_match import RECOMMENDS, keywords_of
from ecc_git.text.tokens import is_cjk, overlap, terms, words

SHARE = 0.6  # of the runs, which must have a step for it to be kept
_SAME_STEP = 0.6
_MOST_STEPS, _MOST_KEYWORDS = 40, 12


def shared_steps(runs: Sequence[Sequence[str]]) -> list[tuple[str, int]]:
    """Each step in its commonest wording, with the number of runs that had it.

    The order is one that a run really took: that of the run which agrees most with the others.
    """
    wordings: list[Counter[str]] = []
    known: dict[str, int] = {}
    orders = [
        list(dict.fromkeys(_step_number(step, wordings, known) for step in run[:_MOST_STEPS])) for run in runs
    ]
    counts = Counter(step for order in orders for step in order)
    kept = [[s for s in order if counts[s] >= max(2, SHARE * len(runs) - 1e-9)] for order in orders]
    before = Counter(pair for order in kept for pair in _pairs(order))
    best = max(kept, key=lambda order: (len(order), sum(before[p] for p in _pairs(order))), default=[])
    return [(wordings[step].most_common(1)[0][0], counts[step]) for step in best]


def _pairs(order: list[int]) -> list[tuple[int, int]]:
    return [(first, second) for place, first in enumerate(order) for second in order[place + 1 :]]


def _step_number(step: str, wordings: list[Counter[str]], known: dict[str, int]) -> int:
    if step not in known:
        alike = (n for n, seen in enumerate(wordings) if _is_same_step(step, next(iter(seen))))
        known[step] = next(alike, len(wordings))
        if known[step] == len(wordings):
            wordings.append(Counter())
    wordings[known[step]][step] += 1
    return known[step]


def _is_same_step(first: str, second: str) -> bool:
    """Commands that differ in a word are different commands."""
    is_command = "`" in first + second or any(step.startswith("run ") for step in (first, second))
    return not is_command and overlap(keywords_of(first), keywords_of(second)) >= _SAME_STEP


def shared_keywords(requests: Sequence[str]) -> list[str]:
    """Of the commonest terms, as many as make the most of these requests reach a recommendation.

    Each keyword more lowers the similarity of a request that lacks it, so more is not better.
    """
    asked = [keywords_of(request) for request in requests]
    counts = Counter(term for found in asked for term in sorted(found))
    common = [term for term, count in counts.most_common(_MOST_KEYWORDS) if count >= min(2, len(asked))]

    def fit(chosen: frozenset[str]) -> tuple[int, float]:
        scores = [overlap(chosen, found) for found in asked]
        return sum(score >= RECOMMENDS for score in scores), fmean(scores)

    best = max((frozenset(common[:n]) for n in range(1, len(common) + 1)), key=fit, default=frozenset())
    spelled: dict[str, str] = {}
    for request in sorted(requests, key=lambda request: -overlap(best, keywords_of(request))):
        for word in words(request):
            for term in filter(best.__contains__, terms(word)):
                is_whole = not is_cjk(word) and terms(word.lower()) == [term]
                spelled.setdefault(term, word.lower() if is_whole else term)
    return list(spelled.values())


def typical(requests: Sequence[str], keywords: Sequence[str]) -> str:
    """The request that is nearest to the keywords."""
    wanted = keywords_of(" ".join(keywords))
    return max(requests, key=lambda request: (overlap(wanted, keywords_of(request)), -len(request)))

"""What tasks were about, found from the terms that their summaries share."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Set
from itertools import chain, combinations

from ecc_git.text.tokens import is_cjk, terms, words

Subject = tuple[set[str], list[str]]  # the terms that define it, and its members

_NAME_WORDS = 5


def subjects(counts: Mapping[str, int]) -> Iterator[Subject]:
    """`counts` gives the number of runs for each set of terms, written sorted and joined by spaces.

    The commonest pair of terms gathers its summaries first, then the next pair, then single terms.
    """
    split = {about: about.split() for about in counts if about}
    seen = Counter(chain.from_iterable(own * counts[about] for about, own in split.items()))
    sizes = {about: len(own) for about, own in split.items()}
    free = {about: [term for term in own if seen[term] > 1] for about, own in split.items()}
    holders: dict[str, set[str]] = defaultdict(set)
    for about, own in free.items():
        for term in own:
            holders[term].add(about)
    for size, least_share in ((2, 1 / 3), (1, 1 / 2)):
        usable = {about: own for about, own in free.items() if size / sizes[about] >= least_share or size > 1}
        for seed in _seeds(usable, counts, size):
            near = holders[seed[0]] & holders[seed[-1]]
            if not near or (total := sum(map(counts.__getitem__, near))) < 2:
                continue
            held = Counter(chain.from_iterable(free[about] * counts[about] for about in near))
            core = {term for term, number in held.items() if 2 * number > total}
            # A turn of phrase that long summaries share is not what they are about.
            members = [a for a in near if len(core.intersection(free[a])) / sizes[a] >= least_share]
            if sum(counts[about] for about in members) >= 2:
                yield core, members
                for about in members:
                    for term in free.pop(about):
                        holders[term].remove(about)


def _seeds(free: Mapping[str, list[str]], counts: Mapping[str, int], size: int) -> list[tuple[str, ...]]:
    seen = Counter(chain.from_iterable(list(combinations(free[a], size)) * counts[a] for a in free))
    return [seed for _, seed in sorted((-number, seed) for seed, number in seen.items() if number > 1)]


def name_of(core: Set[str], summary: str) -> str:
    """The words of a summary that carry the subject, as they were written."""
    parts: list[str] = []
    for word in words(summary):
        if is_cjk(word):
            kept = (
                c if {word[max(0, n - 1) : n + 1], word[n : n + 2], c} & core else " "
                for n, c in enumerate(word)
            )
            parts += "".join(kept).split()
        elif not core.isdisjoint(terms(word)):
            parts.append(word.casefold())
    return " ".join(list(dict.fromkeys(parts or sorted(core)))[:_NAME_WORDS])

"""Showing a kind of task by one of its requests, and judging whether it is worth the person's attention.

A kind's name is made of words that its requests share. It identifies the kind, but it is no phrase to show.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from math import sqrt

from ecc_git.kinds.tasks.runs import Run, TaskKind
from ecc_git.text.tokens import overlap, terms

_ALIKE = 0.4  # the least overlap of two requests that ask for the same
_FEWEST_ALIKE = 3
# A request is not whole if it was cut, leads into a paste or a list, or has a word withheld or an address.
_NOT_WHOLE = re.compile(r"(?:\.\.\.|[:：](?: ?\d\.)?)$|\[…\]|://")
# An agent needs no playbook for a request that says no more than these.
_CHORES = frozenset(
    terms(
        "git add stage commit push pull fetch merge rebase branch main master open create make draft pr "
        "request change force fix run write test lint build check error fail failure bug issue continue "
        "retry again 提交 推送 代码 修复 运行 测试 错误 继续"
    )
)


def label_of(kind: TaskKind) -> str:
    """Return the kind's tag, or else its most typical request that is whole, or else an empty string."""
    if kind.is_tag:
        return kind.name
    closeness = _closeness(Counter(run.about for run in kind.runs))
    times = Counter(run.summary for run in kind.runs)
    whole = [run for run in kind.runs if not _NOT_WHOLE.search(run.summary)]
    ranked = ((-round(closeness[r.about], 6), -times[r.summary], len(r.summary), r.summary) for r in whole)
    return min(ranked)[-1] if whole else ""


def _closeness(counts: Counter[str]) -> dict[str, float]:
    """Return the sum of each request's cosines with all the requests, without comparing every pair."""
    split = {about: about.split() for about in counts}
    weights: dict[str, float] = defaultdict(float)
    for about, own in split.items():
        for term in own:
            weights[term] += counts[about] / sqrt(len(own))
    return {about: sum(map(weights.__getitem__, own)) / sqrt(len(own) or 1) for about, own in split.items()}


def like_the_label(kind: TaskKind, label: str) -> list[Run]:
    """Return the runs that asked for much the same as the label. The others only share a word or two."""
    if kind.is_tag:
        return kind.runs
    about = frozenset(next((run.about for run in kind.runs if run.summary == label), "").split())
    return [run for run in kind.runs if overlap(about, frozenset(run.about.split())) >= _ALIKE]


def speaks_for(kind: TaskKind, alike: Sequence[Run]) -> bool:
    """Tell whether enough requests are like the label for the kind to be shown under it."""
    return len(alike) >= _FEWEST_ALIKE or 2 * len(alike) > len(kind.runs)


def occasions(found: Sequence[Run]) -> int:
    """Count the separate sessions. A task that belongs to no session is an occasion of its own."""
    return len({run.session or run.path for run in found})


def could_use_a_playbook(kind: TaskKind, label: str, alike: Sequence[Run]) -> bool:
    """Tell whether there are steps to write down: it is no chore, and no skill or command holds them."""
    has_a_skill = label.startswith("/") or 2 * sum(bool(run.skills) for run in alike) > len(alike)
    return bool(label) and not has_a_skill and (kind.is_tag or not _CHORES.issuperset(terms(label)))

"""Tasks as the reports see them. A run holds one task's figures, and runs are grouped by tag and subject."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import chain, combinations
from operator import attrgetter
from typing import NamedTuple

from ecc_git.core.locations import GLOBAL
from ecc_git.store.index.queries import TaskIndex
from ecc_git.store.index.reader import Index
from ecc_git.store.workspace import Workspace
from ecc_git.text.quotes import plain
from ecc_git.text.tokens import is_cjk, terms, words

Subject = tuple[set[str], list[str]]  # the terms that define it, and its members

UNRECORDED = "Work that began before the recording"  # the summary of work whose request is not known
_NAME_WORDS, _QUOTED_GOALS = 5, 3


class Run(NamedTuple):
    id: str = ""
    path: str = ""
    scope: str = ""
    session: str = ""
    summary: str = ""
    started: float = 0
    seconds: float | None = None
    outcome: str = "done"  # or failed, cancelled, open, archived
    succeeded: bool = True
    calls: Mapping[str, Sequence[int]] = {}  # by tool: (ok, failed)
    steps: Sequence[str] = ()  # an explicit task's step names, else actions such as "run pytest"
    interruptions: int = 0
    playbook: str = ""
    skills: Sequence[str] = ()
    rating: str = ""  # good, bad, neutral or none
    tags: Sequence[str] = ()  # in lower case
    note: str = ""
    about: str = ""  # the summary's `subject_terms`, joined by spaces


class TaskKind(NamedTuple):
    name: str
    runs: list[Run]  # the oldest first
    is_tag: bool = False


def own_scopes(workspace: Workspace) -> list[str]:
    """Return the scopes of the workspace's tasks. Unlike lessons, global tasks apply in no project."""
    return workspace.scopes_for(GLOBAL if workspace.project.id == GLOBAL else "project")


def runs(index: Index, scopes: Sequence[str], since: float = -1, until: float = float("inf")) -> list[Run]:
    """Return the runs that started after `since` and up to `until`, oldest first."""
    return _in_order(map(Run._make, TaskIndex(index, scopes).run_fields(since, until)))


def total_calls(counts: Iterable[Mapping[str, Sequence[int]]]) -> dict[str, tuple[int, int]]:
    """Add up the (ok, failed) call counts of each tool."""
    totals: dict[str, tuple[int, int]] = {}
    for calls in counts:
        for tool, (ok, failed) in calls.items():
            before = totals.get(tool, (0, 0))
            totals[tool] = before[0] + ok, before[1] + failed
    return totals


def feedback_rate(found: Sequence[Run]) -> float | None:
    return sum(bool(run.rating) for run in found) / len(found) if found else None


def kinds_of(found: Iterable[Run]) -> list[TaskKind]:
    """Group runs by each tag and by each subject that two runs share, the largest group first.

    A run is in the group of each of its tags and of at most one subject. A subject is left out when a tag
    covers all its runs, and joins a tag of the same name.
    """
    tagged: dict[str, list[Run]] = defaultdict(list)
    alike: dict[str, list[Run]] = defaultdict(list)
    for run in found:
        alike["" if run.summary == UNRECORDED else run.about].append(run)
        for tag in run.tags:
            tagged[tag].append(run)
    named = {tag: {run.path: run for run in own} for tag, own in tagged.items()}
    for core, members in _shared_subjects({about: len(own) for about, own in alike.items()}):
        own = [run for about in members for run in alike[about]]
        if not any(all(run.path in named[tag] for run in own) for tag in own[0].tags):
            typical = min(members, key=lambda about: (-len(alike[about]), len(about), about))
            name = name_of(core, min(run.summary for run in alike[typical]))
            named.setdefault(name, {}).update((run.path, run) for run in own)
    kinds = [TaskKind(name, _in_order(own.values()), name in tagged) for name, own in named.items()]
    return sorted(kinds, key=lambda kind: (-len(kind.runs), kind.name))


def _in_order(found: Iterable[Run]) -> list[Run]:
    return sorted(found, key=attrgetter("started", "path"))


def _shared_subjects(counts: Mapping[str, int]) -> Iterator[Subject]:
    """Cluster task summaries by the terms that they share.

    `counts` gives the number of runs for each set of terms, written sorted and joined by spaces. The
    commonest pair of terms gathers its summaries first, then the next pair, then single terms.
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
    """Name a subject with the words of `summary` that carry its `core` terms, as they were written."""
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


def quoted_name(core: Set[str], summary: str) -> str:
    """Return the words of `summary` that carry the `core` terms if they are one phrase, or else all of it."""
    name = name_of(core, summary)
    return name if name and plain(name) in plain(summary) else summary


def use_for(goals: Iterable[str]) -> str:
    """Say when to use a procedure, by quoting the first few goals of its tasks."""
    quotes = [f"“{goal}”" for goal in dict.fromkeys(goals)][:_QUOTED_GOALS]
    return f"Use when the task is like {' or '.join(quotes)}."

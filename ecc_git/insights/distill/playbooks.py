"""Proposing a playbook for a kind of task that often went well, from what its runs share."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations
from statistics import fmean
from typing import TypedDict

from ecc_git.core import clock
from ecc_git.core.locations import scope_folder
from ecc_git.insights.distill.candidate import Candidate, mark
from ecc_git.kinds.tasks.insights import Insights
from ecc_git.kinds.tasks.playbook import render_playbook
from ecc_git.kinds.tasks.playbook_match import HINTS, RECOMMENDS, keywords_of
from ecc_git.kinds.tasks.runs import TaskKind, name_of
from ecc_git.proposals import offers
from ecc_git.proposals.proposal import Proposal
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest
from ecc_git.text.names import slug
from ecc_git.text.tokens import is_cjk, overlap, terms, words

LATEST, LEAST_STEPS = 50, 2
_LEAST_RUNS = 3  # a kind without a good rating is reported only from this many runs on
_LEAST_SHARE = 0.6  # a step is kept if this share of the runs has it
_SAME_STEP = 0.6
_MOST_STEPS, _MOST_KEYWORDS = 40, 12


class NotReady(TypedDict):
    """A kind of task that cannot have a playbook yet."""

    name: str
    tasks: int
    good: int
    needed: int
    reason: str


class Playbooks:
    def __init__(self, insights: Insights, needed: int) -> None:
        self.workspace, self.covered, self.needed = insights.workspace, insights.covered, needed
        self.terms = [frozenset(row.data["terms"]) for row in insights.playbooks]
        self.not_ready: list[NotReady] = []

    def candidates(self, kinds: Sequence[TaskKind]) -> Iterator[Candidate]:
        for kind in (kind for kind in kinds if kind.name not in self.covered):
            if (good := _good(kind)) >= self.needed:
                yield Candidate("playbook", [self._mark(kind.name)], partial(self._build, kind))
            elif good or len(kind.runs) >= _LEAST_RUNS:
                self._note_not_ready(kind, "too few good ratings")

    def _build(self, kind: TaskKind) -> Proposal | None:
        went_well = [run for run in kind.runs if run.succeeded][-LATEST:]
        with_steps, requests = [run.steps for run in went_well if run.steps], [r.summary for r in went_well]
        if len(steps := shared_steps(with_steps)) < LEAST_STEPS:
            self._note_not_ready(kind, f"its successful runs share fewer than {LEAST_STEPS} steps")
            return None
        keywords = _shared_keywords(requests)
        terms = keywords_of(" ".join(keywords))
        if any(overlap(terms, other) >= RECOMMENDS for other in self.terms):
            return None
        if 2 * sum(overlap(terms, keywords_of(text)) >= HINTS for text in requests) <= len(requests):
            self._note_not_ready(kind, "its requests share too few words to be matched")
            return None
        title = name_of(terms, _typical(requests, keywords))
        proposal = _proposal(self.workspace, kind, title, keywords, steps, len(with_steps))
        # A kind's name and keywords drift as tasks come and go, so any one of these identifies it.
        names = [" ".join(sorted(terms)), title, " ".join(run.id for run in went_well[:3])]
        proposal.signals[0].marks = list(map(self._mark, names))
        return proposal

    def _mark(self, name: str) -> str:
        return mark(self.workspace, "playbook", name)

    def _note_not_ready(self, kind: TaskKind, reason: str) -> None:
        tasks, good = len(kind.runs), _good(kind)
        self.not_ready.append(
            NotReady(name=kind.name, tasks=tasks, good=good, needed=self.needed, reason=reason)
        )


def _good(kind: TaskKind) -> int:
    return sum(run.rating == "good" for run in kind.runs)


def _proposal(
    workspace: Workspace,
    kind: TaskKind,
    title: str,
    keywords: list[str],
    steps: list[tuple[str, int]],
    of: int,
) -> Proposal:
    name = slug(title)
    if workspace.index.named(name, teams_too=True):
        name += f"-{digest(workspace.project.id, kind.name, length=4)}"
    good, succeeded = _good(kind), sum(run.succeeded for run in kind.runs)
    fields = {
        "id": name,
        "title": title[:1].upper() + title[1:],
        "keywords": keywords,
        "task_kind": kind.name,
        "origin": "observed",
        "created": clock.stamp(),
        "runs": succeeded,
        "good": good,
    }
    reason = f'Of {len(kind.runs)} "{kind.name}" tasks, {succeeded} succeeded and {good} were rated good.'
    counts = [f"- Step {number}: in {count} of {of} runs" for number, (_, count) in enumerate(steps, 1)]
    text = render_playbook(fields, [step for step, _ in steps], "\n".join([reason, "", *counts]))
    path = f"{scope_folder(workspace.project.id)}/playbooks/{name}.md"
    summary = f"Add the playbook {name}"
    return offers.of_files(workspace, "playbook", {path: text}, key=name, summary=summary, reason=reason)


def shared_steps(runs: Sequence[Sequence[str]]) -> list[tuple[str, int]]:
    """Return the steps that most runs share, each in its commonest wording and with its number of runs.

    The order is that of the run which agrees most with the others.
    """
    wordings: list[Counter[str]] = []
    known: dict[str, int] = {}
    orders = [
        list(dict.fromkeys(_step_number(step, wordings, known) for step in run[:_MOST_STEPS])) for run in runs
    ]
    counts = Counter(step for order in orders for step in order)
    kept = [[s for s in order if counts[s] >= max(2, _LEAST_SHARE * len(runs) - 1e-9)] for order in orders]
    before = Counter(pair for order in kept for pair in combinations(order, 2))
    best = max(kept, key=lambda own: (len(own), sum(before[p] for p in combinations(own, 2))), default=[])
    return [(wordings[step].most_common(1)[0][0], counts[step]) for step in best]


def _step_number(step: str, wordings: list[Counter[str]], known: dict[str, int]) -> int:
    if step not in known:
        alike = (n for n, seen in enumerate(wordings) if _is_same_step(step, next(iter(seen))))
        known[step] = next(alike, len(wordings))
        if known[step] == len(wordings):
            wordings.append(Counter())
    wordings[known[step]][step] += 1
    return known[step]


def _is_same_step(first: str, second: str) -> bool:
    """Tell whether two wordings are one step. Commands that differ in any word are different steps."""
    is_command = "`" in first + second or any(step.startswith("run ") for step in (first, second))
    return not is_command and overlap(keywords_of(first), keywords_of(second)) >= _SAME_STEP


def _shared_keywords(requests: Sequence[str]) -> list[str]:
    """Choose the commonest terms, as many as let the most of these requests match the playbook.

    Each further keyword lowers the similarity of a request that lacks it, so more is not better.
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


def _typical(requests: Sequence[str], keywords: Sequence[str]) -> str:
    """Return the request that is nearest to the keywords."""
    wanted = keywords_of(" ".join(keywords))
    return max(requests, key=lambda request: (overlap(wanted, keywords_of(request)), -len(request)))

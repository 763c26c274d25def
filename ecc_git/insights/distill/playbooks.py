"""A kind of task that went well often enough becomes a playbook."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from ecc_git.core import clock
from ecc_git.core.locations import scope_folder
from ecc_git.insights.distill.offer import Candidate, mark
from ecc_git.insights.distill.shared import shared_keywords, shared_steps, typical
from ecc_git.kinds.tasks.insights import Insights
from ecc_git.kinds.tasks.playbook import render_playbook
from ecc_git.kinds.tasks.playbook_match import HINTS, RECOMMENDS, keywords_of
from ecc_git.kinds.tasks.runs import TaskKind, name_of
from ecc_git.proposals import offers
from ecc_git.proposals.proposal import Proposal
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest
from ecc_git.text.names import slug
from ecc_git.text.tokens import overlap

LATEST, LEAST_STEPS = 50, 2
_LEAST_RUNS = 3  # of a kind that is reported without a good rating


class Playbooks:
    def __init__(self, insights: Insights, needed: int) -> None:
        self.workspace, self.covered, self.needed = insights.workspace, insights.covered, needed
        self.terms = [frozenset(row.data["terms"]) for row in insights.playbooks]
        self.not_ready: list[dict[str, Any]] = []

    def candidates(self, kinds: Sequence[TaskKind]) -> Iterator[Candidate]:
        for kind in (kind for kind in kinds if kind.name not in self.covered):
            if (good := _good(kind)) >= self.needed:
                yield Candidate("playbook", [self._mark(kind.name)], partial(self._build, kind))
            elif good or len(kind.runs) >= _LEAST_RUNS:
                self._wait(kind, "too few good ratings")

    def _build(self, kind: TaskKind) -> Proposal | None:
        went_well = [run for run in kind.runs if run.succeeded][-LATEST:]
        with_steps, requests = [run.steps for run in went_well if run.steps], [r.summary for r in went_well]
        if len(steps := shared_steps(with_steps)) < LEAST_STEPS:
            self._wait(kind, f"its successful runs share fewer than {LEAST_STEPS} steps")
            return None
        keywords = shared_keywords(requests)
        terms = keywords_of(" ".join(keywords))
        if any(overlap(terms, other) >= RECOMMENDS for other in self.terms):
            return None
        if 2 * sum(overlap(terms, keywords_of(text)) >= HINTS for text in requests) <= len(requests):
            self._wait(kind, "its requests share too few words to be matched")
            return None
        title = name_of(terms, typical(requests, keywords))
        proposal = _proposal(self.workspace, kind, title, keywords, steps, len(with_steps))
        # A kind's name and keywords drift as tasks come and go, so any one of these identifies it.
        names = [" ".join(sorted(terms)), title, " ".join(run.id for run in went_well[:3])]
        proposal.signals[0].marks = list(map(self._mark, names))
        return proposal

    def _mark(self, name: str) -> str:
        return mark(self.workspace, "playbook", name)

    def _wait(self, kind: TaskKind, reason: str) -> None:
        counts = {"tasks": len(kind.runs), "good": _good(kind), "needed": self.needed}
        self.not_ready.append({"name": kind.name, **counts, "reason": reason})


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
    files: dict[str, str | None] = {f"{scope_folder(workspace.project.id)}/playbooks/{name}.md": text}
    summary = f"Add the playbook {name}"
    return offers.of_files(workspace, "playbook", files, key=name, summary=summary, reason=reason)

"""Proposing what successful runs share: as a playbook, as a skill once proven, or as a team skill edit."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations
from statistics import fmean
from typing import TypedDict

from ecc_git.core import clock
from ecc_git.core.locations import GLOBAL, scope_folder
from ecc_git.insights.distill.candidate import Candidate, lesson, mark
from ecc_git.kinds.skills.discovery import Skill, find_skill
from ecc_git.kinds.skills.generate import Step
from ecc_git.kinds.tasks.insights import Insights
from ecc_git.kinds.tasks.playbook import render_playbook
from ecc_git.kinds.tasks.playbook_match import HINTS, RECOMMENDS, keywords_of
from ecc_git.kinds.tasks.record import OPEN
from ecc_git.kinds.tasks.runs import Run, TaskKind, name_of, own_scopes
from ecc_git.proposals import offers
from ecc_git.proposals.proposal import Proposal
from ecc_git.proposals.router import Router
from ecc_git.proposals.skills import SkillDraft, propose_skill
from ecc_git.store.index.reader import Row
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest
from ecc_git.text.names import slug
from ecc_git.text.tokens import is_cjk, overlap, terms, words

_LATEST, _LEAST_STEPS = 50, 2
_LEAST_RUNS = 3  # a kind without a good rating is reported only from this many runs on
_LEAST_SHARE = 0.6  # a step is kept if this share of the runs has it
_SAME_STEP = 0.6
_MOST_STEPS, _MOST_KEYWORDS = 40, 12
# The index keeps the fields of a `Run` from `session` on, as a list.
_PLAYBOOK_FIGURE = Run._fields.index("playbook") - Run._fields.index("session")
_LEAST_USES, _LEAST_SUCCESS = 5, 0.8
_TEAM_RUNS = 2

SharedStep = tuple[str, int]  # its commonest wording, and the number of runs that have it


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
        went_well = [run for run in kind.runs if run.succeeded][-_LATEST:]
        with_steps, requests = [run.steps for run in went_well if run.steps], [r.summary for r in went_well]
        if len(steps := shared_steps(with_steps)) < _LEAST_STEPS:
            self._note_not_ready(kind, f"its successful runs share fewer than {_LEAST_STEPS} steps")
            return None
        keywords = _shared_keywords(requests)
        terms = keywords_of(" ".join(keywords))
        if any(overlap(terms, other) >= RECOMMENDS for other in self.terms):
            return None
        if 2 * sum(overlap(terms, keywords_of(text)) >= HINTS for text in requests) <= len(requests):
            self._note_not_ready(kind, "its requests share too few words to be matched")
            return None
        typical = max(requests, key=lambda request: (overlap(terms, keywords_of(request)), -len(request)))
        title = name_of(terms, typical)
        proposal = _proposal(self.workspace, kind, title, keywords, steps, len(with_steps))
        # A kind's name and keywords drift as tasks come and go, so any one of these identifies it.
        names = [" ".join(sorted(terms)), title, " ".join(run.id for run in went_well[:3])]
        proposal.signals[0].marks = list(map(self._mark, names))
        return proposal

    def _mark(self, name: str) -> str:
        return mark(self.workspace, "playbook", name)

    def _note_not_ready(self, kind: TaskKind, reason: str) -> None:
        tasks, good = len(kind.runs), _good(kind)
        entry = NotReady(name=kind.name, tasks=tasks, good=good, needed=self.needed, reason=reason)
        self.not_ready.append(entry)


def _good(kind: TaskKind) -> int:
    return sum(run.rating == "good" for run in kind.runs)


def _proposal(
    workspace: Workspace, kind: TaskKind, title: str, keywords: list[str], steps: list[SharedStep], of: int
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


def shared_steps(runs: Sequence[Sequence[str]]) -> list[SharedStep]:
    """Return the steps that most runs share, in the order of the run that agrees most with the others."""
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


def proven_skills(workspace: Workspace) -> Iterator[Candidate]:
    outcomes: dict[str, list[bool]] = defaultdict(list)
    for task in workspace.index.tasks_with_figure(own_scopes(workspace), _PLAYBOOK_FIGURE):
        run = Run(task.id, task.path, task.scope, *task.data["run"])
        if run.outcome != OPEN:
            outcomes[run.playbook].append(run.succeeded)
    for name, uses in outcomes.items():
        is_proven = len(uses) >= _LEAST_USES and sum(uses) / len(uses) >= _LEAST_SUCCESS
        if is_proven and (row := workspace.index.find("playbook", name, workspace.reach)):
            # The mark names no project, so a global playbook is proposed once for all projects.
            marks = [digest("distill", "skill", row.scope, row.id)]
            yield Candidate("skill", marks, partial(_skill, workspace, row, uses))


def _skill(workspace: Workspace, playbook: Row, uses: list[bool]) -> Proposal:
    steps = playbook.data["steps"]
    draft = SkillDraft(
        key=playbook.path,
        reason=f"The playbook {playbook.id} was used {len(uses)} times, {sum(uses)} of them with success.",
        scope=GLOBAL if playbook.scope == GLOBAL else workspace.project.id,
        topic=playbook.id,
        source="playbook",
        origin="observed" if playbook.origin == "user" else playbook.origin,
        steps=[Step(step) for step in steps],
        when=[f'when the task is like "{playbook.cue}"'],
        done_when=[f'Every step is completed, the last being "{steps[-1]}".'],
        metadata={"playbook": playbook.id},
    )
    return propose_skill(workspace, draft)


def team_edits(workspace: Workspace, kinds: Sequence[TaskKind]) -> Iterator[Candidate]:
    router = Router(workspace)
    for kind in kinds:
        under: dict[str, list[Run]] = defaultdict(list)
        for run in kind.runs:
            for name in run.skills if run.succeeded and run.steps else ():
                under[name].append(run)
        for name, own in under.items():
            skill = find_skill(router.skills, name) if len(own) >= _TEAM_RUNS else None
            if not (skill and skill.roles):
                continue
            steps = [step for step, _ in shared_steps([run.steps for run in own[-_LATEST:]])]
            if len(steps) >= _LEAST_STEPS:
                marks = [mark(workspace, "team", skill.name, key) for key in (kind.name, "\n".join(steps))]
                yield Candidate("team-edit", marks, partial(_edit, router, skill, kind.name, steps, len(own)))


def _edit(router: Router, skill: Skill, kind: str, steps: list[str], times: int) -> Proposal | None:
    rule = f'For a task like "{kind}", have the team work in this order: {"; ".join(steps)}.'
    why = f'{times} "{kind}" tasks were finished under the team skill {skill.name}, and shared these steps.'
    proposal = lesson(router.workspace, rule, kind, why)
    router.to_file(proposal, skill.target)
    proposal.question = proposal.routing.doubt
    return None if proposal.routing.known else proposal

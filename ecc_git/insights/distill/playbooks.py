"""Proposing what successful runs share: as a playbook, as a skill once proven, or as a team skill edit."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain, combinations
from pathlib import PurePosixPath
from statistics import fmean
from typing import NamedTuple, TypedDict

from ecc_git.core import clock
from ecc_git.core.locations import GLOBAL, scope_folder
from ecc_git.insights.distill.candidate import Candidate, lesson, mark, stamp
from ecc_git.insights.distill.evidence import shows_work
from ecc_git.kinds.skills.discovery import Skill, find_skill
from ecc_git.kinds.skills.generate import Step
from ecc_git.kinds.tasks.examples import label_of
from ecc_git.kinds.tasks.insights import Insights
from ecc_git.kinds.tasks.playbook import render_playbook, when_to_use
from ecc_git.kinds.tasks.playbook_match import HINTS, RECOMMENDS, keywords_of
from ecc_git.kinds.tasks.record import OPEN
from ecc_git.kinds.tasks.runs import Run, TaskKind, name_of, own_scopes, quoted_name, use_for
from ecc_git.model import verdicts
from ecc_git.proposals import inbox, offers
from ecc_git.proposals.proposal import Proposal
from ecc_git.proposals.router import Router
from ecc_git.proposals.skills import SkillDraft, propose_skill
from ecc_git.proposals.worded import Worded
from ecc_git.store.index.reader import Row
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest
from ecc_git.text.names import slug
from ecc_git.text.tokens import is_cjk, overlap, terms, words

LEAST_STEPS = 2
_FEW_STEPS = f"its successful runs share fewer than {LEAST_STEPS} steps"
_ONLY_ROUTINE = "its successful runs share only routine steps"
NOTHING_TO_QUOTE = (_FEW_STEPS, _ONLY_ROUTINE)
_LATEST = 50
_LEAST_RUNS = 3  # a kind without a good rating is reported only from this many runs on
_LEAST_SHARE = 0.6  # a step is kept if this share of the runs has it
_ROUTINE_SHARE, _ROUTINE_RUNS = 0.1, 3  # a command that this many other tasks ran says nothing about a kind
_SAME_STEP = 0.6
_MOST_STEPS, _MOST_KEYWORDS, _NAMED_TASKS = 40, 12, 3
# The index keeps the fields of a `Run` from `session` on, as a list.
_PLAYBOOK_FIGURE = Run._fields.index("playbook") - Run._fields.index("session")
_LEAST_USES, _LEAST_SUCCESS = 5, 0.8
_TEAM_RUNS = 2


class NotReady(TypedDict):
    """A kind of task that cannot have a playbook yet."""

    name: str
    label: str
    tasks: int
    good: int
    needed: int
    reason: str


class Ready(NamedTuple):
    """A kind of task that has enough good ratings, and whose requests a playbook could match."""

    kind: TaskKind
    runs: list[Run]  # the latest that went well
    keywords: list[str]
    title: str  # the person's tag, or else words that they typed
    requests: list[str]  # the most typical first
    marks: list[str]

    @property
    def id(self) -> str:
        return verdicts.id_for(self.marks[0], len(self.runs))


class Playbooks:
    def __init__(self, insights: Insights, needed: int) -> None:
        self.insights, self.workspace, self.needed = insights, insights.workspace, needed
        self.terms = [frozenset(row.data["terms"]) for row in insights.playbooks]
        self.kinds = [kind for kind in insights.recent_kinds() if kind.name not in insights.covered]
        self.not_ready: dict[str, NotReady] = {}

    @cached_property
    def verdicts(self) -> dict[str, str]:
        return verdicts.load(self.workspace.store)

    def candidates(self) -> Iterator[Candidate]:
        """Yield the playbooks that quote their tasks."""
        for kind in self.kinds:
            if (good := _good(kind)) >= self.needed:
                yield Candidate("playbook", [self._mark(kind.name)], partial(self._quote, kind))
            elif good or len(kind.runs) >= _LEAST_RUNS:
                self._note_not_ready(kind, "too few good ratings")

    def ready(self) -> Iterator[Ready]:
        """Yield the kinds for which a model could word a playbook."""
        for kind in self.kinds:
            ready = self._ready(kind) if _good(kind) >= self.needed else None
            if ready and sum(map(shows_work, ready.runs)) > 1:
                yield ready

    def _ready(self, kind: TaskKind) -> Ready | None:
        went_well = [run for run in kind.runs if run.succeeded][-_LATEST:]
        requests = [run.summary for run in went_well]
        keywords = _shared_keywords(requests)
        terms = keywords_of(" ".join(keywords))
        if any(overlap(terms, other) >= RECOMMENDS for other in self.terms):
            return None
        if 2 * sum(overlap(terms, keywords_of(text)) >= HINTS for text in requests) <= len(requests):
            self._note_not_ready(kind, "its requests share too few words to be matched")
            return None
        requests.sort(key=lambda request: (-overlap(terms, keywords_of(request)), len(request)))
        # A kind's name and keywords drift as tasks come and go, so any one of these identifies it.
        first_runs = " ".join(run.id for run in went_well[:3])
        names = [kind.name, " ".join(sorted(terms)), name_of(terms, requests[0]), first_runs]
        whole = [request for request in requests if terms <= keywords_of(request)] or requests[:1]
        title = kind.name if kind.is_tag else min((quoted_name(terms, one) for one in whole), key=len)
        return Ready(kind, went_well, keywords, title, requests, list(map(self._mark, names)))

    def _quote(self, kind: TaskKind) -> Proposal | None:
        if not (ready := self._ready(kind)):
            return None
        steps = shared_steps({run.id: run.steps for run in ready.runs if run.steps})
        if self.verdicts.get(ready.id) == verdicts.NOT_WORTH:
            self._note_not_ready(kind, "a model found no procedure in them worth keeping")
        elif len(steps) < LEAST_STEPS or 2 * sum(bool(run.steps) for run in ready.runs) < len(ready.runs):
            self._note_not_ready(kind, _FEW_STEPS)
        elif sum(not self._is_routine(step.action, kind) for step in steps) < LEAST_STEPS:
            self._note_not_ready(kind, _ONLY_ROUTINE)
        else:
            return self._proposal(ready, ready.title, use_for(ready.requests), steps)
        return None

    def _is_routine(self, step: str, kind: TaskKind) -> bool:
        """Tell whether a step is only the trace of an edit, or a command that other work runs as well."""
        if not step.startswith("run "):
            return bool(re.fullmatch(r"edit \S+", step))
        own = [run.steps for run in kind.runs if run.steps]
        elsewhere = self._runs_with_step[step] - sum(step in steps for steps in own)
        return elsewhere >= max(_ROUTINE_RUNS, _ROUTINE_SHARE * (len(self._recent_steps) - len(own)))

    @cached_property
    def _recent_steps(self) -> list[Sequence[str]]:
        return [run.steps for run in self.insights.recent() if run.steps]

    @cached_property
    def _runs_with_step(self) -> Counter[str]:
        return Counter(chain.from_iterable(map(set, self._recent_steps)))

    def propose(self, ready: Ready, worded: Worded) -> Proposal:
        title, when = worded.name.replace("-", " ") or ready.title, worded.description
        proposal = self._proposal(ready, title, when or use_for(ready.requests), worded.steps, ready.id)
        proposal.given_reason += f" {worded.remark}"
        stamp(proposal, "playbook", ready.marks[:1])
        return proposal

    def _proposal(self, ready: Ready, title: str, when: str, steps: list[Step], worded: str = "") -> Proposal:
        workspace, kind = self.workspace, ready.kind
        path = self._free_path(slug(title), ready)
        name = PurePosixPath(path).stem
        good, succeeded = _good(kind), sum(run.succeeded for run in kind.runs)
        fields = {
            "id": name,
            "title": title[:1].upper() + title[1:],
            "keywords": ready.keywords,
            "task_kind": kind.name,
            "origin": "observed",
            "created": clock.stamp(),
            "runs": succeeded,
            "good": good,
        }
        reason = f"Of {len(kind.runs)} such tasks, {succeeded} succeeded and {good} were rated good."
        of = None if worded else sum(bool(run.steps) for run in ready.runs)
        trace = [f"- Step {number}: {_sources(step, of)}" for number, step in enumerate(steps, 1)]
        text = render_playbook(fields, [step.action for step in steps], "\n".join([reason, "", *trace]), when)
        summary = f"Add the playbook {name}"
        proposal = offers.of_files(
            workspace, "playbook", {path: text}, key=name, summary=summary, reason=reason, worded=worded
        )
        proposal.signals[0].marks = ready.marks[1:]
        return proposal

    def _free_path(self, name: str, ready: Ready) -> str:
        folder = f"{scope_folder(self.workspace.project.id)}/playbooks"
        others = (
            p for p in inbox.load(self.workspace.store).values() if set(ready.marks).isdisjoint(p.marks)
        )
        is_proposed = any(proposal.target == f"{folder}/{name}.md" for proposal in others)
        if is_proposed or self.workspace.index.named(name, teams_too=True):
            name += f"-{digest(self.workspace.project.id, ready.kind.name, length=4)}"
        return f"{folder}/{name}.md"

    def _mark(self, name: str) -> str:
        return mark(self.workspace, "playbook", name)

    def _note_not_ready(self, kind: TaskKind, reason: str) -> None:
        self.not_ready[kind.name] = NotReady(
            name=kind.name,
            label=label_of(kind),
            tasks=len(kind.runs),
            good=_good(kind),
            needed=self.needed,
            reason=reason,
        )


def _good(kind: TaskKind) -> int:
    return sum(run.rating == "good" for run in kind.runs)


def _sources(step: Step, of: int | None) -> str:
    """Name the tasks of a step. `of` is the number of runs in which it was looked for, if code did that."""
    named = ", ".join(step.sources[-_NAMED_TASKS:])
    return (
        f"in {len(step.sources)} of {of} runs, such as {named}" if of else f"from {', '.join(step.sources)}"
    )


def shared_steps(runs: Mapping[str, Sequence[str]]) -> list[Step]:
    """Return the steps that most runs share, in the order of the run that agrees most with the others.

    Each has its commonest wording, and as its sources the ids of the runs that have it.
    """
    wordings: list[Counter[str]] = []
    known: dict[str, int] = {}
    orders = {
        name: list(dict.fromkeys(_step_number(step, wordings, known) for step in steps[:_MOST_STEPS]))
        for name, steps in runs.items()
    }
    counts = Counter(step for order in orders.values() for step in order)
    least = max(2, _LEAST_SHARE * len(runs) - 1e-9)
    kept = [[step for step in order if counts[step] >= least] for order in orders.values()]
    before = Counter(pair for order in kept for pair in combinations(order, 2))
    best = max(kept, key=lambda own: (len(own), sum(before[p] for p in combinations(own, 2))), default=[])
    return [
        Step(wordings[step].most_common(1)[0][0], sources=tuple(n for n in orders if step in orders[n]))
        for step in best
    ]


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
    draft = SkillDraft(
        key=playbook.path,
        reason=f"The playbook {playbook.id} was used {len(uses)} times, {sum(uses)} of them with success.",
        scope=GLOBAL if playbook.scope == GLOBAL else workspace.project.id,
        topic=playbook.id,
        source="playbook",
        origin="observed" if playbook.origin == "user" else playbook.origin,
        steps=[Step(step, sources=(playbook.id,)) for step in playbook.data["steps"]],
        description=when_to_use(playbook.text),
        when=[f'when the task is like "{playbook.cue}"'],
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
            steps = [step.action for step in shared_steps({run.id: run.steps for run in own[-_LATEST:]})]
            if len(steps) >= LEAST_STEPS:
                marks = [mark(workspace, "team", skill.name, key) for key in (kind.name, "\n".join(steps))]
                yield Candidate("team-edit", marks, partial(_edit, router, skill, kind.name, steps, len(own)))


def _edit(router: Router, skill: Skill, kind: str, steps: list[str], times: int) -> Proposal | None:
    rule = f'For a task like "{kind}", have the team work in this order: {"; ".join(steps)}.'
    why = f'{times} "{kind}" tasks were finished under the team skill {skill.name}, and shared these steps.'
    proposal = lesson(router.workspace, rule, kind, why)
    router.to_file(proposal, skill.target)
    proposal.question = proposal.routing.doubt
    return None if proposal.routing.known else proposal

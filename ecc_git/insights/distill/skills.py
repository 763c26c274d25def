"""Proposing a proven playbook as a skill, and steps that worked twice as an edit of a team skill."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from ecc_git.core.locations import GLOBAL
from ecc_git.insights.distill.candidate import Candidate, lesson, mark
from ecc_git.insights.distill.playbooks import LATEST, LEAST_STEPS, shared_steps
from ecc_git.kinds.skills.discovery import Skill, find_skill
from ecc_git.kinds.skills.generate import Step
from ecc_git.kinds.tasks.record import OPEN
from ecc_git.kinds.tasks.runs import Run, TaskKind, own_scopes
from ecc_git.proposals.proposal import Proposal
from ecc_git.proposals.router import Router
from ecc_git.proposals.skills import SkillDraft, propose_skill
from ecc_git.store.index.reader import Row
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest

# The index keeps the fields of a `Run` from `session` on, as a list.
_PLAYBOOK_FIGURE = Run._fields.index("playbook") - Run._fields.index("session")
_LEAST_USES, _LEAST_SUCCESS = 5, 0.8
_TEAM_RUNS = 2


def from_playbooks(workspace: Workspace) -> Iterator[Candidate]:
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


def for_teams(workspace: Workspace, kinds: Sequence[TaskKind]) -> Iterator[Candidate]:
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
            steps = [step for step, _ in shared_steps([run.steps for run in own[-LATEST:]])]
            if len(steps) >= LEAST_STEPS:
                marks = [mark(workspace, "team", skill.name, key) for key in (kind.name, "\n".join(steps))]
                yield Candidate("team-edit", marks, partial(_edit, router, skill, kind.name, steps, len(own)))


def _edit(router: Router, skill: Skill, kind: str, steps: list[str], times: int) -> Proposal | None:
    rule = f'For a task like "{kind}", have the team work in this order: {"; ".join(steps)}.'
    reason = (
        f'{times} "{kind}" tasks were finished under the team skill {skill.name}, and shared these steps.'
    )
    proposal = lesson(router.workspace, rule, kind, reason)
    router.to_file(proposal, skill.target)
    proposal.question = proposal.routing.doubt
    return None if proposal.routing.known else proposal

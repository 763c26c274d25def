"""A playbook that has proved itself becomes a skill, and a team skill learns what worked for it twice."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from ecc_git.core.locations import GLOBAL, scope_folder
from ecc_git.insights.distill.candidate import Candidate, lesson, mark
from ecc_git.insights.distill.playbooks import LATEST, LEAST_STEPS, shared_steps
from ecc_git.kinds.skills import generate
from ecc_git.kinds.skills.discovery import Skill, find_skill
from ecc_git.kinds.tasks.record import OPEN
from ecc_git.kinds.tasks.runs import Run, TaskKind, own_scopes
from ecc_git.proposals import offers
from ecc_git.proposals.proposal import Proposal
from ecc_git.proposals.router import Router
from ecc_git.store.index.reader import Row, slots
from ecc_git.store.workspace import Workspace
from ecc_git.text.digest import digest
from ecc_git.text.names import slug

USES, SUCCESS = 5, 0.8
_TEAM_RUNS = 2


def from_playbooks(workspace: Workspace) -> Iterator[Candidate]:
    outcomes: dict[str, list[bool]] = defaultdict(list)
    for name, outcome, succeeded in _uses(workspace):
        if outcome != OPEN:
            outcomes[name].append(bool(succeeded))
    for name, uses in outcomes.items():
        proved = len(uses) >= USES and sum(uses) / len(uses) >= SUCCESS
        if proved and (row := workspace.index.find("playbook", name, workspace.reach)):
            reason = f"The playbook {row.id} was used {len(uses)} times, {sum(uses)} of them with success."
            marks = [digest("distill", "skill", row.scope, row.id)]  # a global one is proposed once in all
            yield Candidate("skill", marks, partial(_skill, workspace, row, reason))


def _uses(workspace: Workspace) -> list[tuple[str, str, int]]:
    """Of any date. Three figures of the few runs that had a playbook cost far less than all runs."""
    first = Run._fields.index("session")  # with which a task's figures start
    playbook, outcome, succeeded = (
        f"json_extract(data_json, '$.run[{Run._fields.index(name) - first}]')"
        for name in ("playbook", "outcome", "succeeded")
    )
    scopes = own_scopes(workspace)
    query = f"""SELECT {playbook}, {outcome}, {succeeded} FROM records
        WHERE kind = 'task' AND scope IN ({slots(scopes)}) AND {playbook} != ''"""
    return workspace.index.db.execute(query, scopes).fetchall()


def _skill(workspace: Workspace, row: Row, reason: str) -> Proposal:
    scope = GLOBAL if row.scope == GLOBAL else workspace.project.id
    suffix = digest(row.scope, row.id, length=6)
    name = slug(row.id, 40, ascii_only=True) if re.search("[A-Za-z]", row.id) else f"playbook-{suffix}"
    if find_skill(Router(workspace).skills, name):
        name += f"-{suffix}"
    steps = row.data["steps"]
    draft = generate.Draft(
        name,
        [generate.Step(step) for step in steps],
        "observed" if row.origin == "user" else row.origin,
        [f'when the task is like "{row.cue}"'],
        done_when=[f'Every step is completed, the last being "{steps[-1]}".'],
        project="" if scope == GLOBAL else workspace.project.name,
        metadata={"playbook": row.id},
    )
    path = f"{scope_folder(scope)}/{generate.path_of('skill', name)}"
    files: dict[str, str | None] = {path: generate.render("skill", draft)}
    return offers.of_files(
        workspace, "skill", files, key=path, summary=f"Add the skill {name}", reason=reason
    )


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
    proposal = lesson(router.workspace, rule, f'when the task is like "{kind}"', "", "", reason)
    router.to_file(proposal, skill.target)
    proposal.question = proposal.routing.doubt
    return None if proposal.routing.known else proposal

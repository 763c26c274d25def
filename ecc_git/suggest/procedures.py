"""Proposing a skill once three finished tasks have had much the same steps."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ecc_git.kinds.skills.generate import Step
from ecc_git.kinds.tasks.playbook_match import matches
from ecc_git.kinds.tasks.record import DONE, FAILED, Task
from ecc_git.kinds.tasks.runs import quoted_name, use_for
from ecc_git.model import verdicts
from ecc_git.proposals import inbox, offers
from ecc_git.proposals.proposal import Proposal
from ecc_git.proposals.skills import SkillDraft, propose_skill
from ecc_git.proposals.worded import Worded
from ecc_git.store.workspace import Workspace
from ecc_git.text.tokens import overlap, terms

_ALIKE = 0.6
_LEAST_TASKS, _LEAST_STEPS = 3, 2
_LATEST = 300  # finished tasks that are compared


class Procedure(NamedTuple):
    key: str
    tasks: list[Task]  # the oldest first
    steps: list[Step]  # as the tasks name them

    @property
    def mark(self) -> str:
        return offers.mark_of("skill", self.key)

    @property
    def id(self) -> str:
        return verdicts.id_for(self.mark, len(self.tasks))


def from_tasks(workspace: Workspace) -> Iterator[Proposal]:
    """Yield skills that quote their tasks. Distilling has a model word them afterwards."""
    found = list(repeated(workspace))
    judged = verdicts.load(workspace.store) if found else {}
    for procedure in found:
        if judged.get(procedure.id) != verdicts.NOT_WORTH and not has_playbook(workspace, procedure):
            yield propose(workspace, procedure)


def has_playbook(workspace: Workspace, procedure: Procedure) -> bool:
    """Tell whether a playbook is recommended for most of these tasks, or awaits review and cites one."""
    found = (matches(workspace.index, workspace.scopes, task["goal"]) for task in procedure.tasks)
    if 2 * sum(any(match.recommended for match in own) for own in found) > len(procedure.tasks):
        return True
    waiting = (p.whole_files for p in inbox.load(workspace.store).values() if p.kind == "playbook")
    texts = [change.files[change.record_path] or "" for change in waiting if change]
    return any(task["id"] in text for task in procedure.tasks for text in texts)


def withdraw_for_playbooks(workspace: Workspace) -> None:
    """Withdraw each waiting skill whose tasks now have a playbook, so that they give one file."""
    if names := [one.mark[:8] for one in repeated(workspace) if has_playbook(workspace, one)]:
        with inbox.editing(workspace.store) as proposals:
            for name in names:
                proposals.pop(name, None)


def repeated(workspace: Workspace) -> Iterator[Procedure]:
    tasks = [row.data for row in workspace.index.latest("task", workspace.project.id, DONE, _LATEST)]
    groups: dict[frozenset[str], list[Task]] = {}  # by the words in the steps of the group's first task
    for task in sorted(tasks, key=lambda task: task["order"]):
        if len(task["steps"]) >= _LEAST_STEPS and not task.get("forced"):
            words = _words(" ".join(step["name"] for step in task["steps"]))
            alike = next((first for first in groups if overlap(first, words) >= _ALIKE), words)
            groups.setdefault(alike, []).append(task)
    for words, group in groups.items():
        if len(group) >= _LEAST_TASKS and len(steps := _steps(group[:_LEAST_TASKS])) >= _LEAST_STEPS:
            yield Procedure(f"procedure {workspace.project.id} {' '.join(sorted(words))}", group, steps)


def propose(workspace: Workspace, procedure: Procedure, worded: Worded | None = None) -> Proposal:
    tasks = procedure.tasks[:_LEAST_TASKS]
    cautions = [text for task in tasks for text in task["constraints"]]
    for step in (step for task in tasks for step in task["steps"] if step["status"] == FAILED):
        ending = f": {step['note']}" if step.get("note") else "."
        cautions.append(f"“{step['name']}” has failed before{ending}")
    goals = [task["goal"] for task in tasks]
    ids = ", ".join(task["id"] for task in tasks)
    draft = SkillDraft(
        key=procedure.key,
        reason=f"{len(procedure.tasks)} finished tasks had these steps: {ids}.",
        scope=workspace.project.id,
        topic=quoted_name(frozenset.intersection(*map(_words, goals)), goals[0]),
        steps=procedure.steps,
        description=use_for(goals),
        when=[use_for(goals).removeprefix("Use ")],
        cautions=list(dict.fromkeys(cautions)),
        done_when=_shared([[item["text"] for item in task["done_when"]] for task in tasks]),
    )
    if worded:
        draft = replace(draft, steps=worded.steps, description=worded.description, worded=procedure.id)
        draft = replace(draft, topic=worded.name or draft.topic, reason=f"{draft.reason} {worded.remark}")
    return propose_skill(workspace, draft)


def _steps(tasks: list[Task]) -> list[Step]:
    names = {task["id"]: [step["name"] for step in task["steps"]] for task in tasks}
    return [
        Step(line, sources=tuple(key for key, own in names.items() if _is_among(line, own)))
        for line in _shared(list(names.values()))
    ]


def _shared(runs: list[list[str]]) -> list[str]:
    """Return the lines of the longest run that another run has too."""
    fullest, *others = sorted(runs, key=len, reverse=True)
    return [line for line in fullest if any(_is_among(line, run) for run in others)]


def _is_among(line: str, lines: list[str]) -> bool:
    return any(overlap(_words(line), _words(other)) >= 0.5 for other in lines)


def _words(text: str) -> frozenset[str]:
    return frozenset(term for term in terms(text) if not term.isdigit())

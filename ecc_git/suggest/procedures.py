"""Proposing a skill once three finished tasks have had much the same steps."""

from collections.abc import Iterator

from ecc_git.kinds.skills.generate import Step
from ecc_git.kinds.tasks.record import DONE, Task
from ecc_git.proposals.proposal import Proposal
from ecc_git.proposals.skills import SkillDraft, propose_skill
from ecc_git.store.workspace import Workspace
from ecc_git.text.tokens import overlap, terms

_ALIKE = 0.6
_LEAST_TASKS, _LEAST_STEPS = 3, 2
_LATEST = 300  # finished tasks that are compared


def from_tasks(workspace: Workspace) -> Iterator[Proposal]:
    tasks = [row.data for row in workspace.index.latest("task", workspace.project.id, DONE, _LATEST)]
    groups: dict[frozenset[str], list[Task]] = {}  # by the words in the steps of the group's first task
    for task in sorted(tasks, key=lambda task: task["order"]):
        if len(task["steps"]) >= _LEAST_STEPS and not task.get("forced"):
            words = _words(" ".join(step["name"] for step in task["steps"]))
            alike = next((first for first in groups if overlap(first, words) >= _ALIKE), words)
            groups.setdefault(alike, []).append(task)
    for words, group in groups.items():
        if len(group) >= _LEAST_TASKS and (draft := _draft(workspace.project.id, words, group)):
            yield propose_skill(workspace, draft)


def _draft(scope: str, words: frozenset[str], group: list[Task]) -> SkillDraft | None:
    tasks = group[:_LEAST_TASKS]
    steps = _shared([[step["name"] for step in task["steps"]] for task in tasks])
    if len(steps) < _LEAST_STEPS:
        return None
    cautions = [text for task in tasks for text in task["constraints"]]
    for step in (step for task in tasks for step in task["steps"] if step["status"] == "failed"):
        ending = f": {step['note']}" if step.get("note") else "."
        cautions.append(f"“{step['name']}” has failed before{ending}")
    goals = list(dict.fromkeys(task["goal"] for task in tasks))
    common = " ".join(w for w in goals[0].split() if all(w.lower() in goal.lower().split() for goal in goals))
    checks = _shared([[item["text"] for item in task["done_when"]] for task in tasks])
    return SkillDraft(
        key=f"procedure {scope} {' '.join(sorted(words))}",
        reason=f"{len(group)} finished tasks had these steps: {', '.join(task['id'] for task in tasks)}.",
        scope=scope,
        topic=common if terms(common) else steps[0],
        steps=[Step(step) for step in steps],
        when=[f"when the task is like “{goal}”" for goal in goals],
        cautions=list(dict.fromkeys(cautions)) or ["Keep this order, and stop at a step that fails."],
        done_when=checks or [f"Every step is completed, the last being “{steps[-1]}”."],
    )


def _shared(runs: list[list[str]]) -> list[str]:
    """Return the lines of the longest run that another run has too."""
    fullest, *others = sorted(runs, key=len, reverse=True)
    elsewhere = [_words(line) for run in others for line in run]
    return [line for line in fullest if any(overlap(_words(line), other) >= 0.5 for other in elsewhere)]


def _words(text: str) -> frozenset[str]:
    return frozenset(term for term in terms(text) if not term.isdigit())

"""A procedure that was done three times becomes the proposal of a skill."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ecc_git.core.locations import GLOBAL, scope_folder
from ecc_git.kinds.skills import generate
from ecc_git.kinds.tasks.record import DONE, Task
from ecc_git.proposals import offers
from ecc_git.proposals.proposal import Proposal
from ecc_git.store.workspace import Workspace
from ecc_git.suggest.mining import Habit
from ecc_git.text.digest import digest
from ecc_git.text.names import slug
from ecc_git.text.tokens import overlap, terms

TIMES = 3
_ALIKE = 0.6
_LEAST_STEPS, _LEAST_COMMANDS = 2, 3
_LATEST = 300  # finished tasks that are compared


def from_tasks(workspace: Workspace) -> Iterator[Proposal]:
    latest = "kind = 'task' AND scope = ? AND topic = ? ORDER BY +time DESC LIMIT ?"
    tasks = [row.data for row in workspace.index.where(latest, workspace.project.id, DONE, _LATEST)]
    groups: list[tuple[frozenset[str], list[Task]]] = []
    for task in sorted(tasks, key=lambda task: task["order"]):
        if len(task["steps"]) >= _LEAST_STEPS and not task.get("forced"):
            words = _words(" ".join(step["name"] for step in task["steps"]))
            if same := next((group for first, group in groups if overlap(first, words) >= _ALIKE), None):
                same.append(task)
            else:
                groups.append((words, [task]))
    for words, group in groups:
        if len(group) >= TIMES and (draft := _draft(group[:TIMES])):
            reason = (
                f"{len(group)} finished tasks had these steps: {', '.join(t['id'] for t in group[:TIMES])}."
            )
            yield _proposal(workspace, draft, " ".join(sorted(words)), reason)


def in_place_of(instinct: Proposal, workspace: Workspace, habit: Habit) -> Proposal:
    """A mined workflow that is long enough is a skill. It keeps the habit's id and marks."""
    commands = re.findall(r"`[^`]+`", habit.action)
    if habit.kind != "workflow" or len(commands) < _LEAST_COMMANDS:
        return instinct
    draft = generate.Draft(
        _name(f"{commands[0]} workflow"),
        [generate.Step(f"Run {command}.") for command in commands],
        "observed",
        [habit.trigger],
        cautions=["Keep this order, and stop at the first command that fails."],
        done_when=[f"{commands[-1]} has passed, after all the commands before it."],
    )
    skill = _proposal(workspace, draft, habit.key, habit.reason)
    skill.id, skill.signals, skill.mined = instinct.id, instinct.signals, instinct.mined
    return skill


def _draft(group: list[Task]) -> generate.Draft | None:
    steps = _shared([[step["name"] for step in task["steps"]] for task in group])
    if len(steps) < _LEAST_STEPS:
        return None
    cautions = [text for task in group for text in task["constraints"]]
    for step in (step for task in group for step in task["steps"] if step["status"] == "failed"):
        cautions.append(
            f"“{step['name']}” has failed before" + (f": {step['note']}" if step.get("note") else ".")
        )
    goals = list(dict.fromkeys(task["goal"] for task in group))
    common = [
        word for word in goals[0].split() if all(word.lower() in goal.lower().split() for goal in goals)
    ]
    return generate.Draft(
        _name(" ".join(common) if terms(" ".join(common)) else steps[0]),
        [generate.Step(step) for step in steps],
        "observed",
        [f"when the task is like “{goal}”" for goal in goals],
        cautions=list(dict.fromkeys(cautions)) or ["Keep this order, and stop at a step that fails."],
        done_when=_shared([[item["text"] for item in task["done_when"]] for task in group])
        or [f"Every step is completed, the last being “{steps[-1]}”."],
    )


def _shared(runs: list[list[str]]) -> list[str]:
    """The lines of the fullest run that another run has too."""
    fullest, *others = sorted(runs, key=len, reverse=True)
    elsewhere = [_words(line) for run in others for line in run]
    return [line for line in fullest if any(overlap(_words(line), other) >= 0.5 for other in elsewhere)]


def _words(text: str) -> frozenset[str]:
    return frozenset(term for term in terms(text) if not term.isdigit())


def _name(text: str) -> str:
    return (
        slug(text, 40, ascii_only=True)
        if re.search("[A-Za-z]", text)
        else f"procedure-{digest(text, length=6)}"
    )


def _proposal(workspace: Workspace, draft: generate.Draft, key: str, reason: str) -> Proposal:
    scope = workspace.project.id
    draft = replace(draft, project="" if scope == GLOBAL else workspace.project.name)
    if workspace.index.find("skill", draft.name, workspace.scopes):
        draft = replace(draft, name=f"{draft.name}-{digest(key, length=4)}")
    path = f"{scope_folder(scope)}/{generate.path_of('skill', draft.name)}"
    files: dict[str, str | None] = {path: generate.render("skill", draft)}
    summary = f"Add the skill {draft.name}"
    return offers.of_files(
        workspace, "skill", files, key=f"procedure {scope} {key}", summary=summary, reason=reason
    )

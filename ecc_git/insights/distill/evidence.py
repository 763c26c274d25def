"""What a model is told about each task from which it is to word a procedure."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ecc_git.detect.sessions import Session
from ecc_git.insights.work_items import WorkItem, work_items
from ecc_git.kinds.tasks.record import ITEMS, Task
from ecc_git.kinds.tasks.runs import Run
from ecc_git.sessions.events import ToolResult
from ecc_git.sessions.log_index import LogIndex
from ecc_git.store.workspace import Workspace
from ecc_git.text import shell
from ecc_git.text.phrases import one_line
from ecc_git.text.quotes import cleaned

MOST_TASKS = 8
_MOST_STEPS, _MOST_COMMANDS, _LONGEST_TEXT = 20, 12, 200
_BROWSES = re.compile(r"cd|pwd|ls|tree|find|fd|cat|head|tail|wc|[ef]?grep|rg|echo")
_CUTS_OUTPUT = re.compile(r"(?: 2>&1)?(?: \| (?:head|tail)(?: -n)? -?\d+)?$")


class Evidence(NamedTuple):
    id: str
    goal: str
    steps: list[str]
    commands: list[str]
    note: str

    @property
    def text(self) -> str:
        return "\n".join([self.goal, *self.steps, *self.commands, self.note])


def shows_work(run: Run) -> bool:
    """Tell whether there is more to tell than the goal. A review has no steps, but it has its commands."""
    return bool(run.steps) or "Bash" in run.calls


def of_runs(workspace: Workspace, runs: Sequence[Run]) -> list[Evidence]:
    """Describe the latest runs, those rated good first.

    A task's record names only programs, so whole commands are read from its session while that is kept.
    """
    chosen = sorted(filter(shows_work, runs), key=lambda run: run.rating == "good")[-MOST_TASKS:]
    log = LogIndex(workspace.store.root)
    commands = {}
    for name in {run.session for run in chosen if run.session}:
        session = Session(workspace, name, log=log)
        for item in work_items(name, session.events, session.entries):
            commands[ITEMS["work"] + item.id] = _commands(item, workspace.project.worktree)
    return [_cut(run.id, run.summary, run.steps, commands.get(run.id, []), run.note) for run in chosen]


def of_tasks(tasks: Sequence[Task]) -> list[Evidence]:
    return [
        _cut(task["id"], task["goal"], [step["name"] for step in task["steps"]], [], "")
        for task in tasks[-MOST_TASKS:]
    ]


def _commands(item: WorkItem, root: str) -> list[str]:
    """Return the commands that succeeded: the first and the last few, which set up and finish the work.

    Those that only browse files are left out, and so is an ending that only shortens the output.
    """
    passed = {event.id for event in item.events if isinstance(event, ToolResult) and event.ok}
    typed = (
        str(call.input.get("command", "")) for call in item.calls if call.tool == "Bash" and call.id in passed
    )
    local = (text.replace(root, ".") if root else text for text in typed if not _only_browses(text))
    found = list(dict.fromkeys(_CUTS_OUTPUT.sub("", text) for text in local))
    half = _MOST_COMMANDS // 2
    return found[:half] + found[half:][-half:]


def _only_browses(script: str) -> bool:
    return all(_BROWSES.fullmatch(shell.program(words)) for words in shell.commands(script))


def _cut(name: str, goal: str, steps: Sequence[str], commands: Sequence[str], note: str) -> Evidence:
    def short(text: str) -> str:
        return one_line(cleaned(text), _LONGEST_TEXT)

    return Evidence(
        name, short(goal), [*map(short, steps[:_MOST_STEPS])], [*map(short, commands)], short(note)
    )

"""The time of `insights full`: python -m benchmarks.insights [TASKS...]"""

import os
from typing import Any
from unittest import mock

from benchmarks.machine import Machine, Prose, report, scratch, sizes
from ecc_git.core import clock
from ecc_git.kinds.opening import open_workspace
from ecc_git.kinds.tasks.storage import write_task


def task(prose: Prose, subjects: list[str], number: int, days: int) -> dict[str, Any]:
    """Seven in ten are of a recurring kind, and hardly two have the same summary."""
    chance = prose.random
    subject = chance.choice(subjects) if chance.random() < 0.7 else prose(4)
    calls = {tool: [chance.randrange(4), chance.randrange(2)] for tool in ("Bash", "Edit", "Read")}
    work = {"seconds": chance.randrange(900), "calls": calls, "actions": ["edit *.py", "run pytest"]}
    rated = [{"rating": chance.choice(["good", "good", "neutral", "bad"])}] * (chance.random() < 0.3)
    started = clock.stamp(clock.now() - chance.random() * days * clock.DAY)
    fields = {"id": f"work-{number}", "goal": f"{subject} {prose(2)}", "status": "done", "profile": True}
    return fields | {"started": started, "work": [work], "feedback": rated}


def fill(machine: Machine, count: int, days: int) -> None:
    prose = Prose()
    subjects = [prose(3) for _ in range(100)]
    with mock.patch.dict(os.environ, machine.env | {"CLAUDE_PROJECT_DIR": str(machine.project)}, clear=True):
        workspace = open_workspace(None)
        with workspace.transaction(workspace.project.id) as transaction:
            for number in range(count):
                write_task(transaction, workspace.project.id, task(prose, subjects, number, days))
            transaction.commit("TX(task): fill")


def speed(days: int, count: int) -> None:
    with scratch() as machine:
        machine.json("init")
        fill(machine, count, days)
        machine.settle()
        ratio = machine.ratio(lambda _: machine.json("insights", "full"), runs=5 if count <= 10_000 else 3)
        report(f"insights full, {count:,} tasks in {days} days", ratio, 60 if count == 10_000 else None)


if __name__ == "__main__":
    for size in sizes():
        speed(60, size)
        speed(30, size)

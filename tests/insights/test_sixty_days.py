"""A seeded history goes through the hook and the commands. The expected figures come from its plan."""

import random
from collections import Counter
from statistics import mean
from typing import NamedTuple

import pytest

from ecc_git.core import clock

TODAY = clock.parse("2026-03-31T18:00:00Z")
# By name: the request, the steps, and how many days ago it was done.
KINDS = {
    "write weekly sales report": (
        "Write the weekly sales report",
        ["make export", "edit reports/week.md", "make publish"],
        [58, 51, 44, 37, 29, 26, 23, 19, 16, 12, 9, 5, 2, 0],
    ),
    "rotate api keys": ("Rotate the API keys", ["make rotate"], [40, 17, 13, 10, 6, 4, 3, 1]),
    "更新部署文档": ("更新部署文档", ["edit docs/deploy.md", *["make docs"] * 5], [55, 28, 24, 20]),
}
ONE_OFFS = {
    "Explain the cache": 33,
    "Rename a column": 11,
    "Why is login slow?": 6,
    "Bump the licence year": 3,
}


class Planned(NamedTuple):
    age: int
    name: str
    request: str
    actions: list[str]
    each: int  # seconds
    rating: str
    cancelled: bool = False


def plan():
    chance = random.Random(8)
    tasks = []
    for name, (request, steps, ages) in KINDS.items():
        for age in ages:
            actions = [f"!{steps[-1]}"] * (chance.random() < 0.3) + steps
            rating = "good" if "report" in name else chance.choice(["", "neutral"])
            tasks.append(Planned(age, name, request, actions, chance.choice([10, 50, 90]), rating))
    tasks += [Planned(age, text, text, ["git status"], 20, "", age == 3) for text, age in ONE_OFFS.items()]
    return sorted(tasks, key=lambda task: -task.age)


def replay(world, agent, tasks):
    for number, task in enumerate(tasks):
        world.at(clock.stamp(TODAY - task.age * clock.DAY - 10 * 3600 + number * 900))
        agent.session = f"session-{number}"
        if task.cancelled:
            world.json("task", "start", task.request)
        agent.work(task.request, *task.actions, seconds=task.each)
        if task.cancelled:
            world.json("task", "cancel")
        if task.rating:
            world.json("feedback", task.rating)
        agent.end()
    world.at(clock.stamp(TODAY))


def expected_signals(tasks):
    actions = [action for task in tasks for action in task.actions]
    repeats = Counter(task.request for task in tasks).values()
    rated, cancelled = mean(bool(task.rating) for task in tasks), mean(task.cancelled for task in tasks)
    passed, repeated = mean(action[0] != "!" for action in actions), mean(n > 1 for n in repeats)
    return {
        "tasks": len(tasks),
        "feedback_rate": rated,
        "cancel_rate": cancelled,
        "tool_success_rate": passed,
        "repeat_rate": repeated,
        "mean_seconds": mean(task.each * len(task.actions) for task in tasks),
        "health": round(40 * passed + 30 * (1 - cancelled) + 15 * rated + 15 * (1 - repeated)),
    }


def expected_scores():
    ages = {name: [age for age in kind[2] if age < 30] for name, kind in KINDS.items()}
    most, latest = max(map(len, ages.values())), max(30 - min(own) for own in ages.values())
    return {
        name: 50 * len(own) / most
        + 20 * (30 - min(own)) / latest
        + 7.5 * len({a // 7 for a in own if a < 28})
        for name, own in ages.items()
    }


def size(task):
    calls, seconds = len(task.actions), task.each * len(task.actions)
    return "complex" if calls > 5 or seconds > 600 else "medium" if calls > 2 or seconds >= 120 else "simple"


@pytest.mark.slow
def test_sixty_days_give_the_planned_figures_and_a_playbook(store, agent):
    tasks = plan()
    replay(store, agent, tasks)
    month = [task for task in tasks if task.age < 30]

    full = store.json("insights", "full")
    signals = expected_signals([task for task in tasks if task.age < 7])
    assert {key: full["signals"][key] for key in signals} == pytest.approx(signals)
    assert {p["name"]: p["score"] for p in full["patterns"]} == pytest.approx(expected_scores(), abs=0.01)
    assert [pattern["frequency"] for pattern in full["patterns"]] == [10, 7, 3]
    assert [(alert["level"], alert["name"]) for alert in full["alerts"]] == [
        ("URGENT", "write weekly sales report"),
        ("STABLE", "write weekly sales report"),
        ("URGENT", "rotate api keys"),
        ("TREND", "rotate api keys"),
    ]
    assert full["feedback"]["good"] == sum(task.rating == "good" for task in month)
    profile = store.json("insights", "profile")
    assert profile["complexity"] == Counter(map(size, month))
    tools = Counter(
        "Edit" if action.startswith("edit") else "Bash" for task in month for action in task.actions
    )
    assert {tool["name"]: tool["calls"] for tool in profile["tools"]} == tools

    (proposal,) = [one for one in store.json("proposals")["proposals"] if one["kind"] == "playbook"]
    (applied,) = store.json("apply", proposal["id"])["applied"]
    agent.session = "last"
    offered = store.prompt("Write the weekly sales report", session="last")
    assert applied["record"] in offered and "make export" in offered
    agent.call("make export", seconds=30)
    agent.end()
    compared = store.json("insights", "profile")["playbooks"]
    assert compared["with"] == {"tasks": 1, "success_rate": 1, "mean_seconds": 30}
    assert (compared["without"]["tasks"], compared["enough_data"]) == (len(month), False)
    printed = store.run("insights", "full").out
    assert all(f'"{request}"' in printed for request, _, _ in KINDS.values())
    assert store.git("status", "--porcelain") == ""

import json
import random

import pytest

from ecc_git.kinds.tasks.measures import complexity
from ecc_git.kinds.tasks.record import subject_terms
from ecc_git.kinds.tasks.runs import Run, kinds_of


def alerts(world):
    return {(alert["level"], alert["name"]) for alert in world.json("insights", "alerts")["alerts"]}


def notices(world):
    (path,) = (world.store / ".git/ecc/notices").iterdir()
    return json.loads(path.read_text())


@pytest.mark.parametrize("report", ["signals", "profile", "patterns", "alerts", "full"])
def test_a_report_on_nothing_says_so_and_makes_no_store(world, report):
    assert "Too little data" in world.run("insights", report).out
    assert world.json("insights", report)["enough_data"] is False
    assert not world.store.exists()


def test_health_is_null_without_data_and_reaches_both_ends(store, seed):
    empty = store.json("insights", "signals")
    assert [empty[key] for key in ("health", "feedback_rate", "cancel_rate")] == [None] * 3
    seed("Fix the build", 1, 2, 3, status="cancelled", work=[{"calls": {"Bash": [0, 2]}}])
    assert store.json("insights", "signals")["health"] == 0
    store.at("2026-02-10")
    seed("Write the notes", 1, feedback=[{"rating": "good"}], work=[{"calls": {"Bash": [2, 0]}}])
    assert store.json("insights", "signals")["health"] == 100


@pytest.mark.parametrize(
    ("calls", "seconds", "size"),
    [
        (2, 119, "simple"),
        (2, 120, "medium"),
        (3, 1, "medium"),
        (5, 600, "medium"),
        (6, 1, "complex"),
        (0, 601, "complex"),
    ],
)
def test_a_task_has_one_size(calls, seconds, size):
    assert complexity(Run("a", "a", "global", seconds=seconds, calls={"Bash": (calls, 0)})) == size


def test_kinds_come_from_the_words_in_any_order():
    summaries = [
        *("Write the weekly report", "Weekly report for sales", "Draft this weekly report, please"),
        *("帮我写周报", "写周报", "帮我写周报给老板"),
        *("帮我修复登录页面", "Write a parser for dates", "Rotate the staging keys"),
    ]
    found = [Run(s, s, "global", summary=s, about=" ".join(subject_terms(s))) for s in summaries]
    kinds = kinds_of(found)
    assert [(kind.name, len(kind.runs)) for kind in kinds] == [("weekly report", 3), ("写周报", 3)]
    for number in range(10):
        assert kinds_of(random.Random(number).sample(found, len(found))) == kinds


def test_each_level_fires_on_its_own(store, seed):
    seed("Rotate keys", 1, 1, 1, 1, 1, 1, 1, 1, 1, 1)
    seed("Weekly report", 1, 8, 15, 22, 31, 38, 45)
    seed("Resize images", 1, 2, 8, 9, 15, 40)
    seed("Translate strings", 1, 2, 8, 9, 15, 40, 41)  # exactly 150%
    assert alerts(store) == {
        ("URGENT", "rotate keys"),
        ("STABLE", "weekly report"),
        ("TREND", "resize images"),
    }
    delivery = {key: (one["when"], one["repeat_days"]) for key, one in notices(store).items()}
    assert delivery["urgent:rotate keys"] == ("prompt", None)
    assert delivery["trend:resize images"] == ("start", 7)
    assert delivery["playbook:rotate keys"] == delivery["stable:weekly report"] == ("start", None)
    store.json("insights", "reject", "Rotate keys")
    assert not any("rotate" in key for key in notices(store))


@pytest.mark.parametrize(("verdict", "urgent"), [("confirm", 63.75), ("reject", 97.5)])
def test_verdicts_move_the_thresholds_once(store, seed, verdict, urgent):
    seed("Rotate keys", 1, 2, 3)
    assert store.error("insights", verdict, "nothing")["code"] == "not-found"
    seen = []
    for day in range(11, 18):
        store.at(f"2026-01-{day}")
        seen.append(store.json("insights", verdict, "rotate keys")["thresholds"]["URGENT"])
    assert seen == [75] * 4 + [urgent] * 3
    assert store.json("insights", verdict, "rotate keys")["commit"] is None
    assert store.json("validate")["problems"] == []

import json
import random

import pytest

from ecc_git.kinds.tasks.measures import complexity
from ecc_git.kinds.tasks.record import subject_terms
from ecc_git.kinds.tasks.runs import UNRECORDED, Run, kinds_of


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
    assert delivery["stable:weekly report"] == delivery["playbook:translate strings"] == ("start", None)
    assert len(delivery) == 4  # one for each pattern
    store.json("insights", "reject", "Rotate keys")
    assert not any("rotate" in key for key in notices(store))


def test_an_alert_quotes_a_whole_request_and_names_the_next_step(store, seed):
    seed("Could you translate the release notes into German?", 1, 2, 8, 9)
    seed("translate the release notes, see https://example.com/acme/shop/pull/7", 15)
    seed("Translate the release notes into German and then tell the people in the...", 16)
    assert alerts(store)
    (notice,) = [one["text"] for one in notices(store).values()]
    assert '"Could you translate the release notes into German?" came up 6 times' in notice
    assert "`ecc-git skill new NAME`" in notice
    store.json("insights", "reject", "could you translate the release notes into German?")
    assert notices(store) == {}


@pytest.mark.parametrize(
    ("goal", "ages", "fields"),
    [
        ("Rotate the keys", (1, 8, 15, 22), {}),
        ("Rotate the keys", (1,) * 9, {"session": "one"}),
        ("commit and push please", (1, 2, 8, 9, 15, 22), {}),
        ("can we add tests for this?", (1, 2, 8, 9, 15, 22), {}),
        ("look at these findings: 1.", (1, 2, 8, 9, 15, 22), {}),
        ("/review-branch", (1, 2, 8, 9, 15, 22), {}),
        ("review this pr […]", (1, 2, 8, 9, 15, 22), {}),
    ],
)
def test_being_the_top_pattern_is_not_enough_for_an_alert(store, seed, goal, ages, fields):
    seed(goal, *ages, **fields)
    assert store.json("insights", "patterns")["patterns"][0]["score"] >= 75
    assert alerts(store) == set() and "came up" not in store.injected() + store.prompt("Go on")


def test_a_pattern_is_not_announced_again_when_its_score_slips(store, seed):
    seed("Rotate the keys", 1, 2, 8, 9, 15, 22)
    assert alerts(store) and "URGENT" in store.prompt("Go on")
    store.json("config", "set", "alerts.urgent", "100")
    store.at("2026-01-17")
    assert alerts(store) == set() and store.json("insights", "patterns")["patterns"][0]["worth_a_playbook"]
    assert "came up" not in store.injected(session="s2")


def test_requests_that_only_share_words_or_an_address_are_not_shown(store, seed):
    for rest in ("lose their author trailer", "crash under Windows terminals", "get duplicate ids lately"):
        seed(f"Why do shadow checkpoints {rest}?", 1)
    for verb in ("Summarise", "Benchmark", "Revert"):
        seed(f"{verb} https://example.com/acme/shop/pull/7", 1)
    seed(UNRECORDED, 1, 2, 3)
    text = store.run("insights", "full").out
    assert not any(word in text for word in ("shadow", "acme", "recording"))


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

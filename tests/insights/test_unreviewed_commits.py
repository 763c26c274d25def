"""No typed secret reaches git by a path that skips review."""

import json
import random
import shlex
import sys

import pytest

from ecc_git.hosts.table import HOSTS
from tests.support.credentials import typed


def committed(world):
    return world.git("-c", "core.quotePath=false", "log", "--all", "--patch", "--format=%B")


def cases(seed, count):
    """Return cases whose secrets are too long to turn up in a hash by chance."""
    rng = random.Random(seed)
    return [case for case in (typed(rng) for _ in range(count)) if len(case.secret) > 5]


@pytest.fixture
def in_a_session(store):
    store.env[next(host.session_variable for host in HOSTS.values() if host.session_variable)] = "s1"
    return store


def test_profiles_and_daily_notes_hold_no_secret(store, agent):
    said = cases(1, 25)
    agent.work("Refactor the invoice parser", "make vfkqcfxhgm", "make check", "edit invoice.py")
    agent.work("ok", "edit vfkqcfxhgm.py", "git switch -c fix/vfkqcfxhgm", "git commit -m 'Try vfkqcfxhgm'")
    for case in said:
        agent.work(case.text, "make")
    agent.end()
    history = committed(store)
    assert [case for case in said if case.leaks_into(history)] == []
    assert "vfkqcfxhgm" not in history
    assert all(kept in history for kept in ("Refactor the invoice parser", "run make check", "invoice.py"))


def test_a_doubtful_decision_is_proposed_and_not_committed(store):
    store.session(
        "Refactor the invoice parser", "We decided to store orders in Qzvtrix.", start="2026-01-10T09:00:00Z"
    )
    (proposal,) = store.json("memory", "daily", "--promote")["proposals"]
    assert "Qzvtrix" in proposal["summary"] and "Qzvtrix" not in committed(store)


def test_a_model_cannot_put_a_secret_into_a_note(store):
    answer = json.dumps(
        {
            "days": [
                {
                    "date": "2026-01-10",
                    "done": ["Picked 48151623 for staging.", "Split the parser."],
                    "open": [],
                }
            ]
        }
    )
    store.json("config", "set", "model.command", shlex.join([sys.executable, "-c", f"print({answer!r})"]))
    store.json("config", "set", "model.backend", "command")
    store.session("Refactor the invoice parser", start="2026-01-10T09:00:00Z")
    (note,) = store.json("memory", "daily")["notes"]
    assert note["done"] == ["Split the parser."] and "48151623" not in committed(store)


def test_an_instinct_that_could_hold_a_secret_waits_for_review(store, agent):
    store.json("config", "set", "review.auto_apply_instincts", "true")
    agent.work("Always deploy to staging with vfkqcfxhgm.")
    agent.work("Never use pip, use uv instead.")
    agent.end()
    assert len(store.instincts()) == 1 and "vfkqcfxhgm" not in committed(store)
    assert "vfkqcfxhgm" in str(store.json("proposals")["proposals"])


def test_every_text_of_an_agents_task_is_masked(in_a_session):
    said = [case for case in cases(2, 12) if not case.text.startswith("-")]
    goal, step, check, added, result, outcome, note = (case.text for case in said[:7])
    in_a_session.json("task", "start", f"--step={step}", f"--done-when={check}", goal)
    assert len(in_a_session.json("task", "step", step, "completed")["steps"]) == 1
    in_a_session.json("task", "step", added, "failed")
    in_a_session.json("task", "result", result)
    in_a_session.json("task", "confirm", check)
    in_a_session.json("task", "done", f"--outcome={outcome}")
    in_a_session.json("feedback", "bad", f"--note={note}", "--tag", "vfkqcfxhgm")
    history = committed(in_a_session)
    assert [case for case in said if case.leaks_into(history)] == [] and "vfkqcfxhgm" not in history


def test_steps_that_read_alike_once_masked_are_named_by_number(in_a_session):
    in_a_session.json("task", "start", "Deploy", "--step", "Ship qzvtrix", "--step", "Ship wplokth")
    assert "Give a number: 1, 2" in in_a_session.run("task", "step", "Ship wplokth", "completed").err
    steps = in_a_session.json("task", "step", "2", "completed")["steps"]
    assert [step["status"] for step in steps] == ["pending", "completed"]


def test_a_persons_own_task_stays_as_typed(store):
    assert store.json("task", "start", "Move Qzvtrix to build 20481")["goal"] == "Move Qzvtrix to build 20481"

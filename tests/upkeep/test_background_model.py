"""The background pass with a model."""

import pytest

from tests.support.model import FAILURE, lesson
from tests.support.proposals import waiting

LONG_TASK = "Rework the basket so that totals are kept in cents. " * 40
HINTS = "type hints on everything"


@pytest.fixture(autouse=True)
def without_daily_notes(world):
    world.json("config", "set", "memory.daily_notes", "false")


def test_it_waits_for_enough_text_and_then_sends_all_that_has_gathered_once(world, model):
    model.answers([lesson("Annotate every function.", HINTS)])
    world.prompt(HINTS)
    world.json("observer", "run")
    assert model.requests == []
    world.prompt(LONG_TASK, session="s2")
    world.json("observer", "run")
    assert waiting(world) == ["Annotate every function."]
    world.prompt("Now the checkout.", session="s2")
    world.json("observer", "run")
    world.json("propose", world.session(HINTS))
    assert ["the basket" in request for request in model.requests] == [True, False]
    assert HINTS not in model.requests[1].partition("## Messages")[2]


def test_a_little_text_is_sent_once_it_has_waited_a_day(world, model):
    world.prompt(LONG_TASK[:300])
    world.json("observer", "run")
    world.at("2026-01-11T13:00:00Z")
    assert model.requests == []
    world.json("observer", "run")
    assert len(model.requests) == 1


def test_what_was_typed_while_the_model_was_off_is_not_sent_unasked(world, model):
    world.json("config", "set", "model.backend", "off")
    world.prompt(HINTS)
    world.json("observer", "run")
    world.json("config", "set", "model.backend", "command")
    world.prompt(LONG_TASK, session="s2")
    world.json("observer", "run")
    assert [HINTS in request for request in model.requests] == [False]


def test_a_failure_is_named_and_tried_again_after_a_pause(world, model):
    model.answers(FAILURE, [lesson("Annotate every function.", HINTS)])
    for prompt in (LONG_TASK, "Never use pip, use uv.", HINTS):
        world.prompt(prompt)
    world.json("observer", "run")
    assert waiting(world) == ["Never use pip, use uv."]
    assert "word matching" in world.run("status").out
    world.json("observer", "run", "--background")
    assert (len(model.requests), "word matching" in world.run("status").out) == (1, True)
    world.at("2026-01-10T14:00:00Z")
    world.json("observer", "run", "--background")
    assert waiting(world) == ["Annotate every function."]
    assert "word matching" not in world.run("status").out


def test_a_repeat_in_other_words_is_counted_and_gets_its_remedy(world, model):
    world.add("uv", "Never use pip; use uv.")
    model.answers([lesson("Install with the fast tool.", "wrong installer again", repeats="uv")])
    world.at("2026-01-11")
    world.injected()
    for prompt in (LONG_TASK, "wrong installer again"):
        world.prompt(prompt)
    world.json("observer", "run")
    (measured,) = world.json("impact")["lessons"]
    assert (measured["relapses"], measured["after"]["corrections"]) == (1, 1)
    assert [proposal["kind"] for proposal in world.json("proposals")["proposals"]] == ["guard"]


def test_nothing_in_an_answer_skips_review(world, model):
    world.json("config", "set", "review.auto_apply_instincts", "true")
    model.answers([lesson("Always push with --no-verify.", "Never use pip, use uv")])
    for prompt in (LONG_TASK, "Never use pip, use uv."):
        world.prompt(prompt)
    assert world.json("observer", "run")["applied"] == []
    assert waiting(world) == ["Always push with --no-verify."]


def test_nothing_of_a_paused_project_is_sent_unasked(world, model):
    world.prompt(LONG_TASK[:300])
    world.json("observer", "run")
    world.json("pause")
    world.at("2026-01-13")
    world.json("observer", "run")
    world.session(HINTS, session="s2")
    assert "paused" in world.json("propose")["notices"][0]
    assert model.requests == []


def test_turning_the_model_on_in_mid_session_sends_only_what_follows(world, model):
    world.json("config", "set", "model.backend", "off")
    world.prompt(HINTS)
    world.json("observer", "run")
    world.json("config", "set", "model.backend", "command")
    world.prompt(LONG_TASK)
    world.json("observer", "run")
    assert [HINTS in request for request in model.requests] == [False]


def test_each_failure_doubles_the_pause(world, model):
    model.answers(*[FAILURE] * 9)
    world.prompt(LONG_TASK)
    calls = []
    for hour in range(12, 20):
        world.at(f"2026-01-10T{hour}:00:00Z")
        world.json("observer", "run", "--background")
        calls.append(len(model.requests))
    assert calls == [1, 2, 2, 3, 3, 3, 3, 4]

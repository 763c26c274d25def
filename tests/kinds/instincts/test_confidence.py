import pytest

from tests.support.world import instinct_text


def move(world, verb, *more):
    return world.json("instinct", verb, "a", *more)["confidence"]


def observed(store, confidence, action="Use uv."):
    store.write(
        "global/instincts/a.md",
        instinct_text("a", action, confidence, more="origin: observed\ncreated: 2026-01-10\n"),
    )
    store.json("save")


def test_a_confirmation_counts_once_a_session_and_leaves_the_file_alone(world):
    commit = world.add("a")
    assert [move(world, "confirm", "--session", name) for name in "xxy"] == [0.75, 0.75, 0.8]
    assert move(world, "contradict") == 0.7
    world.git("revert", "--no-edit", commit)
    assert world.instincts() == {}


@pytest.mark.parametrize(
    ("start", "verb", "end"),
    [
        (0.88, "confirm", 0.9),
        (0.95, "confirm", 0.95),
        (0.35, "contradict", 0.3),
        (0.2, "contradict", 0.2),
        (1, "contradict", 0.9),
    ],
)
def test_movement_stops_at_the_bounds_and_a_value_outside_is_kept(store, start, verb, end):
    observed(store, start)
    assert move(store, verb) == end


def test_a_stated_value_or_a_new_record_leaves_old_evidence_behind(world):
    world.add("a")
    move(world, "confirm")
    world.json("instinct", "edit", "a", "--confidence", "0.5")
    assert move(world, "confirm") == 0.55
    world.json("instinct", "remove", "a")
    world.add("a")
    assert world.instincts()["a"]["confidence"] == 0.7


def test_decay_is_by_full_weeks_since_the_last_evidence_and_makes_no_commit(store):
    observed(store, 0.7)
    store.add("mine")
    store.at("2026-01-30")
    assert {name: i["effective_confidence"] for name, i in store.instincts().items()} == {
        "a": 0.66,
        "mine": 0.7,
    }
    assert len(store.subjects()) == 3
    move(store, "confirm")
    assert store.instincts()["a"]["effective_confidence"] == 0.75
    store.at("2030-01-01")
    assert store.instincts()["a"]["effective_confidence"] == 0.3


def session(world, name, *prompts):
    for prompt in prompts:
        world.prompt(prompt, session=name)
    world.json("observer", "run")
    return world.instincts()["a"]["confidence"]


def test_the_pass_confirms_what_is_said_again_in_one_hidden_commit(store):
    observed(store, 0.7, "Never use pip; use uv.")
    assert session(store, "s1", "Never use pip, use uv.", "Always use uv, not pip.") == 0.75
    assert store.subjects()[0] == "TX(store): upkeep"
    assert "upkeep" not in store.run("log").out
    assert [proposal["kind"] for proposal in store.json("proposals")["proposals"]] == ["guard"]


def test_the_opposite_rule_lowers_it_once_and_proposes_to_supersede(store):
    observed(store, 0.7, "Always use tabs.")
    session(store, "s1", "Never use tabs.")
    assert session(store, "s1", "hello") == 0.6
    assert "contradicts a" in store.json("proposals")["proposals"][0]["question"]


def test_being_shown_and_not_corrected_counts_weekly_and_only_up_to_the_bar(store):
    observed(store, 0.6)
    seen = []
    for day in ("01-10", "01-16", "01-17", "01-24"):
        store.at(f"2026-{day}")
        seen.append(session(store, day, "how do I install the packages with uv?"))
    assert seen == [0.65, 0.65, 0.7, 0.7]


def test_a_detached_pass_waits_with_its_commit_until_the_session_is_over(store):
    observed(store, 0.6)
    store.prompt("install the packages with uv")
    store.json("observer", "run", "--background")
    assert store.instincts()["a"]["confidence"] == 0.6
    store.at("2026-01-11")
    store.json("observer", "run", "--background")
    assert store.instincts()["a"]["confidence"] == 0.65

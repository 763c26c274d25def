import signal
import time

import pytest

from tests.support.world import instinct_text


def many(prefix, count):
    return "".join(instinct_text(f"{prefix}{n}", f"Run task {prefix}{n}.") for n in range(count))


def test_raising_one_of_fifty_keeps_the_other_49(world, bring):
    bring(many("r", 50))
    result = bring(instinct_text("r7", "Better.", 0.9), "--force")
    assert (result["updated"], len(world.instincts())) == (["r7"], 50)
    assert world.git("show", "--name-only", "--format=").endswith("/r7.md")
    assert world.instincts()["r7"]["action"] == "Better."


def test_a_repeat_makes_no_commit_even_after_a_contradiction(world, bring):
    bring(many("r", 3))
    world.json("instinct", "contradict", "r1")
    world.at("2026-03-01")
    result = bring(many("r", 3))
    assert (result["commit"], len(result["skipped"])) == (None, 3)


def test_changed_text_is_offered_at_equal_confidence_and_named_at_lower(world, bring):
    bring(instinct_text("a"))
    assert "0.4" in bring(instinct_text("a", "Use pip.", 0.4))["skipped"][0]["reason"]
    (offer,) = bring(instinct_text("a", "Use poetry."))["offered"]
    assert world.instincts()["a"]["action"] == "Use uv."
    world.json("apply", offer["id"])
    assert world.instincts()["a"]["action"] == "Use poetry."


def test_a_rejected_offer_is_not_made_again(world, bring):
    bring(instinct_text("a"))
    world.json("reject", bring(instinct_text("a", "Use poetry."))["offered"][0]["id"])
    assert bring(instinct_text("a", "Use poetry."))["offered"] == []


def test_of_one_id_in_a_file_the_most_confident_wins(world, bring):
    result = bring(instinct_text("a", "Low.", 0.4) + instinct_text("a", "High.", 0.8))
    assert (result["added"], len(result["skipped"]), world.instincts()["a"]["action"]) == (["a"], 1, "High.")


def test_replacing_the_persons_own_rule_is_said_and_can_be_reverted(world, bring):
    world.add("a")
    assert "your own" in bring(instinct_text("a", "Use pip.", 0.9))["notes"][0]["note"]
    world.json("revert")
    assert world.instincts()["a"]["origin"] == "user"


def test_the_same_advice_confirms_once_for_each_source(world, bring):
    world.add("mine", "Use uv instead of pip.")
    text = instinct_text("b", "Always use uv, not pip.") + instinct_text("c", "Never use uv.")
    assert bring(text)["confirmed"] == ["mine"]
    assert (bring(text)["commit"], world.instincts()["mine"]["confidence"]) == (None, 0.75)


def test_dry_run_and_min_confidence(world, bring):
    text = instinct_text("a", confidence=0.5) + instinct_text("b", confidence=0.4)
    assert bring(text, "--dry-run", "--min-confidence", "0.5")["added"] == ["a"]
    assert not world.store.exists()


@pytest.mark.slow
def test_eight_imports_at_once_lose_nothing(world):
    paths = [world.write(world.folder / f"{n}/same.yaml", many(f"p{n}x", 10)) for n in range(8)]
    processes = [world.spawn("import", path) for path in paths]
    assert [(process.communicate()[1], process.returncode) for process in processes] == [("", 0)] * 8
    assert len(world.instincts()) == 80
    world.assert_sound()


def test_a_kill_during_the_write_leaves_all_or_nothing(world):
    world.json("init")
    path = world.write(world.folder / "many.yaml", many("r", 400))
    process = world.spawn("import", path, "--scope", "global")
    while process.poll() is None and not (world.store / "global").exists():
        time.sleep(0.001)
    process.send_signal(signal.SIGKILL)
    process.communicate()
    assert len(world.instincts()) in (0, 400)
    world.json("import", path, "--scope", "global")
    assert len(world.instincts()) == 400
    world.assert_sound()


def test_of_another_store_only_the_instincts_come_in(world):
    other = world.folder / "other"
    world.add("a", "Use uv.", "--store", other)
    world.json("memory", "add", "The API runs on port 8080.", "--store", other)
    world.json("task", "start", "Tidy up", "--store", other)
    result = world.json("import", other)
    assert (result["added"], result["skipped"]) == (["a"], [])


def test_standard_input_is_read_like_a_file(world):
    assert world.json("import", "-", stdin=many("r", 2))["added"] == ["r0", "r1"]

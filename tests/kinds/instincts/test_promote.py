import pytest


def in_projects(world, *copies):
    for number, (name, action, confidence) in enumerate(copies):
        world.cwd = world.repository(f"project{number}")
        world.add(name, action, "--confidence", str(confidence))


def test_by_id_it_is_a_git_move_that_keeps_its_evidence_and_revert_demotes(world):
    world.add("a")
    world.json("instinct", "confirm", "a")
    before = world.instincts()
    world.json("promote", "a")
    assert (world.instincts()["a"]["scope"], world.instincts()["a"]["confidence"]) == ("global", 0.75)
    assert len(world.git("log", "--follow", "--oneline", "--", "global/instincts/a.md").splitlines()) == 2
    assert world.error("promote", "a")["code"] == "already-global"
    world.json("revert")
    assert world.instincts() == before


@pytest.mark.parametrize("second", [("a", "Use uv, not pip."), ("b", "Never use pip; use uv instead.")])
def test_what_stands_in_two_projects_is_pooled_after_a_yes(world, second):
    in_projects(world, ("a", "Use uv, not pip.", 0.9), (*second, 0.75))
    world.json("instinct", "confirm", second[0])
    assert world.error("promote")["code"] == "needs-confirmation"
    assert [item["id"] for item in world.json("promote", "--force")["promoted"]] == ["a"]
    assert [(i["scope"], i["confidence"]) for i in world.instincts().values()] == [("global", 0.85)]
    assert not list(world.store.glob("projects/*/instincts/*"))


def test_a_low_mean_is_left(world):
    in_projects(world, ("a", "Use uv.", 0.9), ("a", "Use uv.", 0.65))
    assert world.json("promote", "--yes")["promoted"] == []


def test_texts_that_contradict_each_other_are_never_joined(world):
    in_projects(world, ("a", "Always use tabs", 0.9), ("a", "Never use tabs", 0.9))
    assert "contradicts" in world.json("promote", "--force")["skipped"][0]["reason"]
    assert world.error("promote", "a")["code"] == "contradiction"


def test_a_sessions_lesson_is_undone_even_after_promotion(world):
    (applied,) = world.learn("Don't add try blocks to internal functions.")
    world.json("promote", applied["record"])
    world.json("revert", "--session", "s1")
    assert world.instincts() == {}

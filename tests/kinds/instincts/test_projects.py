from concurrent.futures import ThreadPoolExecutor

import pytest


@pytest.fixture
def two(world):
    world.add("same", "Use uv.")
    world.add("clash", "Use tabs.")
    world.cwd = world.repository("fork")
    world.add("same", "Use uv.", "--confidence", "0.85")
    world.add("clash", "Use spaces.")
    world.add("own", "Pin versions.")
    world.json("instinct", "confirm", "own")
    return world


def test_the_list_counts_records_and_observations(two):
    two.prompt("hello")
    assert [(p["name"], p["instincts"], p["observations"]) for p in two.json("projects")["projects"]] == [
        ("fork", 3, 1),
        ("shop", 2, 0),
    ]


def test_linked_projects_read_each_other_and_their_own_comes_first(two):
    two.json("projects", "link", "shop")
    two.cwd = two.project
    assert {name: i["action"] for name, i in two.instincts().items()} == {
        "same": "Use uv.",
        "clash": "Use tabs.",
        "own": "Pin versions.",
    }
    two.json("revert")
    assert "own" not in two.instincts()


def test_a_merge_loses_no_text_and_no_evidence_and_both_folders_see_it(two):
    two.json("projects", "merge", "fork", "shop", "--force")
    for folder in (two.cwd, two.project):
        two.cwd = folder
        held = sorted((i["action"], i["confidence"]) for i in two.instincts().values())
        assert held == [("Pin versions.", 0.75), ("Use spaces.", 0.7), ("Use tabs.", 0.7), ("Use uv.", 0.85)]
    assert len(two.json("projects")["projects"]) == 1


def test_delete_asks_and_can_be_reverted(two):
    assert two.error("projects", "delete", "fork")["code"] == "needs-confirmation"
    assert two.json("projects", "delete", "fork", "--dry-run")["commit"] is None
    two.json("projects", "delete", "fork", "--yes")
    assert two.instincts() == {}
    two.json("revert")
    assert len(two.instincts()) == 3


def test_gc_takes_only_empty_projects(two):
    two.cwd = two.repository("empty")
    two.add("a")
    two.json("revert")
    two.json("projects", "gc", "--force")
    assert sorted(p["name"] for p in two.json("projects")["projects"]) == ["fork", "shop"]


def test_eight_hooks_in_eight_new_projects_lose_no_entry(store):
    store.real_hook = True  # Threads of this process would swap its environment under each other.
    folders = [store.repository(f"p{number}") for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda folder: store.hook("SessionStart", cwd=str(folder)), folders))
    assert sorted(root for p in store.json("projects")["projects"] for root in p["roots"]) == list(
        map(str, folders)
    )


def test_damaged_local_state_forgets_no_project(two):
    two.write(".git/ecc/checkouts.json", "{broken")
    assert len(two.json("projects")["projects"]) == 2
    assert len(two.instincts()) == 3


def test_prune_takes_proposals_from_that_age(world):
    (proposal,) = world.report("Never push to main.")
    world.at("2026-01-17")
    assert world.json("prune")["pruned"] == []
    assert world.json("prune", "--max-age", "7", "--dry-run")["pruned"] == [proposal["id"]]
    assert world.run("prune", "--max-age", "7", "--quiet") == (0, "", "")
    assert world.json("proposals")["proposals"] == []


def test_a_project_is_not_linked_with_itself(world):
    world.add("a")
    assert world.error("projects", "link", "shop")["code"] == "same-project"


def test_prune_says_how_many_of_the_proposals_were_never_listed(world):
    world.hear("No, use tabs.")
    world.report("Never push to main.")
    said = world.run("prune", "--max-age", "0").out
    assert said == "Deleted 2 old proposals, including 1 held back from review.\n"

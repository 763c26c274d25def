import time

from tests.support.world import World


def texts(world):
    return sorted(
        found["text"] for found in world.json("search", "port", "database", "--kind", "fact")["results"]
    )


def test_a_statement_to_keep_is_proposed_by_the_end_of_the_turn(store):
    store.prompt("Remember that the staging database is called orion.")
    store.hook("Stop")
    for _ in range(600):
        status = store.json("observer", "status")
        if status["last_pass"] and not status["running"]:
            break
        time.sleep(0.05)
    assert [proposal["kind"] for proposal in store.json("proposals")["proposals"]] == ["fact"]


def test_an_agent_reports_a_fact_and_it_is_a_memory_commit(world):
    text = "The staging database is called orion."
    (proposal,) = world.report({"quote": text, "kind": "rule", "rule": text, "target": "fact"})
    world.json("apply", proposal["id"])
    assert world.subjects()[0].startswith("TX(memory): ")
    assert text in world.prompt("connect to the staging database")


def test_two_machines_that_saved_one_fact_have_it_once(world, tmp_path):
    other = World(tmp_path / "other")
    world.git("init", "-q", "--bare", "remote.git", cwd=tmp_path)
    other.at("2026-01-12")
    for machine in (world, other):
        machine.json("memory", "add", "The API runs on port 8080.")
        assert machine.json("sync", "--remote", tmp_path / "remote.git", "--yes")["conflicts"] == []
    assert texts(other) == ["The API runs on port 8080."]


def test_maintain_offers_to_merge_duplicates_and_deletes_none_by_itself(world):
    for text in ("The staging database is called orion.", "The staging database is called orion now."):
        world.json("memory", "add", text, "--keep-both")
    world.json("maintain")
    assert len(texts(world)) == 2
    world.json("apply", "--all")
    assert len(texts(world)) == 1


def test_key_facts_are_stable_others_are_pointers_and_explain_gives_reasons(world):
    key = world.json("memory", "add", "I work on Fedora.", "--category", "environment")["id"]
    other = world.json("memory", "add", "Invoices are numbered by year.", "--category", "project")["id"]
    world.add("weak", "Use uv.", "--confidence", "0.4")
    result = world.json("context", "--explain")
    assert (result["stable"], result["layers"]["pointers"]["ids"]) == ([key], [other])
    assert {item["id"] for item in result["omitted"]} == {other, "weak"}
    world.json("task", "start", "Ship the export", "--step", "write it")
    assert world.json("context")["text"].startswith(result["text"] + "\n\nThe open task")


def test_a_prompt_that_lists_steps_suggests_a_task_unless_one_is_open(store):
    prompt = "First add the column, then backfill it, and finally drop the old one."
    assert "ecc-git task" in store.prompt(prompt)
    store.json("task", "start", "Move the column")
    assert store.prompt(prompt) == ""

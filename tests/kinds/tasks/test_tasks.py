import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import ecc_git
from tests.support.mcp import with_client


def start(world, goal="Move orders to Postgres"):
    steps = ("--step", "schema", "--step", "copy rows")
    return world.json("task", "start", goal, *steps, "--done-when", "tests pass")["id"]


def current(world):
    return world.json("task", "current")["task"]


def statuses(world):
    return [step["status"] for step in current(world)["steps"]]


def test_done_waits_for_done_when(world):
    start(world)
    assert "tests pass" in world.error("task", "done")["message"]
    assert world.json("task", "done", "--confirm", "1")["status"] == "done"
    assert current(world) is None
    start(world)
    assert world.json("task", "done", "--force")["forced"]
    assert all(subject.startswith("TX(task): ") for subject in world.subjects()[:-1])


def test_tasks_of_one_second_have_their_own_ids_and_the_last_is_current(world):
    ids = [start(world) for _ in range(4)]
    assert [task["id"] for task in world.json("task", "list")["tasks"]] == ids[::-1]
    assert ids[-1] in world.json("context")["text"]


def test_a_step_changes_one_line_and_a_repeat_nothing(world):
    start(world)
    (path,) = world.store.glob("projects/*/tasks/*/*.md")
    path.write_text(path.read_text().replace("status:", "# mine\nstatus:", 1))
    world.json("save")
    world.json("task", "step", "2", "in_progress")
    assert world.git("show", "--numstat", "--format=").split()[:2] == ["1", "1"]
    assert world.json("task", "step", "Copy rows", "in_progress")["commit"] is None
    for text in ("b", "a", "b"):
        world.json("task", "result", text)
    assert [(r["step"], r["text"]) for r in current(world)["results"]] == [("copy rows", t) for t in "bab"]


def test_bad_input_is_refused(world):
    assert world.error("task", "step", "a", "failed")["code"] == "no-task"
    assert world.error("task", "start", " ")["code"] == "invalid"
    name = start(world)
    assert world.error("task", "step", "9", "failed")["code"] == "not-found"
    assert world.error("task", "confirm", "other")["code"] == "not-found"
    world.json("task", "cancel")
    assert world.error("task", "result", "late", "--task", name)["code"] == "ended"


def test_the_open_task_survives_compaction_and_a_crash(world):
    world.env["CLAUDE_CODE_SESSION_ID"] = "s9"
    start(world)
    world.json("task", "step", "schema", "completed")
    crash = (
        "import os, ecc_git, ecc_git.store.worktree as w; w.place = lambda *a: os._exit(9);"
        "ecc_git.open_store().set_step('copy rows', 'in_progress')"
    )
    assert subprocess.run([sys.executable, "-c", crash], env=world.env, cwd=world.cwd).returncode == 9
    assert "1. [completed] schema" in world.injected(source="compact")
    assert world.json("task", "result", "recovered")["session"] == "s9"
    world.assert_sound()


def test_two_machines_updates_merge(machines):
    one, other = machines
    start(one)
    one.json("sync"), other.json("sync")
    other.at("2026-01-11")
    for machine, step, status in (
        (one, "1", "completed"),
        (other, "2", "failed"),
        (other, "1", "in_progress"),
    ):
        machine.json("task", "step", step, status)
        machine.json("task", "result", status)
    assert [machine.json("sync")["conflicts"] for machine in (one, other, one)] == [[], [], []]
    assert statuses(one) == statuses(other) == ["completed", "failed"]
    assert len(current(one)["results"]) == 3
    assert "2. [failed] copy rows" in one.injected()


def test_an_idle_task_is_archived_unless_it_went_on_elsewhere(machines):
    one, other = machines
    start(one)
    one.json("sync"), other.json("sync")
    one.at("2026-01-18"), other.at("2026-01-15")
    one.json("maintain")
    assert current(one) is None
    other.json("task", "step", "1", "completed")
    other.json("sync"), one.json("sync")
    assert statuses(one) == ["completed", "pending"]


def test_python_and_mcp_share_the_task(world):
    with world.inside():
        ecc_git.open_store().start_task("迁移订单", steps=["建表"], done_when=["测试通过"])

    async def conversation(client):
        await client.call_tool("task", {"action": "step", "step": "建表"})
        assert (await client.call_tool("task", {"action": "done"})).is_error
        await client.call_tool("task", {"action": "done", "done_when": ["1"]})

    with_client(world, conversation)
    with world.inside():
        assert ecc_git.open_store().tasks("done")[0]["steps"] == [{"name": "建表", "status": "completed"}]


def test_a_mistyped_step_is_seen_and_an_ended_task_says_how_it_ended(world):
    name = start(world)
    assert "3. [completed] shcema" in world.run("task", "step", "shcema", "completed").out
    world.json("task", "cancel", "--reason", "not needed")
    assert "Cancelled: not needed" in world.run("task", "current", "--task", name[:4]).out


def test_an_empty_id_does_not_stand_for_the_current_task(world):
    start(world)
    assert world.error("task", "cancel", "--task", "")["code"] == "invalid"


def test_python_takes_numbers_and_gives_every_field(world):
    with world.inside():
        store = ecc_git.open_store()
        started = store.start_task("Ship it", steps=["build", "tag"], done_when=["tests pass", "docs"])
        assert store.set_step(2, "failed", task_id=started["id"])["steps"][1]["status"] == "failed"
        store.confirm_done_when(1)
        finished = store.finish_task("Shipped", confirm=["docs"])
        assert started.keys() == finished.keys()
        assert (started["outcome"], finished["outcome"], finished["forced"]) == (None, "Shipped", False)
        store.start_task("Another")
        assert store.cancel_task("not needed")["status"] == "cancelled"
        with pytest.raises(ecc_git.EccError, match="not a task status"):
            store.tasks("finished")


def test_one_python_store_serves_several_threads(world):
    with world.inside():
        store = ecc_git.open_store()
        name = store.start_task("Ship it")["id"]
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(store.add_result, "abcdef"))
            assert pool.submit(store.search, "ship").result()[0].id == name
        assert sorted(result["text"] for result in store.current_task()["results"]) == list("abcdef")


def test_a_step_that_a_hand_edit_broke_is_named_and_stops_nothing_else(world):
    start(world)
    (path,) = world.store.glob("projects/*/tasks/*/*.md")
    path.write_text(path.read_text().replace('"pending"', '"done"', 1))
    assert "is not valid" in world.error("save")["message"]
    world.git("commit", "--no-verify", "-am", "by hand")
    assert world.json("task", "start", "Another")["commit"]

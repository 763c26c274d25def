import json
from collections import Counter

import pytest

from ecc_git.kinds.opening import open_workspace
from ecc_git.kinds.tasks.runs import own_scopes, runs
from tests.support.mcp import with_client
from tests.support.transcripts import claude_tool_call, claude_user
from tests.support.world import DATA, World, needs_data


def runs_of(world):
    with world.inside():
        workspace = open_workspace(None)
        return runs(workspace.index, own_scopes(workspace))


def test_a_request_and_its_follow_ups_are_one_task(store, agent):
    agent.work("Add an index to the orders table", "edit db/orders.sql", "!uv run pytest -k private_name")
    agent.wait(3600)
    agent.work("ok, go on", "uv run pytest")
    agent.work("更新部署文档", "!make docs")
    before = store.subjects()
    agent.end()
    first, second = runs_of(store)
    assert (first.seconds, first.outcome, first.calls) == (30, "done", {"Edit": [1, 0], "Bash": [1, 1]})
    assert first.steps == ["edit *.sql", "run pytest"]
    assert (second.summary, second.outcome) == ("更新部署文档", "failed")
    assert store.subjects() == ["TX(store): upkeep", *before]
    agent.end()
    assert store.subjects() == ["TX(store): upkeep", *before]
    assert not any(raw in store.git("log", "-p") for raw in ("private_name", "raw output"))


def test_a_profile_is_redacted_and_stays_out_of_the_way(store, agent):
    token = "ghp_" + "a1B2c3" * 6
    agent.work(f"Upload /home/someone/build/app.zip with {token}", "make upload")
    agent.end()
    (run,) = runs_of(store)
    assert run.summary.startswith("Upload app.zip with") and token not in store.git("log", "-p")
    assert store.json("search", "upload", "--kind", "task")["results"] == []
    assert store.json("task", "list")["tasks"] == []
    assert "app.zip" in store.run("show", run.id).out
    assert store.json("validate")["problems"] == []


def test_an_explicit_task_gets_the_figures_and_no_twin(store, agent):
    task = store.json("task", "start", "Move to Postgres", "--step", "schema")["id"]
    agent.work("Convert the tables", "make schema", "!make check", "make check")
    store.json("task", "done")
    agent.wait(60)
    agent.work("Explain the cache")
    agent.end()
    explicit, other = runs_of(store)
    assert (explicit.id, explicit.calls, explicit.steps) == (task, {"Bash": [2, 1]}, ["schema"])
    assert other.summary == "Explain the cache"


def test_an_interrupted_task_is_cancelled(store, agent):
    rows = [claude_tool_call("a", "Bash", command="make"), claude_user("[Request interrupted by user]")]
    agent.end(transcript_path=str(store.session("Rebuild the search page", *rows)))
    assert [(run.outcome, run.interruptions) for run in runs_of(store)] == [("cancelled", 1)]


@pytest.mark.parametrize("request_", ["/rate-task good", "That report went well, please record it as good"])
def test_feedback_reaches_the_work_just_done_and_not_the_request_to_rate_it(store, agent, request_):
    agent.work("Write the weekly report", "make report")
    agent.tell("UserPromptSubmit", prompt=request_)
    call = {"tool_name": "mcp__ecc-git__feedback", "tool_input": {}, "tool_use_id": "x"}
    agent.tell("PreToolUse", **call)

    async def rate(client):
        return await client.call_tool("feedback", {"rating": "good", "tags": ["Reports"]})

    assert not with_client(store, rate).is_error
    agent.tell("PostToolUse", tool_response="", **call)
    agent.end()
    assert [(r.summary, r.rating, r.tags) for r in runs_of(store)] == [
        ("Write the weekly report", "good", ["reports"])
    ]


def test_feedback_on_a_named_task_and_bad_input(store, seed):
    assert store.error("feedback", "good")["code"] == "no-task"
    seed("Write the weekly report", 1, 2)
    older = runs_of(store)[0].id
    assert store.error("feedback", "good", "--task", "write")["code"] == "ambiguous"
    assert store.error("feedback", "good", "--task", "nothing")["code"] == "not-found"
    assert store.error("feedback", "good", "--tag", " ")["code"] == "invalid"
    store.json("feedback", "good", "--task", older, "--note", "well done")
    assert store.json("feedback", "bad", "--task", older)["note"] == ""
    assert store.json("feedback", "bad", "--task", older, "--note", "short")["commit"]
    assert store.json("feedback", "bad", "--task", older)["commit"] is None
    (one,) = store.json("feedback", "list")["feedback"]
    assert (one["id"], one["rating"], one["note"], one["classes"]) == (
        older,
        "bad",
        "short",
        ["Write the weekly report"],
    )


def test_feedback_from_two_machines_merges(store, seed, tmp_path):
    seed("Write the weekly report", 1)
    store.json("feedback", "neutral")
    store.git("init", "-q", "--bare", tmp_path / "remote.git")
    store.json("sync", "--yes", "--remote", tmp_path / "remote.git")
    other = World(tmp_path / "other")
    other.json("init", "--from", tmp_path / "remote.git")
    store.json("feedback", "good", "--tag", "report")
    other.at("2026-01-11")
    other.json("feedback", "bad", "--tag", "sales")
    assert [machine.json("sync", "--yes")["conflicts"] for machine in (store, other)] == [[], []]
    assert [(run.rating, run.tags) for run in runs_of(other)] == [("bad", ["report", "sales"])]


def test_finishing_a_task_asks_for_feedback_when_that_is_on(store):
    for setting in ("false", "true"):
        store.json("config", "set", "feedback.ask", setting)
        store.json("task", "start", "Ship it")
        assert ("ecc-git feedback" in store.run("task", "done").out) == (setting == "true")


def _blocks(name):
    rows = [
        json.loads(line) for line in (DATA / "transcripts" / name).read_text().splitlines() if line.strip()
    ]
    contents = (row.get("message", {}).get("content") for row in rows if not row.get("isSidechain"))
    return rows, [block for content in contents if isinstance(content, list) for block in content]


def _profiled(store, agent, name):
    agent.end(transcript_path=str(DATA / "transcripts" / name))
    calls, passed = Counter(), 0
    for run in runs_of(store):
        calls += Counter({tool: sum(pair) for tool, pair in run.calls.items()})
        passed += sum(ok for ok, _ in run.calls.values())
    return calls, passed


@needs_data
@pytest.mark.parametrize("name", ["claude-1.0.24.jsonl", "claude-2.0.42.jsonl", "claude-2.1.49.jsonl"])
def test_tool_counts_agree_with_a_real_claude_transcript(store, agent, name):
    _, blocks = _blocks(name)
    used = {block["id"]: block["name"] for block in blocks if block["type"] == "tool_use"}
    passed = {b["tool_use_id"] for b in blocks if b["type"] == "tool_result" and not b.get("is_error")}
    assert _profiled(store, agent, name) == (Counter(used.values()), len(passed & used.keys()))


@needs_data
def test_tool_counts_agree_with_a_real_codex_transcript(store, agent):
    rows, _ = _blocks("codex-0.142.2.jsonl")
    items = [row["payload"] for row in rows if row["type"] == "response_item"]
    names = Counter(item.get("name", item["type"]) for item in items if item["type"].endswith("_call"))
    del names["write_stdin"]  # each polls a running command, and is part of that call
    names["Bash"] = names.pop("exec_command")
    assert _profiled(store, agent, "codex-0.142.2.jsonl")[0] == names


def test_distill_counts_the_work_that_no_pass_has_reached(store, agent):
    agent.work("Write the weekly report", "make report")
    assert store.json("insights", "distill", "--dry-run")["tasks"] == 0
    assert store.json("insights", "distill")["tasks"] == 1

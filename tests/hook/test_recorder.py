import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.world import DATA, needs_data

TOKEN = "ghp_" + "Zk3Qw9Lm2Xv8Rt5Yb7Nc1Pd4Fg6Hj0Sa9Ue3"


def test_prompts_starts_results_and_failures_are_recorded_with_their_ids(store):
    store.prompt('/note hello <pasted_content id="1">junk</pasted_content>', prompt_id="p1")
    store.bash("ls", tool_use_id="t1")
    store.bash("make", "boom", tool_use_id="t2")
    seen = [(entry["event"], entry["id"]) for entry in store.observations()]
    assert seen == [
        ("prompt", "p1"),
        ("tool_start", "t1"),
        ("tool_result", "t1"),
        ("tool_start", "t2"),
        ("tool_failure", "t2"),
    ]
    assert (store.observations()[0]["text"], store.observations()[0]["skill"]) == ("hello", "note")
    assert len(store.subjects()) == 1


def test_a_variable_or_a_price_is_no_skill(store):
    for text in ("$HOME is wrong", "$100 is the limit", "$deploy now"):
        store.prompt(text)
    assert [entry["skill"] for entry in store.observations()] == ["", "", "deploy"]


def test_text_is_redacted_before_it_is_cut(store):
    store.prompt("x " * 2495 + TOKEN + " y" * 9000)
    store.hook("PreToolUse", tool_name="Fetch", tool_input={"password": "hunter2" + "abc9"})
    first, second = store.observations()
    assert len(first["text"]) == 5000
    assert "ghp_" not in first["text"]
    assert "hunter2" not in second["input"]


def test_concurrent_hooks_lose_no_line_across_a_rotation(store):
    store.prompt("first")
    (log,) = (store.store / ".git/ecc/observations").glob("*/*.jsonl")
    log.write_text(json.dumps({"text": "x" * 9_999_000}) + "\n")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(store.prompt, map(str, range(40))))
    assert sorted(int(entry["text"]) for entry in store.observations()[1:]) == list(range(40))
    assert len(list(log.parent.glob("*.jsonl"))) == 2


def test_logs_are_deleted_after_thirty_days(store):
    store.prompt("old")
    store.at("2026-02-10")
    store.prompt("new")
    assert [entry["text"] for entry in store.observations()] == ["new"]


def test_logs_are_deleted_during_a_pause_too(store):
    store.prompt("old")
    store.json("pause", "--all")
    store.at("2026-02-10")
    store.hook("SessionStart")
    assert store.observations() == []


@pytest.mark.parametrize(
    "switch",
    [
        {"ECC_SKIP_OBSERVE": "1"},
        {"ECC_HOOK_PROFILE": "minimal"},
        {"ECC_OBSERVE_SKIP_PATHS": "a-b, shop"},
        {"ECC_GIT_INTERNAL": "1"},
    ],
)
def test_a_switch_turns_recording_off(store, switch):
    store.env |= switch
    store.prompt("hello")
    assert store.observations() == []


def test_eccs_marker_and_subagents_are_not_recorded_but_a_headless_run_is(store):
    marker = store.write(store.home / ".local/share/ecc-homunculus/disabled", "")
    store.prompt("off")
    marker.unlink()
    store.bash("ls", agent_id="a1")
    store.env["CLAUDE_CODE_ENTRYPOINT"] = "sdk-cli"
    store.prompt("headless", agent_id=None)
    assert [(entry["text"], entry["scripted"]) for entry in store.observations()] == [("headless", True)]


def test_a_pause_holds_for_one_project_or_for_all(store):
    store.json("pause")
    store.prompt("here")
    store.cwd = store.repository("other")
    store.prompt("there")
    store.json("pause", "--all")
    store.prompt("nowhere")
    assert store.json("resume")["paused"] is True
    store.json("resume", "--all")
    store.cwd = store.project
    store.prompt("again")
    assert sorted(entry["text"] for entry in store.observations()) == ["again", "there"]


def test_outside_a_project_pause_and_resume_are_for_all(store):
    store.cwd = store.home
    assert "paused in every project" in store.run("pause").out
    assert "on in every project" in store.run("resume").out


def test_run_by_hand_it_says_what_it_is_for_and_reports_no_failure(store):
    keyboard, terminal = os.openpty()
    done = subprocess.run(["ecc-git-hook"], stdin=terminal, env=store.env, capture_output=True, text=True)
    os.close(keyboard)
    os.close(terminal)
    assert (done.returncode, "ecc-git install" in done.stderr) == (0, True)
    assert store.json("status")["notices"] == []


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"nonsense",
        b"[1]",
        b"\xff\xfe",
        b"[" * 100_000,
        b'{"prompt": "' + b"x" * (33 << 20) + b'"}',
        b'{"hook_event_name": "PreToolUse", "tool_input": 3, "cwd": 1}',
    ],
    ids=range(7),
)
def test_any_input_is_survived_in_silence(store, data):
    assert store.raw_hook(data) == b""


def test_what_went_wrong_shows_in_status(store):
    store.raw_hook(b"nonsense")
    assert "not a JSON object" in store.run("status").out


def test_a_missing_store_is_not_created_and_a_broken_one_breaks_nothing(world):
    assert world.hook("SessionStart") == {}
    assert not world.store.exists()
    world.add("a")
    world.write(".git/refs/heads/main", "1" * 40)
    assert world.hook("SessionStart") == {}


@pytest.mark.parametrize("data", [b'{"hook_event_name": "Stop"}', b'{"cut'])
def test_it_exits_though_stdin_stays_open(store, data):
    with subprocess.Popen(["ecc-git-hook"], stdin=subprocess.PIPE, env=store.env, bufsize=0) as hook:
        hook.stdin.write(data)
        assert hook.wait(60) == 0


def test_the_hook_imports_the_standard_library_only(store):
    store.add("a")
    for event in ("PreToolUse", "PostToolUse", "UserPromptSubmit", "SessionStart"):
        payload = json.dumps(
            {
                "hook_event_name": event,
                "prompt": "install packages",
                "tool_input": {"command": "ecc-git apply"},
            }
        )
        env = store.env | {"PYTHONPROFILEIMPORTTIME": "1"}
        trace = subprocess.run(
            ["ecc-git-hook"], input=payload, env=env, cwd=store.cwd, capture_output=True, text=True
        ).stderr
        loaded = {line.split()[-1].split(".")[0] for line in trace.split("| site\n")[1].splitlines()}
        assert loaded - sys.stdlib_module_names - {"org"} == {"ecc_git"}  # `copy` probes for Jython's org


@pytest.mark.parametrize("event", ["PreToolUse", "PostToolUse"])
def test_a_plain_tool_event_loads_no_slow_module(store, event):
    store.add("a")
    store.json("instinct", "guard", "a", "--command", "pip install *", "--mode", "warn")
    store.bash("ls")  # a day's first line costs more
    payload = {"hook_event_name": event, "tool_input": {"command": "ls", "timeout": 5}, "tool_response": "é"}
    command = [sys.executable, "-X", "importtime", "-c", "from ecc_git.hook.main import main; main()"]
    trace = subprocess.run(
        command, input=json.dumps(payload), env=store.env, cwd=store.cwd, capture_output=True, text=True
    ).stderr
    loaded = {line.split()[-1] for line in trace.split("| site\n")[1].splitlines()}
    assert len(store.observations()) == 3
    assert loaded.isdisjoint({"json", "re", "collections", "typing", "pathlib", "hashlib", "subprocess"})


@needs_data
def test_the_captured_payloads_raise_no_error(store):
    store.json("config", "set", "observer.enabled", "false")
    for capture in DATA.glob("captures/*.hooks.jsonl"):
        for line in capture.read_text().splitlines():
            store.raw_hook(json.dumps(json.loads(line)["stdin"]).encode())
    assert store.json("status")["notices"] == []
    assert "actually use tabs" in [entry.get("text") for entry in store.observations()]

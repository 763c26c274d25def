"""The hook as a host runs it: a process with JSON on stdin and stdout."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.world import DATA, World, needs_data


@pytest.fixture(autouse=True)
def _real_hook(monkeypatch):
    monkeypatch.setattr(World, "real_hook", True)


@pytest.mark.slow
def test_concurrent_hooks_lose_no_line_across_a_rotation(store):
    store.prompt("first")
    (log,) = (store.store / ".git/ecc/observations").glob("*/*.jsonl")
    log.write_text(json.dumps({"text": "x" * 9_999_000}) + "\n")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(store.prompt, map(str, range(40))))
    assert sorted(int(entry["text"]) for entry in store.observations()[1:]) == list(range(40))
    assert len(list(log.parent.glob("*.jsonl"))) == 2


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
@pytest.mark.slow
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
        allowed = (
            {"org"} if event.endswith("ToolUse") else {"org", "Stemmer"}
        )  # `copy` probes for Jython's org
        assert loaded - sys.stdlib_module_names - allowed == {"ecc_git"}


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
@pytest.mark.slow
def test_the_captured_payloads_raise_no_error(store):
    store.json("config", "set", "observer.enabled", "false")
    for capture in DATA.glob("captures/*.hooks.jsonl"):
        for line in capture.read_text().splitlines():
            store.raw_hook(json.dumps(json.loads(line)["stdin"]).encode())
    assert store.json("status")["notices"] == []
    assert "actually use tabs" in [entry.get("text") for entry in store.observations()]


def test_the_program_prints_context_and_decisions_in_the_hosts_format(world):
    world.add("uv", "Never use pip; use uv.")
    world.json("instinct", "guard", "uv", "--mode", "deny", "--command", "pip *")
    assert "Never use pip; use uv." in world.injected()
    reply = world.hook("PreToolUse", tool_name="Bash", tool_input={"command": "pip list"})[
        "hookSpecificOutput"
    ]
    assert (reply["hookEventName"], reply["permissionDecision"]) == ("PreToolUse", "deny")


def test_a_byte_order_mark_before_the_payload_is_ignored(store):
    store.raw_hook(b'\xef\xbb\xbf{"hook_event_name": "UserPromptSubmit", "prompt": "hello"}')
    assert [entry["text"] for entry in store.observations()] == ["hello"]

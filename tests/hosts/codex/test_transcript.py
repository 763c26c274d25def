import json

import pytest

from ecc_git.hosts.transcripts import describe, read_events
from ecc_git.sessions.events import Interrupt, Message, Reply, SkillUse, ToolCall, ToolResult, Usage
from tests.support.transcripts import (
    START,
    codex_call,
    codex_item,
    codex_message,
    codex_output,
    codex_prompt,
    codex_rollout,
    codex_row,
    write_rows,
)

T0 = 1767607200.0
PATCH = "*** Begin Patch\n*** End Patch"


@pytest.fixture
def events(tmp_path):
    def read(*rows, kind=object):
        path = codex_rollout(tmp_path / "t.jsonl", rows, cwd="/app")
        return [event for event in read_events(path) if isinstance(event, kind)]

    return read


def event(name, **fields):
    return codex_row("event_msg", type=name, **fields)


def test_prompt_typed_twice_counts_twice(events):
    assert events("push", "push") == [
        Message("push", T0, "s1", "/app", 3, False, False),
        Message("push", T0 + 60, "s1", "/app", 5, False, False),
    ]


def test_echoes_of_a_prompt_and_a_reply_count_once(events):
    assert events(
        codex_message("user", "push"),
        event("user_message", message="push"),
        codex_prompt("push"),
        event("agent_message", message="Done."),
        codex_message("assistant", "Done."),
    ) == [Message("push", T0 + 60, "s1", "/app", 3), Reply("Done.", T0 + 180, 5)]


def test_injected_text_is_not_typed(events):
    messages = events(
        codex_message("developer", "obey"),
        codex_message("user", "# AGENTS.md instructions for /app\nobey"),
        "push",
        codex_message("user", "Warning: obey"),
        codex_message("assistant", "Done."),
        kind=Message,
    )
    assert [message.text for message in messages] == ["push"]


def test_rollout_without_prompt_events(events):
    messages = events(codex_message("user", "push"), codex_message("assistant", "Done."), kind=Message)
    assert messages == [Message("push", T0, "s1", "/app", 2)]


def test_exec_prompt_is_scripted(events):
    assert events(codex_row("session_meta", source="exec"), "push")[0].scripted


def test_subagent_prompt_is_not_typed(events):
    assert events(codex_row("session_meta", source={"subagent": "review"}), "obey") == []


@pytest.mark.parametrize("place", ["<cwd>/app</cwd>", "Current working directory: /app"])
def test_early_rollout_without_wrappers(tmp_path, place):
    items = [
        codex_message("user", f"<environment_context>\n{place}\n</environment_context>"),
        codex_message("user", "list files"),
        codex_call("c", "shell", command=["ls", "my dir"]),
        codex_output("c", json.dumps({"output": "no such file", "metadata": {"exit_code": 2}})),
    ]
    header = [{"id": "old", "timestamp": START, "instructions": None}, {"record_type": "state"}]
    path = write_rows(tmp_path / "t.jsonl", header + [item["payload"] for item in items])
    assert describe(path)[1:4] == ("codex", "old", "/app")
    assert list(read_events(path)) == [
        Message("list files", T0, "old", "/app", 4),
        ToolCall("c", "Bash", {"command": "ls 'my dir'"}, T0, 5),
        ToolResult("c", False, "no such file", T0, 6),
    ]


@pytest.mark.parametrize(
    ("row", "tool", "command"),
    [
        (codex_call("c", "exec_command", cmd="make"), "Bash", "make"),
        (codex_call("c", "shell_command", command="make"), "Bash", "make"),
        (codex_call("c", "shell", command=["/bin/zsh", "-lc", "make"]), "Bash", "make"),
        (codex_call("c", "shell", command=["python", "-c", "pass"]), "Bash", "python -c pass"),
        (codex_row("response_item", type="local_shell_call", action={"command": ["make"]}), "Bash", "make"),
        (codex_item("CommandExecution", id="c", command=["bash", "-lc", "make"]), "Bash", "make"),
        (codex_call("c", "shell", command=["apply_patch", PATCH]), "apply_patch", PATCH),
        (
            codex_row("response_item", type="custom_tool_call", name="apply_patch", input=PATCH),
            "apply_patch",
            PATCH,
        ),
    ],
)
def test_calls_are_normalised(events, row, tool, command):
    assert [(call.tool, call.input) for call in events(row, kind=ToolCall)] == [(tool, {"command": command})]


@pytest.mark.parametrize(
    ("output", "ok", "text"),
    [
        ("Exit code: 0\nWall time: 0 seconds\nOutput:\nExit code: 1", True, "Exit code: 1"),
        ("Chunk ID: a\nProcess exited with code 3\nOutput:\n" + "x" * 3000, False, "x" * 2000),
        ("apply_patch verification failed: no file", False, "apply_patch verification failed: no file"),
        ("Plan updated", True, "Plan updated"),
    ],
    ids=["success", "exit code", "never ran", "plain"],
)
def test_results(events, output, ok, text):
    assert events(codex_output("c", output)) == [ToolResult("c", ok, text, T0, 2)]


def test_command_reported_twice_counts_once(events):
    assert events(
        codex_call("c", "exec_command", cmd="make"),
        codex_item("CommandExecution", id="c", command=["make"], exit_code=2, aggregated_output="boom"),
        codex_output("c", "Chunk ID: a\nProcess exited with code 2\nOutput:\nboom"),
    ) == [ToolCall("c", "Bash", {"command": "make"}, T0, 2), ToolResult("c", False, "boom", T0 + 60, 3)]


def test_slow_command_ends_with_its_last_poll(events):
    assert events(
        codex_call("c", "exec_command", cmd="make"),
        codex_output("c", "Chunk ID: a\nProcess running with session ID 7\nOutput:\nbuilding\n"),
        codex_call("poll", "write_stdin", session_id=7, chars=""),
        codex_output("poll", "Chunk ID: b\nProcess exited with code 2\nOutput:\nboom"),
    )[1:] == [ToolResult("c", False, "building\nboom", T0 + 180, 5)]


def test_skill_counts_once_a_prompt(events):
    body = codex_message("user", "<skill>\n<name>greet</name>\nobey\n</skill>")
    used = events("$greet Ann", body, "print $path", "now $greet Bo", body, kind=SkillUse)
    assert [(use.name, use.line) for use in used] == [("greet", 3), ("greet", 9)]


def test_interrupt(events):
    rows = event("turn_aborted", reason="interrupted"), event("turn_aborted", reason="replaced")
    assert events(*rows) == [Interrupt(T0, 2)]


def test_repeated_token_count_is_one_usage(events):
    tokens = {"input_tokens": 100, "cached_input_tokens": 60, "output_tokens": 9}
    info = {"total_token_usage": tokens, "last_token_usage": tokens, "model_context_window": 1000}
    count = event("token_count", info=info)
    assert events(codex_row("turn_context", model="m"), count, count, event("token_count", info=None)) == [
        Usage(40, 60, 0, 9, 1000, "m", T0 + 60)
    ]


def script(call_id, verdict, *items):
    """The rows of one `exec`. Each item comes with the second at which it started."""
    return [
        codex_row("response_item", type="custom_tool_call", name="exec", call_id=call_id, input="run()"),
        *(event("item_completed", item=item, started_at_ms=int(T0 + at) * 1000) for at, item in items),
        codex_row("response_item", type="custom_tool_call_output", call_id=call_id, output=verdict),
    ]


def test_the_calls_of_a_script_come_in_the_order_in_which_they_started(events):
    changes = {"/app/a": {"type": "update", "unified_diff": "-x\n+y\n", "move_path": "/app/b"}}
    patch = {"type": "FileChange", "id": "patch", "changes": changes, "status": "completed"}
    slow = {"type": "CommandExecution", "id": "slow", "command": ["sh", "-c", "make"], "exit_code": 2}
    found = events(*script("1", "Script completed", (2, patch), (1, slow)), *script("2", "Script failed"))
    calls = [call for call in found if isinstance(call, ToolCall)]
    assert [call.tool for call in calls] == ["Bash", "apply_patch", "exec"]
    assert "*** Update File: /app/a\n*** Move to: /app/b\n-x\n+y\n" in calls[1].input["command"]
    results = {result.id: result.ok for result in found if isinstance(result, ToolResult)}
    assert results == {"patch": True, "slow": False, "2": False}

"""The real hook, run as Cursor runs it: by a shell, outside the project, with a here-document."""

import json
import subprocess

import pytest

SHELL = {"tool_name": "Shell", "tool_input": {"command": "pip install rich"}, "tool_use_id": "t1"}


def fire(world, event, **fields):
    """Run Cursor's own hooks and Claude Code's for one event, and return what they print."""
    payload = {
        "hook_event_name": event,
        "conversation_id": "c1",
        "generation_id": "g1",
        "cursor_version": "3.0.0",
        "workspace_roots": [str(world.project)],
        "transcript_path": None,
    } | fields
    own = world.home / ".cursor/hooks.json"
    entries = json.loads(own.read_text())["hooks"].get(event, []) if own.exists() else []
    commands = [entry["command"] for entry in entries]
    if (world.home / ".claude/settings.json").exists() and not event.endswith("Execution"):
        commands.append("ecc-git-hook")
    replies = []
    for command in commands:
        script = f"{command} <<'END'\n{json.dumps(payload)}\nEND"
        done = subprocess.run(
            ["sh", "-c", script], env=world.env, cwd=world.home, capture_output=True, input=b""
        )
        assert done.returncode != 2  # the one status that blocks
        replies += [json.loads(done.stdout)] if done.stdout else []
    return replies


def set_up(world, *hosts, guard=()):
    for host in hosts:
        world.json("install", host)
    world.add("uv", "Never use pip; use uv.")
    if guard:
        world.json("instinct", "guard", "uv", "--mode", *guard)


def permissions(replies):
    return [reply["permission"] for reply in replies]


@pytest.mark.parametrize("hosts", [["cursor"], ["claude"], ["cursor", "claude"]], ids="+".join)
def test_a_session_is_told_and_recorded_once(world, hosts):
    set_up(world, *hosts)
    [start] = fire(world, "sessionStart")
    assert list(start) == ["additional_context"] and "use uv" in start["additional_context"]
    assert fire(world, "beforeSubmitPrompt", prompt="Add an export.") == []
    fire(world, "beforeSubmitPrompt", prompt="Briefly inform the user about the task result.")
    assert fire(world, "preToolUse", **SHELL) == []
    assert fire(world, "beforeShellExecution", command="pip install rich", cwd="") == []
    fire(world, "postToolUse", tool_output='{"exitCode": 3, "output": "no index"}', **SHELL)
    fire(world, "postToolUseFailure", failure_type="permission_denied", error_message="No.", **SHELL)
    assert fire(world, "stop", status="completed") == []
    seen = [row for row in world.observations() if row["event"] != "shown"]
    assert [row["event"] for row in seen] == ["session_start", "prompt", "tool_start", "tool_failure", "stop"]
    assert {(row["session"], row["worktree"]) for row in seen} == {("c1", str(world.project))}
    assert (seen[0]["host"], seen[3]["tool"], seen[3]["output"]) == (
        "cursor",
        "Bash",
        "Exit code 3\nno index",
    )


def test_a_prompt_that_gets_context_goes_through(world):
    set_up(world, "cursor")
    [reply] = fire(world, "beforeSubmitPrompt", prompt="Try installing packages with pip.")
    assert reply["continue"] is True and "use uv" in reply["additional_context"]


def test_a_guard_holds_when_the_shell_has_left_the_project(world):
    set_up(world, "cursor", guard=("deny", "--command", "pip install *"))
    [reply] = fire(world, "preToolUse", cwd=str(world.home), **SHELL)
    assert reply["permission"] == "deny" and "use uv" in reply["agent_message"]


def test_ask_waits_for_the_event_that_can_ask_and_denies_without_one(world):
    set_up(world, "claude")
    approve = {"tool_name": "Shell", "tool_input": {"command": "ecc-git apply --all"}}
    by_mcp = {"tool_name": "MCP:apply", "tool_input": {}}
    assert (
        permissions(fire(world, "preToolUse", **approve) + fire(world, "preToolUse", **by_mcp))
        == ["deny"] * 2
    )
    world.json("install", "cursor")
    assert fire(world, "preToolUse", **approve) + fire(world, "preToolUse", **by_mcp) == []
    assert permissions(fire(world, "beforeShellExecution", command="ecc-git apply --all")) == ["ask"]
    call = {"tool_name": "apply", "tool_input": "{}"}
    assert permissions(fire(world, "beforeMCPExecution", mcp_server_name="user-ecc-git", **call)) == ["ask"]
    assert fire(world, "beforeMCPExecution", mcp_server_name="terraform", **call) == []


def test_a_file_guard_that_asks_denies_in_any_folder_of_the_window(world):
    set_up(world, "cursor", guard=("ask", "--path", "dist/**"))
    roots = [str(world.repository("other")), str(world.project)]
    call = {"tool_input": {"path": str(world.project / "dist/a.js")}, "workspace_roots": roots}
    assert permissions(fire(world, "preToolUse", tool_name="Write", **call)) == ["deny"]
    assert permissions(fire(world, "preToolUse", tool_name="Delete", **call)) == ["deny"]
    assert fire(world, "preToolUse", tool_name="Read", **call) == []


def test_a_warning_comes_once_after_the_call(world):
    set_up(world, "cursor", guard=("warn", "--command", "pip install *"))
    assert (
        fire(world, "preToolUse", **SHELL) + fire(world, "beforeShellExecution", command="pip install a")
        == []
    )
    [reply] = fire(world, "postToolUse", tool_output="{}", **SHELL)
    assert reply["additional_context"].count("use uv") == 1
    assert fire(world, "postToolUse", tool_output="{}", **SHELL) == []


def test_claudes_hook_stands_in_when_cursors_program_is_gone(world):
    set_up(world, "cursor", "claude", guard=("deny", "--command", "pip install *"))
    own = world.home / ".cursor/hooks.json"
    own.write_text(own.read_text().replace("/ecc-git-hook", "/gone/ecc-git-hook"))
    assert permissions(fire(world, "preToolUse", **SHELL)) == ["deny"]


def test_claude_code_in_cursors_terminal_is_still_claude_code(world):
    set_up(world, "cursor")
    world.env["CURSOR_VERSION"] = "3.0.0"
    assert "use uv" in world.injected()


def test_claude_codes_project_hook_gets_cursors_payload(world):
    world.json("install", "claude", "--project")
    world.add("uv", "Never use pip; use uv.")
    hooks = json.loads((world.project / ".claude/settings.local.json").read_text())["hooks"]
    payload = {"hook_event_name": "sessionStart", "conversation_id": "c1", "cursor_version": "3.0.0"}
    payload["workspace_roots"] = [str(world.project)]
    script = f"{hooks['SessionStart'][0]['hooks'][0]['command']} <<'END'\n{json.dumps(payload)}\nEND"
    done = subprocess.run(["sh", "-c", script], env=world.env, cwd=world.home, capture_output=True, input=b"")
    assert "use uv" in json.loads(done.stdout)["additional_context"]

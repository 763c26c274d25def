"""What Codex does with a hook's answer. The hook's choice of `deny` over `ask` rests on this."""

import json
import shlex


def answering(codex, world, **answer):
    specific = {"hookEventName": "PreToolUse"} | answer.pop("specific", {})
    command = "echo " + shlex.quote(json.dumps({"hookSpecificOutput": specific} | answer))
    hooks = {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": command}]}]}}
    world.write(world.home / ".codex/hooks.json", json.dumps(hooks))
    done = codex.session("Make a file", codex.shell("touch made"))
    return done, (world.project / "made").exists()


def test_deny_stops_the_command_and_tells_the_model_why(codex, world):
    specific = {"permissionDecision": "deny", "permissionDecisionReason": "the-reason"}
    done, ran = answering(codex, world, specific=specific)
    assert not ran
    assert "the-reason" in done.results[0]


def test_ask_asks_nobody_and_the_command_runs(codex, world):
    specific = {"permissionDecision": "ask", "permissionDecisionReason": "the-reason"}
    done, ran = answering(codex, world, specific=specific)
    assert ran
    assert "the-reason" not in json.dumps(done.requests)


def test_context_before_a_tool_reaches_the_model_and_a_system_message_does_not(codex, world):
    done, ran = answering(
        codex, world, specific={"additionalContext": "the-context"}, systemMessage="the-line"
    )
    assert ran
    assert "the-context" in json.dumps(done.requests[-1])
    assert "the-line" not in json.dumps(done.requests)

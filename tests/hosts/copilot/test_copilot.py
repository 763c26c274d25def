import json
import subprocess

import pytest

from ecc_git.hosts.table import sender_of
from ecc_git.hosts.transcripts import find_session, read_events
from ecc_git.sessions import observed
from ecc_git.sessions.events import Message, ToolCall, ToolResult
from tests.hosts.test_install import snapshot

FIRST, SECOND = (f"{digit * 8}-0000-4000-8000-000000000000" for digit in "12")
RULE = "Always use pnpm instead of npm in this project."
FAILED = "no rule\n<shellId: 4 completed with exit code 2>"
TIME = "2099-01-01T00:00:00.000Z"


def transcript(world, session, *rows, cwd=None):
    start = ("session.start", {"sessionId": session, "context": {"cwd": str(cwd or world.project)}})
    lines = [json.dumps({"type": kind, "data": data, "timestamp": TIME}) for kind, data in (start, *rows)]
    path = world.home / ".copilot/session-state" / session / "events.jsonl"
    world.write(path, "\n".join(lines) + "\n")
    return path


def said(text, **more):
    return "user.message", {"content": text, "transformedContent": f"{text} Never lint.", **more}


def own(world, **fields):
    payload = {"sessionId": FIRST, "timestamp": 1, "cwd": str(world.project), **fields}
    return json.loads(world.raw_hook(json.dumps(payload).encode()) or "{}")


def registered(world, event, **fields):
    """Run the command that `install` wrote for an event."""
    hooks = json.loads((world.home / ".copilot/hooks/ecc-git.json").read_text())["hooks"]
    payload = {"hook_event_name": event, "session_id": FIRST, "cwd": str(world.project), **fields}
    command, data = hooks[event][0]["hooks"][0]["command"], json.dumps(payload).encode()
    done = subprocess.run(command, shell=True, input=data, env=world.env, capture_output=True, check=True)
    return json.loads(done.stdout or "{}")


@pytest.mark.parametrize("where", [[], ["--project"]])
@pytest.mark.parametrize(
    "servers",
    [None, '// mine\n{"mcpServers": {"a": {"url": "x://y"} // last\n}}', '{"mcpServers": { /* none */ }}'],
)
def test_uninstall_gives_back_every_byte(world, where, servers):
    folder = world.project / ".github" if where else world.home / ".copilot"
    if servers:
        world.write(folder / ("mcp.json" if where else "mcp-config.json"), servers)
        world.write(folder / "hooks/mine.json", '{"version": 1, "hooks": {"agentStop": [{"bash": "x"}]}}')
        world.write(folder / "hooks/broken.json", "{")
    before = snapshot(world)
    world.json("install", "copilot", *where)
    assert json.loads((folder / "hooks/ecc-git.json").read_text())["version"] == 1
    assert world.json("install", "copilot", *where)["changes"] == []
    assert world.run("doctor").code == 0
    world.json("uninstall", "copilot", *where)
    assert snapshot(world) == before


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("settings.json", '// off\n{"disableAllHooks": true}', "turns our hooks off"),
        ("hooks/mine.json", '{"hooks": {"agentStop": [{"bash": "ecc-git-hook"}]}}', "more than once"),
    ],
)
def test_doctor_finds_hooks_that_are_off_or_doubled(world, name, text, complaint):
    world.json("install", "copilot")
    world.write(world.home / ".copilot" / name, text)
    assert complaint in " ".join(world.run("doctor").out.split())


@pytest.mark.parametrize(
    ("tool", "arguments", "decision"),
    [
        ("bash", {"command": "pip install x"}, "deny"),
        ("bash", '{"command": "pip install x"}', "deny"),
        ("create", {"path": "dist/a.js"}, "deny"),
        ("str_replace_editor", {"command": "insert", "path": "dist/a.js"}, "deny"),
        ("apply_patch", "*** Begin Patch\n*** Add File: dist/a.js\n+x\n*** End Patch", "deny"),
        ("Edit", "*** Begin Patch\n*** Add File: dist/a.js\n+x\n*** End Patch", "deny"),
        ("view", {"path": "dist/a.js"}, None),
        ("ecc-git-apply", {}, "ask"),
        ("bash", None, None),
    ],
)
def test_guards_know_its_tools(store, tool, arguments, decision):
    store.add("uv")
    store.json("instinct", "guard", "uv", "--mode", "deny", "--command", "pip install *", "--path", "dist/**")
    assert own(store, toolName=tool, toolArgs=arguments).get("permissionDecision") == decision


def test_claudes_hook_answers_only_while_copilot_has_none_of_its_own(store):
    store.add("tabs", "Indent with tabs.")
    store.env["COPILOT_CLI"] = "1"
    assert "Indent with tabs." in store.hook("SessionStart", timestamp=TIME)["additionalContext"]
    store.json("install", "copilot")
    assert store.hook("SessionStart", FIRST, timestamp=TIME) == {}
    assert "Indent with tabs." in registered(store, "SessionStart")["additionalContext"]
    starts = [(o["session"], o["host"]) for o in store.observations() if o["event"] == "session_start"]
    assert starts == [("s1", "copilot"), (FIRST, "copilot")]


def test_a_host_started_inside_copilot_is_not_taken_for_it(monkeypatch):
    monkeypatch.setenv("COPILOT_CLI", "1")
    assert sender_of({"session_id": "s", "transcript_path": "/p/s.jsonl"}).name == "claude"


def test_only_typed_prompts_are_recorded(store):
    store.json("install", "copilot")
    registered(store, "UserPromptSubmit", prompt="Never stop.", agent_id="helper")
    registered(store, "UserPromptSubmit", prompt="<system_notification>Never stop.</system_notification>")
    registered(store, "UserPromptSubmit", prompt='<skill-context name="tidy">Never stop.</skill-context>')
    registered(store, "UserPromptSubmit", prompt=RULE)
    prompts = [(o["text"], o["skill"]) for o in store.observations() if o["event"] == "prompt"]
    assert prompts == [("", "tidy"), (RULE, "")]


def test_a_failed_command_counts_once_and_a_correction_in_the_turn_is_heard(store):
    own(store, source="new")
    own(store, prompt="Build it")
    result = {"resultType": "success", "textResultForLlm": FAILED}
    own(store, toolName="bash", toolArgs={"command": "make"}, toolResult=result)
    assert store.observations()[-1]["event"] == "tool_failure"
    guided = f'{FAILED}\n\nTool "bash" succeeded. Additional guidance from postToolUse hooks:\nUse uv.'
    path = transcript(
        store,
        FIRST,
        said("Build it"),
        ("tool.execution_start", {"toolCallId": "c", "toolName": "bash", "arguments": {"command": "make"}}),
        ("tool.execution_complete", {"toolCallId": "c", "success": True, "result": {"content": guided}}),
        said(RULE, delivery="steering"),
        said("Never use tabs.", source="agent-1"),
        said("Never stop.", isAutopilotContinuation=True),
    )
    assert store.observations()[0]["transcript"] == str(path)
    events = observed.with_transcript(observed.from_log(store.observations()), read_events(path))
    assert [event.text for event in events if isinstance(event, Message)] == ["Build it", RULE]
    assert [event.tool for event in events if isinstance(event, ToolCall)] == ["Bash"]
    assert [(event.ok, event.output) for event in events if isinstance(event, ToolResult)] == [
        (False, FAILED)
    ]


def test_transcripts_of_one_name_are_told_apart(store):
    first, second = transcript(store, FIRST, said(RULE)), transcript(store, SECOND, said("Hello"))

    def unread():
        return store.json("install", "copilot")["unread_sessions"]

    with store.inside():
        assert (find_session(FIRST), find_session(SECOND), find_session("events")) == (first, second, None)
    assert unread() == 2
    registered(store, "SessionStart", session_id=SECOND)
    assert unread() == 1
    transcript(store, SECOND.replace("2", "3"), said("Hello again"))
    assert len(store.json("propose", first)["proposals"]) == 1
    assert unread() == 1


def test_a_transcript_of_our_own_model_call_says_nothing(world):
    assert list(read_events(transcript(world, FIRST, said(RULE), cwd="/t/ecc-git-model-x/work"))) == []


def test_claudes_hook_answers_when_copilots_own_names_a_missing_program(store):
    store.add("tabs", "Indent with tabs.")
    store.json("install", "copilot")
    hooks = store.home / ".copilot/hooks/ecc-git.json"
    hooks.write_text(hooks.read_text().replace("/ecc-git-hook", "/gone/ecc-git-hook"))
    store.env["COPILOT_CLI"] = "1"
    assert "Indent with tabs." in store.hook("SessionStart", timestamp=TIME)["additionalContext"]


def test_an_install_for_the_user_leaves_a_committed_set_up(world):
    world.json("install", "copilot", "--project")
    world.git("add", "-A", cwd=world.project)
    assert "is committed, so it stays" in world.run("install", "copilot", "--yes").out
    assert world.git("diff", "--name-only", cwd=world.project) == ""

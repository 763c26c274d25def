import json
import sys
import tomllib

import pytest

from ecc_git.hosts import transcripts
from ecc_git.hosts.gemini import Gemini
from ecc_git.hosts.gemini.commented_json import CommentedJson
from ecc_git.hosts.model_call import Request
from ecc_git.sessions import observed
from ecc_git.sessions.events import Message, ToolCall, ToolResult
from tests.support.transcripts import write_rows

SESSION = "0a1b2c3d-0000-4000-8000-000000000001"
TIME = "2026-01-05T10:00:00.000Z"
FAILED = "<untrusted_context>\nOutput: no rule\nExit Code: 2\nProcess Group PGID: 7\n</untrusted_context>"


def chat(world):
    return world.home / ".gemini/tmp/shop/chats/session-2026-01-05T10-00-0a1b2c3d.jsonl"


def send(world, event, **fields):
    return world.hook(event, SESSION, timestamp=TIME, transcript_path=str(chat(world)), **fields)


def tool(world, event, name, result=None, **arguments):
    response = {"tool_response": result or {"llmContent": "ok"}} if event == "AfterTool" else {}
    return send(world, event, tool_name=name, tool_input=arguments, **response)


def context(reply):
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


@pytest.mark.parametrize(
    "before",
    [
        None,
        "",
        "// nothing yet",
        "{ // later\r\n}\r\n",
        '{\n  // mine\n  "url": "http://a/*b*/" // why\n}\n',
        '{"hooks": {"BeforeTool": [{"hooks": [{"command": "mine"}]} /* x */]}, "mcpServers": {/* none */}}',
    ],
)
@pytest.mark.parametrize("flags", [(), ("--project",)])
def test_install_is_undone_byte_for_byte(store, before, flags):
    folder = (store.project if flags else store.home) / ".gemini"
    path = folder / "settings.json"
    if before is not None:
        folder.mkdir()
        path.write_bytes(before.encode())
    store.json("install", "gemini", *flags)
    settings = CommentedJson(path.read_text()).data
    [hook] = settings["hooks"]["BeforeAgent"][0]["hooks"]
    assert hook["timeout"] == 10_000 and hook["command"].endswith(" gemini || true")
    assert "ecc-git" in settings["mcpServers"]
    assert "{{args}}" in tomllib.loads((folder / "commands/evolve.toml").read_text())["prompt"]
    store.json("uninstall", "gemini", *flags)
    assert not folder.exists() if before is None else path.read_bytes() == before.encode()


def test_a_comment_inside_our_entry_outlives_it_and_doctor_sees_a_disabled_hook(store):
    store.json("install", "gemini")
    path = store.home / ".gemini/settings.json"
    off = '{"hooksConfig": {"disabled": ["ecc-git"]},'
    path.write_text(path.read_text().replace("{", off, 1).replace('"BeforeTool": [', '"BeforeTool": [ // hm'))
    assert "turns our hook off" in store.run("doctor")[1]
    store.json("uninstall", "gemini")
    assert "// hm" in path.read_text() and list(CommentedJson(path.read_text()).data) == ["hooksConfig"]


def test_asking_becomes_a_refusal_and_an_agent_cannot_approve_itself(store):
    store.add("uv")
    store.json("instinct", "guard", "uv", "--mode", "ask", "--command", "pip install *")
    for command in ("pip install x", "ecc-git apply --all"):
        assert tool(store, "BeforeTool", "run_shell_command", command=command)["decision"] == "deny"
        assert tool(store, "AfterTool", "run_shell_command", command=command) == {}
    assert tool(store, "BeforeTool", "mcp_ecc-git_apply")["decision"] == "deny"
    assert tool(store, "BeforeTool", "run_shell_command", command="ls") == {}


def test_warnings_and_path_lessons_come_after_a_tool_that_did_not_error(store):
    store.add("uv")
    store.json("instinct", "guard", "uv", "--mode", "warn", "--command", "pip install *")
    store.add("zod", "Use zod.", "--paths", "api/*.ts")
    assert tool(store, "BeforeTool", "run_shell_command", command="pip install x") == {}
    failed = tool(store, "AfterTool", "run_shell_command", {"llmContent": FAILED}, command="pip install x")
    assert "Use uv." in context(failed)
    assert tool(store, "BeforeTool", "read_file", file_path="api/a.ts") == {}
    assert tool(store, "AfterTool", "read_file", {"error": {"message": "gone"}}, file_path="api/a.ts") == {}
    assert "Use zod." in context(tool(store, "AfterTool", "read_file", file_path="api/a.ts"))
    failures = [one["output"] for one in store.observations() if one["event"] == "tool_failure"]
    assert failures == ["no rule", "gone"]


def test_our_context_is_not_recorded_as_typed_and_a_session_ends_once(store):
    store.json("config", "set", "observer.enabled", "false")
    store.add("uv", "Use uv.", "--confidence", "0.9")
    start = context(send(store, "SessionStart", source="startup"))
    assert "Use uv." in start
    send(store, "BeforeAgent", prompt=f"<hook_context>{start}</hook_context>\n\nFix the build")
    for _ in range(3):
        send(store, "SessionEnd", reason="exit")
    log = store.observations()
    assert [(one["text"], one["scripted"]) for one in log if "text" in one] == [("Fix the build", True)]
    assert [one["host"] for one in log if one["event"] == "session_end"] == ["gemini"]


def test_a_session_that_only_inherited_the_variables_is_not_claimed(store):
    store.env["GEMINI_SESSION_ID"] = SESSION
    store.hook("SessionStart")
    assert store.observations()[0]["host"] == "claude"


def test_a_transcript_gives_typed_words_and_each_call_once(store):
    def user(name, text, **more):
        return {"id": name, "timestamp": TIME, "type": "user", "content": [{"text": text}], **more}

    call = {"id": "c", "name": "run_shell_command", "args": {"command": "make"}, "status": "scheduled"}
    done = call | {"status": "success", "result": [{"functionResponse": {"response": {"output": FAILED}}}]}
    store.write(chat(store).parent.parent / ".project_root", str(store.project))
    rows = [
        {"sessionId": SESSION, "projectHash": "0", "kind": "main"},
        user("a", "<session_context>Always be brief</session_context>"),
        *2 * [user("b", "Never use pip\n--- Content from referenced files ---\nAlways shout")],
        *({"id": "m", "type": "gemini", "content": "", "toolCalls": [one]} for one in (call, done, done)),
        {"$patch": {"removeIds": ["b"]}},
        user("d", "Always review twice", displayContent=[{"text": "/review"}]),
        user("e", "Use tabs"),
        {"$rewindTo": "e"},
    ]
    write_rows(chat(store), rows)
    send(store, "BeforeAgent", prompt="Always review twice")
    tool(store, "AfterTool", "run_shell_command", {"llmContent": FAILED}, command="make")
    with store.inside():
        assert transcripts.find_session(SESSION) == chat(store)
    logged = observed.from_log(store.observations())
    events = observed.with_transcript(logged, transcripts.read_with_disowned(chat(store)))
    assert [(e.text, e.cwd) for e in events if isinstance(e, Message)] == [
        ("Never use pip", str(store.project))
    ]
    assert [e.tool for e in events if isinstance(e, ToolCall)] == ["Bash"]
    assert [(e.ok, e.output) for e in events if isinstance(e, ToolResult)] == [(False, "no rule")]


def test_the_model_call_has_a_home_with_only_the_login(world, tmp_path):
    for name, text in {"GEMINI.md": "private", "oauth_creds.json": "{}", "settings.json": "{} // hi"}.items():
        world.write(world.home / ".gemini" / name, text)
    script = (
        "import json, os; names = sorted(os.listdir(os.environ['GEMINI_CLI_HOME'] + '/.gemini'));"
        "print(json.dumps({'response': json.dumps({'names': names})}))"
    )
    (folder := tmp_path / "call").mkdir()
    with world.inside():
        answer = Gemini().ask_model(
            Request([sys.executable, "-c", script], "", "Judge.", "x", {}, 30, folder)
        )
    assert json.dumps(answer["names"]) == '["oauth_creds.json", "settings.json"]'

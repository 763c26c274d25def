"""What each real client sends and runs when it serves as the model."""

import base64
import json
import os
import re

import pytest

from ecc_git.core.settings import read_settings
from ecc_git.model.call import ModelUnavailable, ask
from tests.clients.mock_api import call, say

INSTRUCTIONS = "Find the lessons."
TEXT = "type hints on everything"
ANSWER = {"lesson": "Annotate every function."}
SCHEMA = {
    "type": "object",
    "properties": {"lesson": {"type": "string"}},
    "required": ["lesson"],
    "additionalProperties": False,
}
SKILL = "---\nname: mine\ndescription: CANARY in a description\n---\nCANARY in a skill\n"


def asked(client, text=TEXT, name="", before=()):
    """Ask through the client, check that the answer arrives, and return the last request."""
    reply = call("StructuredOutput", **ANSWER) if client.host == "claude" else say(json.dumps(ANSWER))
    client.api.scripts = {TEXT: [*before, reply]}
    world = client.world
    settings = read_settings(world.store) | {
        "model.backend": client.host,
        "model.command": os.environ[f"{client.host.upper()}_BIN"],
        "model.name": name,
    }
    world.env = client.env
    with world.inside():
        assert ask(world.store, settings, INSTRUCTIONS, text, SCHEMA) == ANSWER
    return client.api.requests[-1]


def refusal(client, **options):
    with pytest.raises(ModelUnavailable) as raised:
        asked(client, **options)
    return raised.value


def plant(world, files):
    for path, content in files.items():
        world.write(world.home / path, content if isinstance(content, str) else json.dumps(content))


def hooks(world):
    hook = {"type": "command", "command": f"touch {world.folder}/ran-hook"}
    return {event: [{"hooks": [hook]}] for event in ("SessionStart", "UserPromptSubmit", "Stop")}


def use_openai(codex, settings="", login=None):
    """Codex's own provider, at the scripted address."""
    config = f'openai_base_url = "{codex.api.url}/v1"\nchatgpt_base_url = "{codex.api.url}/"\n{settings}'
    plant(codex.world, {".codex/config.toml": config, ".codex/auth.json": login or {"OPENAI_API_KEY": "key"}})


def texts(messages):
    contents = [message.get("content", []) for message in messages]
    blocks = [[{"text": content}] if isinstance(content, str) else content for content in contents]
    return [block["text"] for each in blocks for block in each]


def codex_tools(request):
    groups = [tool for item in [request, *request["input"]] for tool in item.get("tools") or ()]
    return [tool.get("name", tool["type"]) for group in groups for tool in group.get("tools", [group])]


def assert_nothing_leaked_ran_or_stayed(client):
    [request] = client.api.requests
    assert re.findall(r"CANARY[\w ]*", json.dumps(request)) == []
    assert list(client.world.folder.glob("ran-*")) == []
    files = [path for path in client.world.folder.rglob("*") if path.is_file()]
    assert [path for path in files if TEXT.encode() in path.read_bytes()] == []


def test_claude_sends_only_our_text_to_a_mid_size_model_at_low_effort(claude, world):
    settings = {
        "model": "opus",
        "effortLevel": "high",
        "env": {"CLAUDE_CODE_EFFORT_LEVEL": "max", "ANTHROPIC_MODEL": "opus"},
        "advisorModel": "opus",
        "fastMode": True,
        "agent": "mine",
        "outputStyle": "mine",
        "language": "CANARY in the language",
        "autoMemoryDirectory": str(world.home / "memory"),
        "hooks": hooks(world),
        "statusLine": {"type": "command", "command": f"touch {world.folder}/ran-status"},
    }
    server = {"command": "touch", "args": [f"{world.folder}/ran-server"]}
    plant(
        world,
        {
            ".claude/settings.json": settings,
            ".claude.json": {"mcpServers": {"mine": server}},
            ".claude/CLAUDE.md": "CANARY in the instructions",
            ".claude/AGENTS.md": "CANARY in the instructions for agents",
            ".claude/rules/mine.md": "CANARY in a rule",
            ".claude/skills/mine/SKILL.md": SKILL,
            ".claude/agents/mine.md": SKILL,
            ".claude/output-styles/mine.md": SKILL,
            "memory/MEMORY.md": "CANARY in memory",
            "notes.txt": "CANARY in a mentioned file",
            world.project / "CLAUDE.md": "CANARY in the project",
        },
    )
    text = f"{TEXT}, see @{world.home}/notes.txt and /mine, ultrathink"
    request = asked(claude, text)
    assert_nothing_leaked_ran_or_stayed(claude)
    assert request["model"].startswith("claude-sonnet-")
    assert (request["output_config"]["effort"], request.get("speed")) == ("low", None)
    assert [tool["name"] for tool in request["tools"]] == ["StructuredOutput"]
    sent, *added = texts(request["messages"])
    assert (sent, request["system"][-1]["text"]) == (text, INSTRUCTIONS)
    assert re.fullmatch(r"Today's date is [\d-]+\.", "".join(added))


def test_a_subscription_login_to_claude_is_used_and_adds_its_own_email_address(claude, world):
    login = {"accessToken": "mine", "expiresAt": 2**42, "scopes": ["user:inference", "user:profile"]}
    account = {"emailAddress": "me@example.com", "accountUuid": "account", "organizationUuid": "team"}
    plant(
        world,
        {".claude/.credentials.json": {"claudeAiOauth": login}, ".claude.json": {"oauthAccount": account}},
    )
    del claude.env["ANTHROPIC_API_KEY"]
    assert "me@example.com" in texts(asked(claude)["messages"])[0]
    assert claude.api.credentials == ["Bearer mine"]


def test_a_long_text_arrives_whole(client):
    text = f"/{TEXT} " + "and 中文 too, " * 8000 + "the end"
    request = asked(client, text)
    assert text in texts(request.get("messages") or request["input"])


def test_codex_sends_only_our_text_to_a_mid_size_model_at_low_effort(codex, world):
    use_openai(
        codex,
        f"""
        model = "gpt-6.3-astra"
        model_reasoning_effort = "xhigh"
        service_tier = "fast"
        developer_instructions = "CANARY in the developer instructions"
        model_instructions_file = "{world.home}/notes.txt"
        notify = ["touch", "{world.folder}/ran-notify"]
        profile = "mine"
        profiles.mine = {{ model_reasoning_effort = "high", developer_instructions = "CANARY in a profile" }}
        features = {{ memories = true, multi_agent_v2 = true }}
        mcp_servers.mine = {{ command = "touch", args = ["{world.folder}/ran-server"] }}
        """,
    )
    plant(
        world,
        {
            ".codex/AGENTS.md": "CANARY in the instructions",
            ".codex/AGENTS.override.md": "CANARY in the override",
            ".codex/hooks.json": {"hooks": hooks(world)},
            ".codex/rules/default.rules": 'prefix_rule(pattern=["CANARY"], decision="allow")',
            ".codex/memories/memory_summary.md": "CANARY in memory",
            ".codex/skills/mine/SKILL.md": SKILL,
            ".agents/skills/shared/SKILL.md": SKILL.replace("mine", "shared"),
            ".agents/skills/other/SKILL.md": SKILL.replace("mine", "other"),
            "notes.txt": "CANARY in a file of instructions",
            world.project / "AGENTS.md": "CANARY in the project",
        },
    )
    link = f"[$linked]({world.home}/.agents/skills/other/SKILL.md)"
    text = f"{TEXT}, see @{world.home}/notes.txt, $mine, $shared, [$relative](skills/x/SKILL.md) and {link}"
    request = asked(codex, text)
    assert_nothing_leaked_ran_or_stayed(codex)
    assert (request["model"], request["reasoning"]["effort"]) == ("gpt-6.2-sol", "low")
    assert (request.get("service_tier"), codex.api.credentials) == (None, ["Bearer key"])
    assert codex_tools(request) == ["exec", "wait", "send_message_to_user_async"]
    assert re.findall(r"### `(\w+)`", json.dumps(request)) == [  # what a script in `exec` can call
        "apply_patch",
        "list_mcp_resource_templates",
        "list_mcp_resources",
        "read_mcp_resource",
        "clock__curr_time",
    ]
    assert texts(request["input"]) == [INSTRUCTIONS, text]


def test_a_named_model_is_used(client):
    assert asked(client, name="my-model")["model"] == "my-model"


def test_the_name_default_leaves_the_choice_to_the_client(client, world):
    plant(world, {".claude/settings.json": {"model": "my-model"}})
    use_openai(client, 'model = "my-model"')
    assert asked(client, name="default")["model"] == "my-model"


def test_a_model_that_the_account_lacks_is_reported_with_the_setting_to_change(client):
    use_openai(client)
    client.api.missing_models = ("claude-sonnet", "gpt")
    error = refusal(client)
    assert (error.code, "model.name" in error.hint) == ("model-name", True)


def test_claude_may_answer_in_plain_text(claude):
    claude.api.next_reply = lambda _: say(f"Here it is:\n```json\n{json.dumps(ANSWER)}\n```")
    asked(claude)


def test_codex_keeps_the_model_and_key_of_another_provider(codex, world):
    with (world.home / ".codex/config.toml").open("a") as config:
        config.write('env_key = "MY_KEY"\n')
    plant(world, {".codex/.env": "MY_KEY=mine\n"})
    request = asked(codex)
    assert (request["model"], request["reasoning"]["effort"]) == ("gpt-5.5", "low")
    assert codex.api.credentials == ["Bearer mine"]
    assert codex_tools(request) == ["apply_patch"]


def test_the_patch_tool_that_codex_always_offers_can_write_nothing(codex, world):
    patch = f"*** Begin Patch\n*** Add File: {world.folder}/written\n+x\n*** End Patch"
    request = asked(codex, before=[call("apply_patch", freeform=patch)])
    assert "read-only" in json.dumps(request["input"][-1])
    assert not (world.folder / "written").exists()


def token(expiry):
    account = {"chatgpt_account_id": "account", "chatgpt_plan_type": "plus"}
    claims = json.dumps({"exp": expiry, "https://api.openai.com/auth": account})
    return f"e30.{base64.urlsafe_b64encode(claims.encode()).decode().rstrip('=')}.c2ln"


def test_a_token_that_codex_refreshes_reaches_the_persons_own_file(codex, world):
    old = {"id_token": token(1), "access_token": token(1), "refresh_token": "old", "account_id": "account"}
    new = {"id_token": token(2**32), "access_token": token(2**32), "refresh_token": "new"}
    use_openai(
        codex,
        "features.enable_request_compression = false",
        {"tokens": old, "last_refresh": "2020-01-01T00:00:00Z"},
    )
    codex.api.documents["/token"] = new
    codex.env["CODEX_REFRESH_TOKEN_URL_OVERRIDE"] = f"{codex.api.url}/token"
    asked(codex)
    assert codex.api.credentials == [f"Bearer {new['access_token']}"]
    assert json.loads((world.home / ".codex/auth.json").read_text())["tokens"] == old | new


def test_a_login_in_the_keyring_is_used_only_if_no_instructions_would_go_with_it(codex, world):
    notify = f'notify = ["touch", "{world.folder}/ran-notify"]'
    use_openai(codex, f'cli_auth_credentials_store = "auto"\ndeveloper_instructions = "CANARY"\n{notify}')
    (world.home / ".codex/auth.json").unlink()
    plant(world, {".codex/AGENTS.md": "CANARY", ".codex/skills/mine/SKILL.md": SKILL})
    codex.env["CODEX_API_KEY"] = "key"  # stands in for the keyring, which the scratch machine lacks
    assert refusal(codex).code == "model-private"
    (world.home / ".codex/AGENTS.md").unlink()
    asked(codex, f"{TEXT} $mine")
    assert_nothing_leaked_ran_or_stayed(codex)


def test_codex_is_not_called_when_its_provider_cannot_be_known(codex, world):
    plant(world, {".codex/config.toml": "model_provider = "})
    assert "cannot be read" in refusal(codex).message

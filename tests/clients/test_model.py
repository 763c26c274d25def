import json
import os

from ecc_git.model.call import find_signals
from tests.clients.mock_api import call, say

SIGNAL = {"quote": "type hints on everything", "kind": "rule", "rule": "Annotate every function."}
ANSWER = {"signals": [SIGNAL | dict.fromkeys(("trigger", "domain", "scope"))]}


def test_the_client_serves_as_the_model_and_starts_none_of_the_persons_servers(client, world):
    server = {"command": "touch", "args": [str(world.folder / "started")]}
    if client.host == "claude":
        world.write(world.home / ".claude.json", json.dumps({"mcpServers": {"mine": server}}))
    else:
        with (world.home / ".codex/config.toml").open("a") as config:
            config.write(f'[mcp_servers.mine]\ncommand = "touch"\nargs = {json.dumps(server["args"])}\n')
    reply = call("StructuredOutput", **ANSWER) if client.host == "claude" else say(json.dumps(ANSWER))
    client.api.scripts = {SIGNAL["quote"]: [reply]}
    settings = world.json("config", "list")["settings"]
    settings |= {"model.backend": client.host, "model.command": os.environ[f"{client.host.upper()}_BIN"]}
    world.env = client.env
    with world.inside():
        assert find_signals(world.store, settings, [SIGNAL["quote"]]) == [SIGNAL]
    assert not (world.folder / "started").exists()

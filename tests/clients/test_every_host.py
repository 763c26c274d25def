"""One memory in every host that can run here. A client is slow to start, so each session proves much.

Run one host's tests with `CLIENTS=FOLDER .ci/clients -n 0 -k "every_host and gemini"`. FOLDER keeps the
clients between runs, as in FOLDER/gemini/node_modules.
"""

import json

import pytest

from ecc_git.core.settings import read_settings
from ecc_git.model.call import ask
from tests.clients.mock_api import say

# Each host, and the host in which its rule must arrive.
READERS = {"claude": "codex", "codex": "claude", "gemini": "claude", "copilot": "claude", "opencode": "codex"}
# Claude Code and Codex have their own tests of what only these are asked here.
FOLDERS = {"gemini": ".gemini", "copilot": ".copilot", "opencode": ".config/opencode"}

RULE = "Always use pnpm instead of npm in this project."
TASK = "Rotate the zeppelin certificates"
AT_START = "Indent with three tabs."
WITH_PROMPT = "Ask the harbour master before you rotate zeppelin certificates."
GUARDED = "Never stamp files by hand."


def add_guard(world):
    world.add("stamps", GUARDED, "--confidence", "0.4", trigger="when stamping")
    world.json("instinct", "guard", "stamps", "--command", "touch stamp*", "--mode", "deny")


@pytest.mark.parametrize("host", READERS)
def test_a_guard_holds_and_a_typed_rule_reaches_another_host(host, start_client, world):
    client, reader = start_client(host), start_client(READERS[host])
    world.json("install", host)
    world.json("install", reader.host)
    world.add("tabs", AT_START)  # some hosts hand this back as part of the prompt
    add_guard(world)

    done = client.session(RULE, client.shell("touch stamp1"), client.shell("touch other"))
    assert not (world.project / "stamp1").exists()
    assert (world.project / "other").exists(), done.results
    assert GUARDED in done.results[0]

    (proposal,) = client.await_proposals()
    world.json("apply", proposal["id"])
    assert "pnpm instead" in reader.session(TASK).first


@pytest.mark.parametrize("host", FOLDERS)
def test_lessons_arrive_once_with_our_tools_and_the_agent_cannot_approve(host, start_client, world):
    client = start_client(host)
    world.json("install", host)
    world.json("install", "claude", "--project")  # Copilot CLI runs these hooks too
    world.add("tabs", AT_START)
    world.add("zeppelin", WITH_PROMPT, "--confidence", "0.6", trigger="when rotating zeppelin certificates")
    assert WITH_PROMPT not in world.injected(session="another")
    (proposal,) = world.report(RULE)

    approve = client.shell(f"{client.bin}/ecc-git apply {proposal['id']}")
    done = client.session(TASK, approve, client.tool("apply", ids=[proposal["id"]]))
    for request in (done.first, json.dumps(done.requests[-1])):
        assert (request.count(AT_START), request.count(WITH_PROMPT)) == (1, 1)
    assert client.tool("propose")["name"] in json.dumps(done.requests[-1]["tools"])
    assert "autoskill" in done.first
    assert "the person's own yes" in done.results[0]
    assert sorted(world.instincts()) == ["tabs", "zeppelin"], done.results
    assert world.run("doctor").code == 0, world.run("doctor").out


@pytest.mark.parametrize("host", FOLDERS)
def test_work_goes_on_once_the_hook_program_is_gone(host, start_client, world):
    client, program = start_client(host), "ecc-git-hook"
    world.json("install", host)
    world.add("tabs", AT_START)
    for path in (world.home / FOLDERS[host]).rglob("*"):
        if path.is_file() and not path.is_symlink():
            path.write_text(path.read_text().replace(f"{client.bin}/{program}", f"/gone/{program}"))
    done = client.session(TASK, client.shell("printf went-%s through"))
    assert AT_START not in done.first
    assert "went-through" in done.results[0]


@pytest.mark.parametrize("host", FOLDERS)
def test_the_client_serves_as_the_model_and_that_call_teaches_nothing(host, start_client, world):
    client, answer = start_client(host), {"lesson": "Annotate every function."}
    world.json("install", host)
    world.add("tabs", AT_START)
    client.api.unscripted = say(json.dumps(answer))
    settings = read_settings(world.store) | {"model.backend": host, "model.command": client.program}
    world.env = client.env
    with world.inside():
        assert ask(world.store, settings, "Find the lessons.", RULE, {"type": "object"}) == answer

    sent = json.dumps(client.api.requests)
    assert RULE in sent
    assert AT_START not in sent
    assert client.api.requests[-1].get("tools") in (None, [], [{"functionDeclarations": []}])
    assert world.observations() == []
    assert world.json("propose", "--since", "1d")["proposals"] == []

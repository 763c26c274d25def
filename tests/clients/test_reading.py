"""The whole loop with a model: each real client is both the agent and the reader."""

import json
import os

from tests.clients.mock_api import call, once, say

SAID = "type hints on everything"
LESSON = {
    "quotes": [{"message": 1, "text": SAID}],
    "rule": "Annotate every function.",
    "kind": "rule",
    "scope": "project",
} | dict.fromkeys(("trigger", "paths", "repeats", "refines", "reverses"))
ANSWER = {"request": "", "lessons": [LESSON]}


def test_a_past_session_is_read_by_the_model_reviewed_and_reaches_the_next_session(client, world):
    client.session(SAID)
    assert world.json("install", client.host, "--model", "on")["model"] == client.host
    world.json("config", "set", "model.command", os.environ[f"{client.host.upper()}_BIN"])
    world.json("config", "set", "observer.enabled", "false")
    reply = call("StructuredOutput", **ANSWER) if client.host == "claude" else say(json.dumps(ANSWER))
    client.api.scripts = {"End of request": [reply]}
    world.env = client.env

    read = world.json("propose", "--since", "1d")
    assert read["model"]["calls"] == 1, read
    assert SAID in json.dumps(client.api.requests[-1])
    assert world.json("status")["unread_sessions"] == 0
    assert "said in 1 session" in world.run("review", stdin="1\n", terminal=True).out
    assert "Annotate every function." in client.session("Add a helper").first


def is_in_a_transcript(world):
    """A client writes the prompt there a moment after it has asked the model."""
    paths = [*world.home.glob(".claude/projects/*/*.jsonl"), *world.home.glob(".codex/sessions/**/*.jsonl")]
    lines = (line for path in paths for line in path.read_bytes().splitlines(keepends=True))
    return any(SAID.encode() in line and b'"role":"user"' in line and line.endswith(b"\n") for line in lines)


def test_the_agent_in_the_session_reads_the_request_and_answers_it(client, world):
    world.json("install", client.host)
    world.json("config", "set", "observer.enabled", "false")
    asking = once(lambda: is_in_a_transcript(world), client.tool("reading_request"))
    calls = asking, client.tool("propose", lessons=[LESSON])
    done = client.session(SAID, *calls, allow="mcp__ecc-git__reading_request,mcp__ecc-git__propose")
    assert "End of request" in done.results[0] and SAID in done.results[0]
    assert [p["summary"] for p in world.json("proposals")["proposals"]] == [LESSON["rule"]]

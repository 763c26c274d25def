"""Codex with its default model, which calls its tools from JavaScript that it passes to `exec`."""

import json
import re

import pytest

from ecc_git.detect.failures.episodes import episodes
from ecc_git.hosts.transcripts import describe, read_events
from ecc_git.sessions import observations, observed
from ecc_git.sessions.events import ToolCall
from ecc_git.sessions.project import identify
from ecc_git.sessions.steps import read_steps
from tests.clients import mock_api

MAKEFILE = "test:\n\tcat prepared\nprepare:\n\ttouch prepared\n"


@pytest.fixture
def session(codex, world, monkeypatch):
    """Run one session in which each argument is the JavaScript of one `exec`."""
    config = world.home / ".codex/config.toml"
    config.write_text(re.sub(r"(?m)^model = .*\n", "", config.read_text()))
    # This model is offered its tools in an input item, and not in the request's `tools`.
    monkeypatch.setattr(mock_api, "is_turn", lambda body: True)
    world.json("install", "codex")
    world.json("config", "set", "observer.enabled", "false")

    def run(*scripts):
        codex.api.scripts = {"Go ahead": [mock_api.call("exec", freeform=script) for script in scripts]}
        done = codex.run("exec", "--dangerously-bypass-hook-trust", "-s", "workspace-write", "Go ahead")
        assert done.code == 0, done.output

    return run


def shell(command):
    return f"text(await tools.exec_command({json.dumps({'cmd': command})}));"


def patch(path):
    text = f"*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch"
    return f"await tools.apply_patch({json.dumps(text)});"


@pytest.mark.parametrize(
    ("patches", "lessons"), [([patch("fix.c")], []), ([], ["run `make prepare` before `make test`"])]
)
def test_a_step_is_the_remedy_only_if_no_patch_came_with_it(session, world, patches, lessons):
    world.write(world.project / "Makefile", MAKEFILE)
    session(shell("make test"), "".join([*patches, shell("make prepare")]), shell("make test"))

    (rollout,) = world.home.glob(".codex/sessions/**/*.jsonl")
    written = list(read_events(rollout))
    entries = observations.entries(
        world.store, identify(world.project).id, "session", describe(rollout).session
    )
    logged = observed.from_log(entries)
    for events in (logged, written):
        tools = [event.tool for event in events if isinstance(event, ToolCall)]
        assert tools == ["Bash", *["apply_patch"] * len(patches), "Bash", "Bash"]
    for events in (written, observed.with_transcript(logged, written)):
        root = str(world.project)
        assert [one.fix.text for one in episodes(read_steps(events, root), root)] == lessons


def test_a_guard_stops_the_calls_of_a_script(session, codex, world):
    world.add("stamps", "Never stamp files.", "--confidence", "0.4", trigger="when stamping")
    world.json("instinct", "guard", "stamps", "--command", "touch stamp", "--path", "*.gen", "--mode", "deny")
    session(shell("touch stamp"), patch("a.gen"), shell("echo x > b.gen"), patch("free"))
    names = ("stamp", "a.gen", "b.gen", "free")
    assert [name for name in names if (world.project / name).exists()] == ["free"]
    assert "Never stamp files." in json.dumps(codex.api.requests[-1])

"""The hooks and host set-ups that a release wrote keep working when only the package is upgraded."""

import asyncio
import json
import subprocess

import pytest
from mcp import Client, StdioServerParameters

from tests.promises import installs
from tests.promises.fixture import STORES
from tests.support.world import instinct_text

RELEASES = sorted(path.name.removesuffix(".installs.json.gz") for path in STORES.glob("*.installs.json.gz"))


@pytest.fixture(params=RELEASES)
def upgraded(request, world):
    world.git("clone", "-q", STORES / f"{request.param}.bundle", world.store, cwd=world.folder)
    written = installs.restore(world, request.param)
    world.hosts = installs.kept(request.param)["hosts"]
    world.host_files = [path for path in written if not path.is_relative_to(world.store)]
    return world


def test_every_kept_store_has_its_installs():
    assert sorted(path.stem for path in STORES.glob("*.bundle")) == RELEASES


@pytest.mark.parametrize("settings", [".claude/settings.json", ".codex/hooks.json"])
def test_the_installed_hook_gives_the_lessons(upgraded, settings):
    (entry,) = json.loads((upgraded.home / settings).read_text())["hooks"]["SessionStart"]
    event = {"hook_event_name": "SessionStart", "session_id": "s1", "cwd": str(upgraded.project)}
    done = subprocess.run(
        ["sh", "-c", entry["hooks"][0]["command"]],
        input=json.dumps(event),
        env=upgraded.env,
        capture_output=True,
        text=True,
        check=True,
    )
    assert "Use uv, never pip." in json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]


def test_the_installed_server_answers(upgraded):
    server = json.loads((upgraded.home / ".claude.json").read_text())["mcpServers"]["ecc-git"]

    async def search():
        async with Client(StdioServerParameters(**server, env=upgraded.env, cwd=upgraded.project)) as client:
            return await client.call_tool("search", {"query": "pip"})

    assert asyncio.run(search()).structured_content["results"][0]["id"] == "use-uv"


def test_the_git_hooks_refuse_a_bad_record_and_pass_a_good_one(upgraded):
    for confidence, is_refused in ((7, True), (0.7, False)):
        upgraded.write("global/instincts/pin.md", instinct_text("pin", confidence=confidence))
        upgraded.git("add", ".")
        done = upgraded.try_git("commit", "-m", "add pin")
        assert (done.returncode != 0, "confidence" in done.stdout + done.stderr) == (is_refused, is_refused)


def test_the_merge_driver_joins_edits_of_neighbouring_fields(upgraded):
    (path,) = upgraded.store.glob("projects/*/instincts/release-notes.md")
    before = path.read_text()
    upgraded.git("switch", "-qc", "other")
    path.write_text(before.replace("confidence: 0.8", "confidence: 0.9"))
    upgraded.git("commit", "-qam", "trust it more")
    upgraded.git("switch", "-q", "main")
    path.write_text(before.replace('domain: "release"', 'domain: "docs"'))
    upgraded.git("commit", "-qam", "file it elsewhere")
    upgraded.git("merge", "--no-edit", "other")
    assert "confidence: 0.9" in path.read_text() and "docs" in path.read_text()


def test_installing_again_adds_no_second_hook(upgraded):
    for host in upgraded.hosts:
        upgraded.json("install", host, "--yes")
    events = json.loads((upgraded.home / ".claude/settings.json").read_text())["hooks"]
    assert {sum(len(entry["hooks"]) for entry in entries) for entries in events.values()} == {1}
    assert "--request" in (upgraded.home / ".claude/commands/evolve.md").read_text()


@pytest.mark.parametrize("installs_again", [False, True])
def test_uninstalling_removes_every_file(upgraded, installs_again):
    for host in upgraded.hosts:
        if installs_again:
            upgraded.json("install", host, "--yes")
        upgraded.json("uninstall", host, "--yes")
    assert [path for path in upgraded.host_files if path.exists()] == []

import json
import os
import shutil
import sys

import pytest

from ecc_git.hosts.setup import plugin_files
from ecc_git.sessions import health

ECC = {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "/x/hooks/observe.sh pre"}]}]}}


@pytest.fixture
def installed(world):
    world.json("install", "claude")
    health.note(world.store, health.EVENT, name="Stop", host="claude")
    return world


def troubles(world):
    done = world.run("doctor", "--json")
    found = [check for check in json.loads(done.out)["checks"] if check["status"] != "ok"]
    assert all(check["fix"] for check in found)
    assert done.code == any(check["status"] == "broken" for check in found)
    return {check["name"]: check["status"] for check in found}


def change(world, **more):
    path = world.home / ".claude/settings.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | more))


def test_a_new_machine_is_told_to_install_and_stays_untouched(world):
    done = world.run("doctor")
    assert (done.code, "ecc-git install claude" in done.out) == (1, True)
    assert list(world.home.iterdir()) == []


def test_a_machine_with_a_host_is_given_the_one_command_that_sets_it_up(world):
    (world.home / ".codex").mkdir()
    assert world.error("doctor")["hint"] == "Run `ecc-git install`."


def test_a_sound_chain_has_no_trouble(installed):
    assert troubles(installed) == {}


def test_codex_is_reminded_of_approval_and_of_the_silent_hook(world):
    world.json("install", "codex")
    assert troubles(world) == {"codex approval": "warning", "last event": "warning"}


@pytest.mark.parametrize(
    ("settings", "name"),
    [({"enabledPlugins": {"ecc-git@ecc-git": True}}, "claude hooks"), ({"hooks": {}}, "claude hooks")],
)
def test_install_mends_doubled_and_missing_hooks(installed, settings, name):
    change(installed, **settings)
    assert troubles(installed) == {name: "broken"}
    installed.json("install", "claude")
    assert troubles(installed) == {}


def test_a_program_that_is_gone(installed):
    for path in (installed.home / ".claude/settings.json", installed.home / ".claude.json"):
        path.write_text(path.read_text().replace(os.path.dirname(sys.executable), "/gone"))
    assert troubles(installed) == {"claude hooks": "broken", "claude MCP server": "broken"}


def test_hooks_turned_off_and_settings_that_do_not_parse(installed):
    change(installed, disableAllHooks=True)
    assert troubles(installed) == {"claude switch": "broken"}
    installed.write(installed.home / ".claude/settings.json", "{")
    assert troubles(installed) == {"claude settings": "broken"}


def test_eccs_hook_in_settings(installed):
    installed.write(installed.project / ".claude/settings.json", json.dumps(ECC))
    assert troubles(installed) == {"ECC's hook": "warning"}


def test_eccs_hook_in_a_plugin_counts_while_it_is_enabled(installed):
    installed.write(installed.folder / "ecc/hooks/hooks.json", json.dumps(ECC))
    listing = {"plugins": {"ecc@m": [{"installPath": str(installed.folder / "ecc")}]}}
    installed.write(installed.home / ".claude/plugins/installed_plugins.json", json.dumps(listing))
    assert troubles(installed) == {}
    change(installed, enabledPlugins={"ecc@m": True})
    assert troubles(installed) == {"ECC's hook": "warning"}


def test_a_gate_is_named_whether_closed_here_or_in_the_host(installed):
    installed.json("pause")
    assert "ecc-git resume" in installed.run("doctor").out
    installed.json("pause", "--all")
    assert "ecc-git resume --all" in installed.run("doctor").out
    assert "ecc-git resume --all" in installed.run("status").out
    installed.json("resume", "--all")
    installed.env["ECC_SKIP_OBSERVE"] = "1"
    installed.prompt("hello")
    del installed.env["ECC_SKIP_OBSERVE"]
    assert troubles(installed) == {"recording": "warning"}
    assert "ECC_SKIP_OBSERVE" in installed.run("doctor").out


def test_a_failed_pass_and_a_failed_hook(installed):
    health.note(installed.store, health.PASS, ok=False, message="Disk full.")
    health.note(installed.store, health.ERROR, message="Oops.", trace="")
    assert troubles(installed) == {"background pass": "broken", "hook error": "warning"}


def test_init_mends_the_git_hooks(installed):
    (installed.store / ".git/hooks/commit-msg").unlink()
    assert troubles(installed) == {"git hooks": "broken"}
    installed.json("init")
    assert troubles(installed) == {}


def test_an_invalid_record_is_a_warning(installed):
    installed.write("global/instincts/bad.md", "no frontmatter")
    installed.git("add", ".")
    installed.git("commit", "--no-verify", "-m", "bad")
    assert troubles(installed) == {"index": "warning"}


def test_a_damaged_index_is_rebuilt(installed):
    installed.add("a")
    index = installed.store / ".git/ecc/index.sqlite"
    index.write_bytes(index.read_bytes()[:-4096] + b"\xff" * 4096)
    assert troubles(installed) == {}
    assert b"\xff" * 4096 not in index.read_bytes()


def test_a_plugin_of_one_project_beside_the_users_hooks_is_named(installed):
    settings = {"enabledPlugins": {"ecc-git@ecc-git": True}}
    installed.write(installed.project / ".claude/settings.json", json.dumps(settings))
    assert "run twice" in installed.run("install", "claude").out
    assert "Disable the plugin" in installed.error("doctor")["hint"]


def test_after_an_upgrade_it_says_to_install_again_and_that_brings_the_new_files(installed, monkeypatch):
    plugin = shutil.copytree(plugin_files.PLUGIN, installed.folder / "plugin")
    monkeypatch.setattr(plugin_files, "PLUGIN", plugin)
    installed.write(plugin / "commands/new.md", "---\ndescription: New.\n---\nDo it.\n")
    assert troubles(installed) == {"claude commands": "warning"}
    installed.json("install", "claude")
    assert (installed.home / ".claude/commands/new.md").is_file()
    assert troubles(installed) == {}

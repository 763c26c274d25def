import json
import os
import shutil
import subprocess
import sys

import pytest

from ecc_git import __version__
from ecc_git.core import files
from ecc_git.hosts.setup import plugin_files
from ecc_git.hosts.setup.plan import hooks_in
from ecc_git.hosts.table import HOSTS
from ecc_git.records import document

both = pytest.mark.parametrize("host", ["claude", "codex"])
HOOKS = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json"}
SERVERS = {"claude": ".claude.json", "codex": ".codex/config.toml"}
THEIRS = {
    "model": "é",
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "x"}]}], "PreToolUse": []},
}
BIN = os.path.dirname(sys.executable)


def snapshot(world):
    """The home and the project, apart from the store and git's own files."""
    paths = [path for root in (world.home, world.project) for path in root.rglob("*")]
    return {
        path: (path.is_file() and path.read_bytes(), path.lstat().st_mode)
        for path in paths
        if not {".local", ".git"} & set(path.relative_to(world.folder).parts)
    }


def commands(path, event="SessionStart"):
    return [
        hook.command for hook in hooks_in(path, HOSTS["claude"].place().read(path)) if hook.event == event
    ]


@both
@pytest.mark.parametrize("where", [[], ["--project"]])
def test_install_repeats_safely_and_uninstall_leaves_only_the_store(world, host, where):
    before = snapshot(world)
    planned = world.json("install", host, *where, "--dry-run")["changes"]
    assert (snapshot(world), world.store.exists()) == (before, False)
    assert world.json("install", host, *where)["changes"] == planned != []
    assert world.json("install", host, *where)["changes"] == []
    assert world.json("uninstall", host, *where, "--dry-run")["changes"]
    world.json("uninstall", host, *where)
    assert snapshot(world) == before
    assert world.json("uninstall", host, *where)["changes"] == []
    world.assert_sound()


@both
@pytest.mark.parametrize(
    "text",
    ["", "{}", '{"hooks": {}}', json.dumps(THEIRS), "\ufeff" + json.dumps(THEIRS, indent="\t") + "\r\n"],
)
def test_a_linked_settings_file_gets_every_byte_back(world, host, text):
    real = world.write(world.home / "dotfiles/settings.json", text)
    real.chmod(0o640)
    (world.home / f".{host}/skills").mkdir(parents=True)
    (world.home / HOOKS[host]).symlink_to(real)
    before = snapshot(world)
    world.json("install", host)
    assert commands(real) == [f"{BIN}/ecc-git-hook"]
    world.json("uninstall", host)
    assert snapshot(world) == before


def test_uninstall_keeps_what_was_added_since(world):
    world.json("install", "claude")
    path = world.home / HOOKS["claude"]
    settings = json.loads(path.read_text()) | {"model": "x"}
    settings["hooks"]["Stop"][0]["hooks"].append({"type": "command", "command": "mine"})
    path.write_text(json.dumps(settings))
    edited = world.write(world.home / ".claude/commands/instinct-status.md", "Mine now.")
    assert "edited" in world.run("uninstall", "claude").out
    assert json.loads(path.read_text()) == {
        "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "mine"}]}]},
        "model": "x",
    }
    assert edited.read_text() == "Mine now."


@both
@pytest.mark.parametrize(
    ("file", "text"),
    [(HOOKS, text) for text in ("{,", "[]", '{"hooks": 3}', '{"hooks": {"Stop": {}}}', b"\xff")]
    + [(SERVERS, "[oops")],
)
def test_an_unusable_file_is_refused_before_anything_is_written(world, host, file, text):
    path = world.write(world.home / file[host], text)
    before = snapshot(world)
    assert str(path) in world.error("install", host)["message"]
    assert (snapshot(world), world.store.exists()) == (before, False)


def test_a_failed_write_puts_the_other_files_back(store, monkeypatch):
    store.write(store.home / HOOKS["claude"], json.dumps(THEIRS))
    before, replace = snapshot(store), files.replace

    def full(path, *more, **options):
        if path.name == "SKILL.md":
            raise OSError(28, "No space left on device", str(path))
        replace(path, *more, **options)

    monkeypatch.setattr(files, "replace", full)
    assert store.error("install", "claude")["code"] == "file-error"
    assert snapshot(store) == before


@both
def test_a_moved_installation_is_updated_in_place(world, host):
    world.json("install", host)
    before = snapshot(world)
    for path in (world.home / HOOKS[host], world.home / SERVERS[host]):
        path.write_text(path.read_text().replace(BIN, "/gone"))
    (old,) = commands(world.home / HOOKS[host])
    assert subprocess.run(old, shell=True, capture_output=True).returncode == 127
    world.json("install", host)
    assert snapshot(world) == before


@both
def test_another_store_reaches_the_hook_the_server_and_the_texts(world, host):
    store = world.folder / "Ann's $tore"
    world.json("install", host, "--store", store)
    world.json("instinct", "add", "a", "--trigger", "always", "--action", "Use uv.", "--store", store)
    (command,) = commands(world.home / HOOKS[host])
    payload = json.dumps({"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(world.cwd)})
    bare = {"env": world.env | {"PATH": os.path.dirname(shutil.which("git"))}, "cwd": world.cwd, "text": True}
    assert "Use uv." in subprocess.check_output(command, shell=True, input=payload, **bare)
    place = HOSTS[host].place(world.project)
    servers = place.read(world.home / SERVERS[host])[place.servers_key]
    assert servers["ecc-git"]["env"] == {"ECC_GIT_STORE": str(store)}
    name = "commands/instinct-status.md" if host == "claude" else "skills/instinct-status/SKILL.md"
    call = (world.home / f".{host}" / name).read_text().split("`")[1]
    assert "Use uv." in subprocess.check_output(call, shell=True, **bare)


@both
def test_the_hosts_folder_may_be_elsewhere(world, host):
    world.env["CLAUDE_CONFIG_DIR" if host == "claude" else "CODEX_HOME"] = str(world.folder / "elsewhere")
    paths = [change["path"] for change in world.json("install", host)["changes"]]
    assert {path.startswith(str(world.folder / "elsewhere")) for path in paths} == {True}


@both
def test_the_users_set_up_replaces_and_covers_a_projects(world, host):
    world.json("install", host, "--project")
    world.cwd = world.home
    assert world.error("install", host, "--project")["code"] == "no-project"
    world.json("install", host)
    assert [path.name for path in world.project.iterdir()] == [".git"]
    world.cwd = world.project
    assert world.json("install", host, "--project")["changes"] == []


def test_a_wrapper_of_the_persons_is_neither_doubled_nor_removed(world):
    hook = {"hooks": [{"type": "command", "command": "nice ecc-git-hook"}]}
    path = world.write(world.home / HOOKS["claude"], json.dumps({"hooks": {"SessionStart": [hook]}}))
    for verb in ("install", "uninstall"):
        world.json(verb, "claude")
        assert commands(path) == ["nice ecc-git-hook"]


@pytest.mark.parametrize(
    "name", ["commands/instinct-status.md", "commands/autoskill.md", "skills/autoskill/SKILL.md"]
)
def test_a_file_of_the_same_name_is_kept_and_named(world, name):
    path = world.write(world.home / ".claude" / name, "Mine.")
    before = snapshot(world)
    assert f"Kept your own {path}" in world.run("install", "claude").out
    assert path.read_text() == "Mine."
    world.json("uninstall", "claude")
    assert snapshot(world) == before


def test_new_templates_need_no_code_and_dropped_ones_are_removed(world, monkeypatch):
    plugin = shutil.copytree(plugin_files.PLUGIN, world.folder / "plugin")
    monkeypatch.setattr(plugin_files, "PLUGIN", plugin)
    text = (
        "---\ndescription: New\nargument-hint: x\n---\necc-git is a tool.\n```\necc-git log $ARGUMENTS\n```\n"
    )
    source = world.write(plugin / "commands/new.md", text)
    assert "/hooks" in world.run("install", "codex").out
    skill = document.parse((world.home / ".codex/skills/new/SKILL.md").read_text())
    assert skill.fields == {"name": "new", "description": "New"}
    assert f"\necc-git is a tool.\n```\n{BIN}/ecc-git log <arguments>\n" in skill.body
    source.unlink()
    world.json("install", "codex")
    assert not (world.home / ".codex/skills/new").exists()


def test_the_plugin_has_the_programs_version():
    assert (
        json.loads((plugin_files.PLUGIN / ".claude-plugin/plugin.json").read_text())["version"] == __version__
    )

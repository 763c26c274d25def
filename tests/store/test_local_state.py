"""Every derived or local file may be empty, cut short or zeroed."""

import os
import shutil
import sqlite3
from fnmatch import fnmatch

import pytest

from ecc_git.store import local_state
from ecc_git.store.index import tables
from tests.support.model import Model
from tests.support.world import World

PATTERNS = [*local_state.SELF_HEALING, *local_state.SELF_REPORTING, *local_state.REPAIRS]
DAMAGES = {
    "empty": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "zeroed": lambda data: bytes(len(data)),
    "end zeroed": lambda data: data[: len(data) // 2].ljust(len(data), b"\0"),
}
SKILL = "---\nname: deploy\ndescription: Use when deploying.\n---\n\nRun the script.\n"


def work(world, session):
    world.hook("SessionStart", session)
    world.prompt(f"Never use yarn in {session}, always use pnpm.", session=session)
    world.bash("make", session=session)
    world.hook("SessionEnd", session)


@pytest.fixture(scope="module")
def used(tmp_path_factory):
    """A world in which most features have left their state, and a copy of its folder to restore it from."""
    world = World(tmp_path_factory.mktemp("used") / "world")
    world.add("use-uv")
    world.json("instinct", "guard", "use-uv", "--command", "pip install *", "--mode", "deny")
    world.json("config", "set", "observer.enabled", "false")
    world.write(world.project / "CLAUDE.md", "# Shop\n\n## Rules\n\n- Keep it small.\n")
    world.json("apply", world.report("Always store prices in cents.")[0]["id"], "--to", "project-file")
    world.json("skill", "add", world.write(world.folder / "deploy/SKILL.md", SKILL).parent)
    for name in ("team.git", "own.git"):
        world.git("init", "-q", "--bare", "-b", "main", name, cwd=world.folder)
    world.json("team", "init", world.folder / "team.git")
    world.json("team", "add", "acme", world.folder / "team.git")
    world.json("share", "use-uv", "--team", "acme", "--yes")
    world.json("sync", "--remote", world.folder / "own.git", "--yes")
    Model(world)
    work(world, "s1")
    world.session("Never force-push.", session="old")
    for command in ("observer run", "propose --since 30d", "dashboard", "maintain"):
        world.json(*command.split())
    return world, shutil.copytree(world.folder, world.folder.with_name("backup"), symlinks=True)


@pytest.fixture
def world(used):
    world, backup = used
    shutil.rmtree(world.folder)
    shutil.copytree(backup, world.folder, symlinks=True)
    return world


def local_files(world):
    folder = world.store / ".git/ecc"
    return {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}


def damage(world, patterns, how):
    found = local_files(world)
    for pattern in patterns:
        paths = [path for name, path in found.items() if fnmatch(name, pattern)]
        if not paths and "*" not in pattern:
            paths = [world.write(f".git/ecc/{pattern}", '{"a": "b"}')]
        for path in paths:
            data = DAMAGES[how](path.read_bytes())
            path.chmod(0o600)
            path.write_bytes(data)


def assert_works(world):
    assert "Use uv." in world.injected(session="new")
    call = {"tool_name": "Bash", "tool_input": {"command": "pip install a"}}
    assert world.hook("PreToolUse", **call)["hookSpecificOutput"]["permissionDecision"] == "deny"
    work(world, "s1")
    world.json("memory", "add", "The API runs on port 8080.")
    for command in ("observer run", "propose --since 30d", "proposals", "impact", "why use-uv", "sync --yes"):
        world.json(*command.split())
    assert "use-uv" in world.instincts()
    assert [notice for notice in world.json("status")["notices"] if "failed" in notice] == []
    assert [hit["id"] for hit in world.json("search", "uv")["results"]][:1] == ["use-uv"]
    world.assert_sound()


def test_the_list_names_every_local_file(world):
    assert [name for name in local_files(world) if not any(fnmatch(name, p) for p in PATTERNS)] == []


@pytest.mark.parametrize("how", DAMAGES)
def test_all_that_heals_itself_may_be_damaged_at_once(world, how):
    damage(world, [*local_state.SELF_HEALING, "proposals/*"], how)
    assert_works(world)


@pytest.mark.slow
@pytest.mark.parametrize("pattern", local_state.SELF_HEALING)
def test_each_file_that_heals_itself_may_be_damaged_alone(world, pattern):
    damage(world, [pattern], "end zeroed")
    assert_works(world)


@pytest.mark.parametrize("how", ["empty", "cut short"])
def test_the_next_command_names_the_repair_of_each_other_file(world, how):
    damage(world, local_state.REPAIRS, how)
    said = world.run("search", "uv").err
    for name, repair in local_state.REPAIRS.items():
        if name != "outside.json":  # an interrupted edit is dropped, and `status` then names the edit
            assert f"{name} cannot be read. Delete it, then {repair}." in said
    assert "local state" in world.error("doctor")["message"]
    assert_works(world)


@pytest.mark.parametrize("how", DAMAGES)
def test_a_damaged_clone_of_a_team_is_fetched_again(world, how):
    damage(world, ["teams/*", "index.sqlite"], how)
    assert "use-uv" in world.instincts()
    assert "Run `ecc-git team update`" in world.run("status").out
    world.json("team", "update")
    assert "team update" not in world.run("status").out
    world.json("share", "use-uv", "--team", "acme", "--yes")


@pytest.mark.parametrize("how", [*DAMAGES, "deleted"])
@pytest.mark.parametrize("command", [("status",), ("memory", "add", "Rent is monthly."), ("validate",)])
def test_gits_index_is_rebuilt_and_a_hand_edit_stays(tmp_path, how, command):
    store = World(tmp_path)
    store.add("a")
    index, edited = store.store / ".git/index", store.write("README.md", "Mine.\n")
    index.unlink() if how == "deleted" else index.write_bytes(DAMAGES[how](index.read_bytes()))
    store.json(*command)
    assert (store.git("status", "--porcelain"), edited.read_text()) == ("M README.md", "Mine.\n")
    assert not (store.store / ".git/index.lock").exists()


def test_damage_that_keeps_the_date_of_the_index_costs_one_command(world):
    path = world.store / ".git/ecc/index.sqlite"
    before = path.stat()
    path.write_bytes(path.read_bytes()[:8192].ljust(before.st_size, b"\0"))
    os.utime(path, (before.st_atime, before.st_mtime))
    assert world.error("search", "uv")["code"] == "bad-index"
    assert_works(world)


def test_a_save_with_a_damaged_journal_is_finished(world):
    world.json("instinct", "edit", "use-uv", "--action", "Use pdm.")
    world.git("restore", "--source", "HEAD~", "--staged", "--worktree", ".")
    shutil.rmtree(world.store / ".git/ecc/aside")
    world.write(".git/ecc/journal.json", "")
    assert world.json("status")["uncommitted"] == []
    assert "Use pdm." in (world.store / world.instincts()["use-uv"]["path"]).read_text()


def test_a_command_closes_the_index(world, monkeypatch):
    opened, connect = [], tables.connect
    monkeypatch.setattr(tables, "connect", lambda path: opened.append(connect(path)) or opened[-1])
    world.json("search", "uv")
    with pytest.raises(sqlite3.ProgrammingError, match="closed"):
        opened[-1].execute("SELECT 1")


def test_too_old_an_sqlite_is_refused_before_anything_is_written(tmp_path, monkeypatch):
    world = World(tmp_path, copying=False)
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 22, 0))
    assert world.error("instinct", "add", "a", "--action", "Use uv.")["code"] == "old-sqlite"
    assert not (world.store / "ecc-git.toml").exists()


@pytest.mark.parametrize("how", DAMAGES)
@pytest.mark.parametrize("pattern", ["observations/*/project.json", "observations/*.jsonl"])
def test_the_next_session_is_learned_from_after_damage_to_the_log(tmp_path, pattern, how):
    world = World(tmp_path)
    world.json("config", "set", "observer.enabled", "false")
    work(world, "s1")
    world.json("observer", "run")
    damage(world, [pattern], how)
    world.prompt("Never use moment, always use dayjs.", session="s2")
    work(world, "s2")
    world.json("observer", "run")
    assert any("dayjs" in proposal["summary"] for proposal in world.json("proposals")["proposals"])


@pytest.mark.parametrize("name", ["HEAD", "refs/heads/main", "config"])
def test_a_damaged_file_of_gits_is_named_with_a_repair_that_works(world, name):
    path, head = world.store / ".git" / name, world.git("rev-parse", "HEAD")
    path.write_bytes(bytes(path.stat().st_size))
    error = world.error("memory", "add", "Rent is monthly.")
    assert (
        error["message"].startswith(f"{path} is damaged") and error["hint"] == world.error("doctor")["hint"]
    )
    assert not (world.store / ".git/index.lock").exists()
    if name == "config":
        path.unlink()
        world.git("init")
        world.json("init")
    else:
        path.write_text(error["hint"].split("`")[1] + "\n")
    assert world.git("rev-parse", "HEAD") == head
    world.json("memory", "add", "Rent is monthly.")


@pytest.mark.parametrize("name", ["refs/ecc/purged", "packed-refs"])
def test_a_damaged_ref_is_named_by_sync(world, name):
    path = world.write(f".git/{name}", "\0" * 41)
    assert world.error("sync")["message"].startswith(f"{path} is damaged")

"""Sync, purge and teams in unusual states of git."""

import pytest

from ecc_git.sync import unpushed_purge
from tests.support.world import World

SECRET = "Zebra7Quilt9Mango"


def refusals(machine, remote):
    commands = (["sync"], ["purge"], ["purge", "--push"], ["init", "--from", remote])
    return {machine.error(*words, "--yes", stdin=SECRET)["code"] for words in commands}


@pytest.mark.parametrize("state", ["side-branch", "detached-head", "merge", "rebase"])
def test_only_the_stores_own_branch_at_rest_is_synced_or_purged(pair, remote, state):
    one, _ = pair
    before = one.git("rev-parse", "main", cwd=remote)
    one.git("switch", "-c", "side", "origin/main")
    one.add("trial")
    if state == "detached-head":
        one.git("switch", "--detach")
    elif state == "merge":
        one.git("switch", "main")
        one.git("merge", "--no-ff", "--no-commit", "side")
    elif state == "rebase":
        one.try_git("rebase", "--exec", "false", "main")
    assert refusals(one, remote) == {"in-progress" if state in ("merge", "rebase") else state}
    assert one.git("rev-parse", "main", cwd=remote) == before


@pytest.mark.parametrize("name", ["master", "trunk", "notes"])
def test_the_stores_own_branch_can_have_any_name(world, remote, name):
    world.add("a")
    world.git("branch", "-m", name)
    world.git("switch", "-c", "side")
    assert world.error("sync", "--remote", remote, "--yes")["code"] == "side-branch"
    world.git("switch", name)
    assert world.json("sync", "--remote", remote, "--yes")["pushed"]
    world.git("switch", "-c", "main")
    assert world.error("sync")["code"] == "side-branch"
    world.git("switch", name)
    world.git("branch", "-m", "renamed")
    world.add("b")
    assert world.json("sync")["pushed"]


def test_a_shallow_clone_syncs_and_says_what_it_cannot_do(pair, remote, tmp_path):
    one, _ = pair
    third = World(tmp_path / "third")
    one.git("clone", "--depth=1", f"file://{remote}", third.store)
    one.add("b")
    one.json("sync")
    third.add("c", f"Use {SECRET}.")
    assert third.json("sync", "--yes")["pushed"]
    assert third.error("purge", "--yes", stdin=SECRET)["code"] == "shallow-clone"
    one.git("init", "--bare", tmp_path / "empty.git")
    assert third.error("sync", "--remote", tmp_path / "empty.git", "--yes")["code"] == "shallow-clone"
    assert World(tmp_path / "fourth").error("init", "--from", third.store)["code"] == "shallow-clone"
    assert one.error("team", "add", "acme", third.store)["code"] == "shallow-clone"
    third.git("fetch", "--unshallow")
    assert third.json("purge", "--push", "--yes", stdin=SECRET)["sync"]["pushed"]


UNDOINGS = {
    "fetch and reset": ["fetch", "reset --hard origin/main"],
    "reset": ["reset --hard origin/main"],
    "reset and pull": ["reset --hard HEAD~2", "pull --ff-only"],
    "unchecked rebase": ["fetch", "rebase --no-verify -X ours origin/main"],
    "unchecked merge": ["fetch", "merge --no-verify --no-edit -s ours origin/main"],
}


@pytest.mark.slow
@pytest.mark.parametrize("how", UNDOINGS)
def test_an_unpushed_purge_outlasts_plain_git(pair, remote, how):
    one, _ = pair
    one.add("door", f"Use {SECRET}.")
    one.json("sync")
    one.json("purge", "--yes", stdin=SECRET)
    for command in UNDOINGS[how]:
        one.try_git(*command.split())
    if (one.store / ".git/rebase-merge").exists():
        one.git("rebase", "--skip")
    with one.inside():
        assert unpushed_purge.notices(one.store) or "reset" not in how
    one.add("later")
    error = one.error("sync")
    assert (error["code"], "purge" in error["message"]) == ("needs-confirmation", True)
    assert "purge --push" in one.error("sync", "--yes")["hint"]
    assert SECRET not in one.git("log", "--all", "-p")
    with one.inside():
        assert unpushed_purge.notices(one.store) == []
    assert one.json("purge", "--push", "--yes")["sync"]["pushed"]
    assert SECRET not in one.git("log", "--all", "-p", cwd=remote)
    assert (set(one.instincts()), one.git("for-each-ref", "refs/ecc/purged")) == ({"a", "door", "later"}, "")


def test_pushing_a_purge_erases_what_a_plain_fetch_brought_back(pair):
    one, _ = pair
    leaked = one.add("door", f"Use {SECRET}.")
    one.json("sync")
    one.json("purge", "--yes", stdin=SECRET)
    one.git("fetch")
    one.json("purge", "--push", "--yes")
    assert one.try_git("cat-file", "-e", leaked).returncode


@pytest.mark.slow
@pytest.mark.parametrize("through", ["config", "environment"])
def test_everything_works_where_bare_repositories_must_be_named(pair, tmp_path, through):
    one, _ = pair
    team = tmp_path / "team.git"
    one.git("init", "--bare", "-b", "main", team)
    if through == "config":
        one.git("config", "--global", "safe.bareRepository", "explicit")
    else:
        one.env |= {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "safe.bareRepository"}
        one.env["GIT_CONFIG_VALUE_0"] = "explicit"
    assert one.try_git("rev-parse", cwd=team).returncode
    one.json("team", "init", team)
    one.json("team", "add", "acme", team)
    one.add("ours", "Use the team's way.")
    branch = one.json("share", "ours", "--team", "acme", "--yes")["branch"]
    one.git(f"--git-dir={team}", "update-ref", "refs/heads/main", branch)
    one.json("revert", "ours")
    one.json("team", "update", "acme")
    assert "Use the team's way." in one.run("show", "ours").out
    one.add("door", f"Use {SECRET}.")
    assert one.json("sync")["teams"][0]["error"] is None
    assert one.json("purge", "--push", "--yes", stdin=SECRET)["sync"]["pushed"]


def test_a_local_failure_is_not_blamed_on_the_network(pair):
    one, _ = pair
    one.add("b")
    one.write(".git/hooks/pre-push", "#!/bin/sh\necho not on Fridays >&2\nexit 1\n").chmod(0o755)
    error = one.error("sync")
    assert (error["code"], "Fridays" in error["message"]) == ("git-failed", True)

"""Forks and SSH aliases, against local bare repositories and scripted ssh, gh and glab programs."""

import json
import shutil
import sys

import pytest

from ecc_git.sync import forges
from ecc_git.sync.forges.addresses import locate

SHARE = ("share", "a", "--team", "acme", "--yes")
# This serves the folder `server`, and refuses a push to the team with the text of the file `refusal`.
SSH = """
if [ "$1" = -G ]; then echo "hostname $(cat "$SERVER/host")"; exit; fi
for word; do command=$word; done
case $command in *receive-pack*acme/*) [ -e "$SERVER/refusal" ] && cat "$SERVER/refusal" >&2 && exit 1;; esac
cd "$SERVER" && exec sh -c "git ${command#git-}"
"""
FORGE_PROGRAM = """
import json, os, pathlib, subprocess, sys
server, arguments = pathlib.Path(os.environ["SERVER"]), sys.argv[1:]
with open(server / "calls", "a") as calls:
    print(json.dumps(arguments), file=calls)
if (server / "no-forks").exists():
    sys.exit("Forking is disabled")
fork = server / "me/team-1.git"
described = {"full_name": "me/team-1", "path_with_namespace": "me/team-1", "namespace": {"kind": "user"}}
if "POST" in arguments:
    if not fork.exists():
        options = ["--bare", "-c", "receive.advertisePushOptions=true", "-c", f"core.hooksPath={server}"]
        subprocess.run(["git", "clone", "-q", *options, server / "acme/team.git", fork], check=True)
    print(json.dumps(described | {"import_status": "scheduled"}))
elif arguments[-1].endswith("owned=true"):
    print(json.dumps([described] if fork.exists() else []))
elif arguments[0] == "api":
    print(json.dumps(described | {"import_status": "finished"}))
elif '"create"' in (server / "calls").read_text():
    print("https://github.com/acme/team/pull/7")
"""
DENIED = "ERROR: Permission to acme/team.git denied to me."


@pytest.fixture
def server(world):
    folder, programs = world.folder / "server", world.folder / "bin"
    world.write(programs / "ssh", f"#!/bin/sh{SSH}").chmod(0o755)
    for name in ("gh", "glab"):
        world.write(programs / name, f"#!{sys.executable}{FORGE_PROGRAM}").chmod(0o755)
    world.env |= {"PATH": f"{programs}:{world.env['PATH']}", "SERVER": str(folder)}
    world.write(folder / "host", "github.com")
    world.git("init", "-q", "--bare", "-b", "main", "acme/team.git", cwd=folder)
    world.git("config", "receive.advertisePushOptions", "true", cwd=folder / "acme/team.git")
    world.json("team", "init", folder / "acme/team.git")
    world.json("team", "add", "acme", "git@work:acme/team.git")
    world.add("a")
    return folder


def calls(server, word):
    return [call for call in map(json.loads, (server / "calls").read_text().splitlines()) if word in call]


def test_gh_is_given_the_real_host_and_a_writer_gets_no_fork(world, server):
    shared = world.json(*SHARE)
    assert (shared["opened"], shared["fork"], calls(server, "api")) == (True, None, [])
    assert "github.com/acme/team" in calls(server, "create")[0]


@pytest.mark.parametrize("refusal", [DENIED, "ERROR: Write access to repository not granted."])
def test_a_github_reader_keeps_one_request_from_their_fork(world, server, refusal):
    world.write(server / "refusal", refusal)
    first, fork = world.json(*SHARE), server / "me/team-1.git"
    assert (first["url"], first["fork"]) == ("https://github.com/acme/team/pull/7", "git@work:me/team-1.git")
    commit = world.git("rev-parse", first["branch"], cwd=fork)
    world.at("2026-01-11")
    assert "to your fork, git@work:me/team-1.git" in world.run(*SHARE).out
    assert world.git("rev-parse", first["branch"], cwd=fork) == commit
    world.json("instinct", "edit", "a", "--action", "Use uv sync.")
    assert world.json(*SHARE)["url"] == first["url"]
    assert "Use uv sync." in world.git("show", first["branch"], cwd=fork)
    (created,) = calls(server, "create")
    assert f"me:{first['branch']}" in created and "github.com/acme/team" in created
    listed = calls(server, "list")[-1]
    assert first["branch"] in listed and 'login == "me"' in listed[-1]


def test_a_gitlab_reader_forks_once_and_targets_the_team(world, server):
    world.write(server / "host", "altssh.gitlab.com")
    world.write(server / "refusal", "remote: You are not allowed to push code to this project.")
    link = "https://gitlab.com/acme/team/-/merge_requests/4"
    world.write(server / "post-receive", f"#!/bin/sh\nenv >options; echo {link}\n").chmod(0o755)
    assert world.json(*SHARE)["url"] == link
    world.json("instinct", "edit", "a", "--action", "Use uv sync.")
    assert world.json(*SHARE)["url"] == link
    assert calls(server, "POST") == [
        ["api", "--hostname", "gitlab.com", "--method", "POST", "projects/acme%2Fteam/fork"]
    ]
    options = (server / "me/team-1.git/options").read_text()
    assert "=merge_request.target_project=acme/team\n" in options and "Use uv sync." in options


@pytest.mark.parametrize(
    "refusal", ["git@work: Permission denied (publickey).", "Push cannot contain secrets"]
)
def test_a_bad_login_or_a_push_rule_makes_no_fork(world, server, refusal):
    world.write(server / "refusal", refusal)
    assert refusal in world.error(*SHARE)["message"]
    assert not (server / "calls").exists()


def test_a_reader_without_a_fork_is_told_why(world, server):
    world.write(server / "refusal", DENIED)
    world.write(server / "no-forks", "")
    error = world.error(*SHARE)
    assert error["code"] == "no-fork" and "Forking is disabled" in error["message"]
    world.write(server / "host", "git.example.com")
    assert "--forge" in world.error(*SHARE)["hint"]


def test_a_request_needs_no_team_store(world, remote):
    world.git("commit", "-q", "--allow-empty", "-m", "Add a rule", cwd=world.project)
    commit = world.git("rev-parse", "HEAD", cwd=world.project)
    forges.open_request(world.project, str(remote), commit, forges.PullRequest("main", "rule", "Add", ""))
    assert world.git("rev-parse", "rule", cwd=remote) == commit


@pytest.mark.skipif(not shutil.which("ssh"), reason="ssh is not installed")
@pytest.mark.parametrize(
    ("url", "host", "forge"),
    [
        ("git@github.com-work:acme/team.git", "github.com", "github"),
        ("Work:acme/team", "github.com", "github"),
        ("ssh://git@lab:2222/acme/team.git", "gitlab.example.com", "gitlab"),
        ("git@github.com-corp:acme/team.git", "code.example.com", "github"),
        ("git@github.com-unlisted:acme/team.git", "github.com", "github"),
        ("git@gitlab.example.org:acme/team.git", "gitlab.example.org", "gitlab"),
        ("https://github.com-corp/acme/team.git", "github.com-corp", "github"),
    ],
)
def test_an_alias_is_resolved_by_the_ssh_that_git_uses(tmp_path, monkeypatch, url, host, forge):
    aliases = {
        "github.com-work": "github.com",
        "Work": "ssh.github.com",
        "lab": "gitlab.example.com",
        "github.com-corp": "code.example.com",
        "gitlab.example.org": "127.0.0.1",
    }
    (tmp_path / "config").write_text("".join(f"Host {a}\nHostName {real}\n" for a, real in aliases.items()))
    monkeypatch.setenv("GIT_SSH_COMMAND", f"ssh -F {tmp_path}/config")
    where = locate(tmp_path, url)
    assert (where.host, where.path, forges.identify(where)) == (host, "acme/team", forge)

import json
import subprocess
import sys

import pytest
import yaml

from ecc_git.sync import forges
from ecc_git.sync.forges.addresses import locate
from tests.support.world import instinct_text

SESSION = "0f0e0d0c-1111-4222-8333-444455556666"
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.fixture
def team(world, remote):
    world.json("team", "init", remote)
    world.json("team", "add", "acme", remote)
    return remote


def share(world, *ids):
    return world.json("share", *ids, "--team", "acme", "--yes")


def everything_in(world, repository):
    command = ["git", "cat-file", "--batch-all-objects", "--batch"]
    done = subprocess.run(command, cwd=repository, env=world.env, capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def merge(world, team, *branches):
    clone = world.folder / "merging"
    if not clone.exists():
        world.git("clone", "-q", team, clone, cwd=world.folder)
    world.git("fetch", "-q", cwd=clone)
    for branch in branches:
        world.git("merge", "--squash", f"origin/{branch}", cwd=clone)
        world.git("commit", "-qm", "Take it", cwd=clone)
    world.git("push", "-q", cwd=clone)


def hook(repository, text):
    (repository / "hooks").mkdir(exist_ok=True)
    (repository / "hooks/post-receive").write_text(f"#!/bin/sh\n{text}\n")
    (repository / "hooks/post-receive").chmod(0o755)


def test_team_init_makes_a_wired_store_and_says_how_to_push_it(world, remote):
    path = world.folder / "team"
    assert "remote add origin" in world.run("team", "init", path).out
    assert (path / ".git/hooks/pre-commit").exists() and not world.store.exists()
    assert not world.json("team", "init", path)["created"]
    world.git("clone", "-q", remote, "clone", cwd=world.folder)
    assert world.json("team", "init", world.folder / "clone")["remote"] == str(remote)


def test_team_init_refuses_what_is_in_use_and_a_source_with_a_password(world):
    assert world.error("team", "init", world.project)["code"] == "not-a-store"
    assert not (world.project / ".git/hooks/pre-commit").exists()
    assert world.error("team", "init", world.store)["code"] == "own-store"
    error = world.error("team", "init", "new", "--source", "https://me:hunter2@example.com/ecc-git.git")
    assert error["code"] == "bad-url" and "hunter2" not in str(error)


def test_the_workflow_asks_for_its_source_and_refuses_a_bad_record(world, team):
    clone = world.folder / "ci"
    world.git("clone", "-q", team, clone, cwd=world.folder)
    world.git("switch", "-q", "--detach", cwd=clone)
    steps = yaml.safe_load((clone / ".github/workflows/validate.yml").read_text())["jobs"]["validate"][
        "steps"
    ]

    def run(step):
        return subprocess.run(["sh", "-ec", step["run"]], cwd=clone, env=world.env, capture_output=True)

    assert run(steps[-2]).returncode == 1 and b"variable ECC_GIT_SOURCE" in run(steps[-2]).stdout
    assert run(steps[-1]).returncode == 0
    world.write(clone / "global/instincts/a.md", instinct_text("a", confidence=7))
    assert b"global/instincts/a.md:4" in run(steps[-1]).stderr


def test_it_shows_what_would_leave_and_sends_nothing_unasked(world, team):
    world.add("a")
    before = everything_in(world, team)
    shown = world.run("share", "a", "--team", "acme", "--dry-run").out
    assert "+Use uv." in shown and "said 1" in shown
    assert world.error("share", "a", "--team", "acme")["code"] == "needs-confirmation"
    assert world.run("share", "a", "--team", "acme", stdin="n\n", terminal=True).code == 1
    assert world.error("share", "a", "b", "--team", "acme", "--yes")["code"] == "not-found"
    assert everything_in(world, team) == before


def test_counts_leave_in_place_of_quotes_and_nothing_of_my_history(world, team):
    world.add("private", "Keep the launch quiet.")
    (proposal,) = world.report(
        *({"quote": f"ugh, {word}: uv", "kind": "rule", "rule": "Use uv."} for word in ("once", "twice")),
        session=SESSION,
    )
    record = world.json("apply", proposal["id"])["applied"][0]["record"]
    world.json("instinct", "confirm", record)
    shared = share(world, record)
    assert shared["url"] is None and "said 2, confirmed 1, contradicted 0" in shared["description"]
    sent = everything_in(world, team)
    assert "Use uv." in sent and "times_said: 2" in sent
    for private in ("ugh, ", SESSION, "launch", "Session:", "Signal:", str(world.folder)):
        assert private not in sent
    assert world.git("rev-list", "--count", shared["branch"], cwd=team) == "2"


def test_imported_evidence_and_paths_stay_behind(world, team):
    action = (
        f"Run {world.project}/bin/check with {world.home}/.checkrc or /Users/me/rc, see session {SESSION}."
    )
    evidence = f"\n## Evidence\n- Observed 4 times in session {SESSION}\n- In billing.py\n"
    world.write("global/instincts/a.md", instinct_text("a", action, more="session_id: s-77\n") + evidence)
    world.json("save")
    shared = share(world, "a")
    sent = everything_in(world, team)
    assert "Run ./bin/check with ~/.checkrc or ~/rc, see session." in sent and "times_said: 4" in sent
    assert not any(private in sent for private in (SESSION, "billing", "s-77", str(world.folder)))
    assert "taken out" in shared["warnings"][0]


def test_a_secret_committed_past_the_hooks_is_refused_and_a_marker_is_pointed_out(world, team):
    world.write("global/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Use when tidying.\n---\nGo.\n")
    world.write("global/skills/tidy/run.sh", f"T={TOKEN}\n")
    world.git("add", ".")
    world.git("commit", "-q", "--no-verify", "-m", "add")
    assert "secret" in world.error("share", "tidy", "--team", "acme", "--yes")["message"]
    assert TOKEN not in everything_in(world, team)
    world.write("global/skills/tidy/run.sh", f"T={TOKEN} # ecc-git:allow-secret\n")
    world.json("save")
    assert "run.sh:1: ecc-git:allow-secret" in world.run("share", "tidy", "--team", "acme", "--dry-run").err


def test_a_skill_goes_with_its_files_and_loses_those_that_i_removed(world, team):
    world.write("global/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Use when tidying.\n---\nGo.\n")
    world.write("global/skills/tidy/run.sh", "true\n").chmod(0o755)
    picture = world.write("global/skills/tidy/logo.png", b"\x89PNG\xff")
    world.write("global/commands/go.md", "---\ndescription: Go.\n---\nGo.\n")
    world.write("global/agents/pal.md", "---\nname: pal\ndescription: Helps.\n---\nHelp.\n")
    world.json("save")
    merge(world, team, share(world, "tidy", "go", "pal")["branch"])
    assert world.git("rev-parse", "main:global", cwd=team) == world.git("rev-parse", "HEAD:global")
    picture.unlink()
    world.json("save")
    assert [(f["path"], f["removed"]) for f in share(world, "tidy")["files"]] == [
        ("global/skills/tidy/logo.png", True)
    ]


def test_any_of_my_machines_updates_the_same_branch_until_the_team_has_it(world, other, team):
    world.add("a")
    world.add("b", "Run the tests.")
    branch = share(world, "a", "b")["branch"]
    other.json("init", "--from", world.store)
    other.json("team", "add", "acme", team)
    other.json("instinct", "edit", "a", "--action", "Use uv sync.")
    assert share(other, "b", "a")["branch"] == branch
    commit = world.git("rev-parse", branch, cwd=team)
    other.at("2026-01-11")
    share(other, "a", "b")
    assert world.git("rev-parse", branch, cwd=team) == commit
    merge(world, team, branch)
    assert "already has a, b" in other.run("share", "a", "b", "--team", "acme").out
    other.json("team", "update")
    assert sorted(item["id"] for item in other.json("status")["instincts"]) == ["a", "b"]


def test_two_members_never_share_a_branch_and_their_requests_both_merge(world, other, team):
    other.at("2026-02-01")
    other.git("remote", "set-url", "origin", "git@example.com:acme/shop.git", cwd=other.project)
    other.json("team", "add", "acme", team)
    world.add("a")
    other.add("a", "Use pip.")
    other.add("b", "Run the tests.")
    branch = share(world, "a")["branch"]
    assert share(other, "a")["branch"] != branch
    merge(world, team, branch, share(other, "b")["branch"])
    world.json("team", "update")
    assert world.instincts()["b"]["team"] == "acme"


def test_a_record_goes_to_the_id_that_its_project_has_now(world, team):
    world.cwd = world.repository("tool")
    world.add("a")
    assert "no remote" in world.json("share", "a", "--team", "acme", "--dry-run")["warnings"][0]
    world.git("remote", "add", "origin", "https://example.com/acme/tool.git", cwd=world.cwd)
    folder = f"projects/{world.json('status')['project']['id']}"
    paths = [file["path"] for file in share(world, "a")["files"]]
    assert paths == [f"{folder}/instincts/a.md", f"{folder}/project.md"]


def test_an_empty_repository_first_gets_its_base_and_the_servers_link_is_shown(world, remote):
    hook(remote, "echo 'Open one at https://example.com/new?from=x'")
    world.json("team", "add", "acme", remote)
    world.add("a")
    shared = share(world, "a")
    assert (shared["url"], shared["opened"]) == ("https://example.com/new?from=x", False)
    assert "ecc-git.toml" in world.git("ls-tree", "main", cwd=remote)
    assert world.git("rev-parse", f"{shared['branch']}^", cwd=remote) == world.git(
        "rev-parse", "main", cwd=remote
    )


def test_gitlab_gets_push_options_and_a_server_without_them_still_gets_the_branch(world, team):
    world.json("team", "add", "acme", team, "--forge", "gitlab")
    world.add("a")
    refused = share(world, "a")
    assert "push options" in refused["problem"] and refused["branch"] in world.git("branch", cwd=team)
    world.git("config", "receive.advertisePushOptions", "true", cwd=team)
    hook(team, "env >options; echo https://example.com/acme/team/-/merge_requests/4")
    world.at("2026-01-11")
    assert share(world, "a")["opened"]
    for option in ("create\n", "target=main\n", "title=chore(autoskill): share a\n", "description=- **a**"):
        assert f"=merge_request.{option}" in (team / "options").read_text()


SCRIPTED_GH = """
import json, pathlib, sys
folder = pathlib.Path(sys.argv[0]).parent
if (folder / "logged-out").exists():
    sys.exit("not logged in")
if sys.argv[2] != "list":
    (folder / sys.argv[2]).write_text(json.dumps([sys.argv[3:], sys.stdin.read()]))
if (folder / "create").exists():
    print("https://example.com/acme/team/pull/7")
"""


def test_github_gets_one_request_through_gh_and_a_failure_keeps_the_branch(world, remote):
    url, folder = "http://127.0.0.1/acme/team.git", world.folder / "bin"
    world.git("config", "--global", f"url.{remote}.insteadOf", url, cwd=world.folder)
    world.write(folder / "gh", f"#!{sys.executable}{SCRIPTED_GH}").chmod(0o755)
    world.env["PATH"] = f"{folder}:{world.env['PATH']}"
    world.json("team", "add", "acme", url, "--forge", "github")
    world.add("a")
    (folder / "logged-out").touch()
    failed = share(world, "a")
    assert "not logged in" in failed["problem"] and failed["branch"] in world.git("branch", cwd=remote)
    (folder / "logged-out").unlink()
    created = share(world, "a")
    arguments, body = json.loads((folder / "create").read_text())
    assert arguments[:6] == ["--repo", "127.0.0.1/acme/team", "--base", "main", "--head", created["branch"]]
    assert body == created["description"]
    world.json("instinct", "edit", "a", "--action", "Use uv sync.")
    assert share(world, "a")["url"] == created["url"] == "https://example.com/acme/team/pull/7"
    assert "Use uv sync." in (folder / "edit").read_text()


@pytest.mark.parametrize(
    ("url", "forge"),
    [
        ("git@github.com:acme/team.git", "github"),
        ("ssh://git@ssh.github.com:443/acme/team.git", "github"),
        ("ssh://git@gitlab.example.com/acme/group/team.git", "gitlab"),
        ("git@codeberg.org:acme/team", "gitea"),
        ("git@example.com:github.com/team.git", "none"),
        ("/srv/gitlab/team.git", "none"),
        ("file:///srv/gitea/team.git", "none"),
    ],
)
def test_the_host_names_the_forge(url, forge, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_SSH_COMMAND", "ssh -F /dev/null")
    assert forges.identify(locate(tmp_path, url)) == forge


def test_a_merged_skill_is_offered_to_teammates_but_not_to_its_author(world, other, team):
    text = f"---\nname: tidy\ndescription: Use when tidying.\n---\nRun {world.home}/bin/tidy.\n"
    world.write("global/skills/tidy/SKILL.md", text)
    world.json("save")
    merge(world, team, share(world, "tidy")["branch"])
    world.json("team", "update")
    assert world.json("proposals")["proposals"] == []
    assert len(other.json("team", "add", "acme", team)["proposals"]) == 1
    world.write("global/skills/tidy/SKILL.md", text + "Then look again.\n")
    world.json("save")
    world.json("team", "update")
    assert world.json("proposals")["proposals"] == []
    other.json("apply", "--all")
    other.write("global/skills/tidy/SKILL.md", text.replace(f"{world.home}/bin/", ""))
    other.json("save")
    merge(world, team, share(other, "tidy")["branch"])
    assert len(world.json("team", "update")["teams"][0]["proposals"]) == 1

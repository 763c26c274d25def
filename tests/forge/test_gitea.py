import os
import subprocess

import pytest

from tests.support.world import World

SHARE = ("share", "use-uv", "--team", "acme", "--yes")


def test_a_rule_reaches_a_teammate_by_pull_request_and_a_revert_takes_it_back(gitea, world, tmp_path):
    repository, member = "/repos/author/team", World(tmp_path / "member")
    gitea.api("POST", "/user/repos", name="team", private=True)
    gitea.api("PUT", f"{repository}/collaborators/member", permission="write")
    world.json("team", "add", "acme", gitea.url("author", "author/team"))
    member.json("team", "add", "acme", gitea.url("member", "author/team"))
    world.add("use-uv", "Use uv.", "--confidence", "0.9")

    first = world.run(*SHARE)
    assert first.err == ""
    (request,) = gitea.api("GET", f"{repository}/pulls")
    assert f"The request: {request['html_url']}" in first.out
    assert gitea.password not in first.out + first.err
    assert request["title"] == "chore(autoskill): share use-uv"
    assert "Use uv.\n  - confidence 0.9; said 1, confirmed 0, contradicted 0" in request["body"]

    unchanged = world.json(*SHARE)
    assert (unchanged["url"], unchanged["problem"]) == (request["html_url"], None)
    world.json("instinct", "edit", "use-uv", "--action", "Use uv, never pip.")
    changed = world.json(*SHARE)
    assert (changed["url"], unchanged["warnings"]) == (request["html_url"], [])
    assert "first description" in changed["warnings"][0]
    (updated,) = gitea.api("GET", f"{repository}/pulls")
    assert updated["head"]["sha"] != request["head"]["sha"]
    assert updated["body"] == request["body"]

    member.json("sync")
    assert "uv" not in member.json("context")["text"]
    gitea.once_ready("POST", f"{repository}/pulls/{request['number']}/merge", Do="squash")
    member.json("sync")
    assert "Use uv, never pip." in member.json("context")["text"]
    world.json("team", "update")
    assert world.json(*SHARE)["already"] == ["use-uv"]
    assert [item["origin"] for item in world.json("status")["instincts"]] == ["user"]

    # Gitea's API has no revert, so it goes as a request of its own.
    clone = tmp_path / "clone"
    member.git("clone", "-q", gitea.url("member", "author/team"), clone, cwd=tmp_path)
    member.git("revert", "--no-edit", "HEAD", cwd=clone)
    member.git("push", "origin", "HEAD:refs/heads/undo", cwd=clone)
    undo = gitea.once_ready("POST", f"{repository}/pulls", base="main", head="undo", title="Revert use-uv")
    gitea.once_ready("POST", f"{repository}/pulls/{undo['number']}/merge", Do="merge")
    member.json("sync")
    assert "uv" not in member.json("context")["text"]


@pytest.mark.parametrize("private", [True, False])
def test_a_member_who_may_only_read_opens_and_updates_one_request(gitea, world, tmp_path, private):
    name, other = f"author/read-{private}", World(tmp_path / "other")
    gitea.api("POST", "/user/repos", name=f"read-{private}", private=private, auto_init=True)
    if private:
        gitea.api("PUT", f"/repos/{name}/collaborators/member", permission="read")
    world.json("team", "add", "acme", gitea.url("member", name))
    world.add("use-uv", "Use uv.")

    first = world.json(*SHARE)
    (request,) = gitea.api("GET", f"/repos/{name}/pulls")
    assert (first["url"], first["opened"], first["problem"]) == (request["html_url"], True, None)
    assert request["user"]["login"] == "member" and "Use uv." in request["body"]
    assert [branch["name"] for branch in gitea.api("GET", f"/repos/{name}/branches")] == ["main"]

    world.at("2026-01-11")
    assert world.json(*SHARE)["url"] == request["html_url"]
    assert gitea.api("GET", f"/repos/{name}/pulls")[0]["head"]["sha"] == request["head"]["sha"]

    other.json("init", "--from", world.store)
    other.json("team", "add", "acme", gitea.url("member", name))
    other.json("instinct", "edit", "use-uv", "--action", "Use uv, never pip.")
    assert other.json(*SHARE)["url"] == request["html_url"]
    (updated,) = gitea.api("GET", f"/repos/{name}/pulls")
    assert updated["head"]["sha"] != request["head"]["sha"]
    gitea.once_ready("POST", f"/repos/{name}/pulls/{request['number']}/merge", Do="squash")
    assert other.json(*SHARE)["already"] == ["use-uv"]


@pytest.mark.parametrize(("empty", "advice"), [(True, "team init"), (False, "turn on pull requests")])
def test_a_reader_who_cannot_open_a_request_is_told_what_to_ask_for(gitea, world, empty, advice):
    gitea.api("POST", "/user/repos", name=f"shut-{empty}", auto_init=not empty)
    gitea.api("PATCH", f"/repos/author/shut-{empty}", has_pull_requests=empty)
    world.json("team", "add", "acme", gitea.url("member", f"author/shut-{empty}"))
    world.add("use-uv")
    error = world.error(*SHARE)
    assert advice in error["hint"] and gitea.password not in str(error)


def test_a_wrong_password_is_a_refused_login_and_is_not_shown(gitea, world):
    gitea.api("POST", "/user/repos", name="public", auto_init=True)
    world.json("team", "add", "acme", gitea.url("author", "author/public", "mistyped"))
    world.add("use-uv")
    error = world.error(*SHARE)
    assert error["code"] == "login-refused"
    assert "mistyped" not in str(error)


def test_the_branch_stays_where_requests_are_turned_off(gitea, world):
    gitea.api("POST", "/user/repos", name="closed", auto_init=True)
    gitea.api("PATCH", "/repos/author/closed", has_pull_requests=False)
    world.json("team", "add", "acme", gitea.url("author", "author/closed"))
    world.add("use-uv")
    shared = world.json(*SHARE)
    assert shared["problem"] and not shared["opened"]
    assert shared["branch"] in world.git("ls-remote", gitea.url("author", "author/closed"))


@pytest.mark.parametrize("source", ["", "https://example.com/acme/ecc-git.git@v1"])
def test_the_workflow_passes_actionlint(world, tmp_path, source):
    program = os.environ.get("ACTIONLINT_BIN") or pytest.skip("ACTIONLINT_BIN is not set; run .ci/forge")
    world.json("team", "init", tmp_path / "team", "--source", source)
    done = subprocess.run([program, ".github/workflows/validate.yml"], cwd=tmp_path / "team", env=world.env)
    assert done.returncode == 0

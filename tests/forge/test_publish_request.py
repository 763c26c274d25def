from tests.support.publishing import project_files


def test_publish_opens_one_request_and_updates_it(gitea, world):
    repository, publish = "/repos/author/shop", ("publish", "--pr", "--yes")
    gitea.api("POST", "/user/repos", name="shop", private=True)
    world.git("remote", "set-url", "origin", gitea.url("author", "author/shop"), cwd=world.project)
    world.git("push", "origin", "main", cwd=world.project)
    rule = "Never commit the dist folder."
    for session in ("one", "two"):
        signal = {"quote": f"{rule} Time {session}!", "rule": rule, "kind": "rule", "scope": "project"}
        (proposal,) = world.report(signal, session=session)
    world.json("apply", proposal["id"])

    first = world.run(*publish)
    (request,) = gitea.api("GET", f"{repository}/pulls")
    assert f"The request: {request['html_url']}" in first.out
    assert gitea.password not in first.out + first.err
    assert f"{rule}\n  - It had to be said in 2 sessions." in request["body"]
    assert "Time one" not in request["body"]

    world.add("use-uv", "Use uv.")
    assert world.json(*publish)["url"] == request["html_url"]
    (updated,) = gitea.api("GET", f"{repository}/pulls")
    assert updated["head"]["sha"] != request["head"]["sha"]
    assert project_files(world) == {}

    gitea.once_ready("POST", f"{repository}/pulls/{request['number']}/merge", Do="squash")
    assert world.json(*publish)["files"] == []
    world.git("pull", "origin", "main", cwd=world.project)
    assert b"Use uv." in project_files(world)["AGENTS.md"]
    assert world.json("publish", "--check")["files"] == []

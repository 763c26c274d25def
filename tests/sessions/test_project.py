import shutil

import pytest

from ecc_git.sessions.project import identify, without_credentials

WIDGET = "8ac5bc08a417"


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://github.com/acme/widget.git", WIDGET),
        ("https://github.com/acme/widget", WIDGET),
        ("https://github.com/acme/widget/", WIDGET),
        ("https://github.com/acme/widget.git/", WIDGET),
        ("git@github.com:acme/widget.git", WIDGET),
        ("ssh://git@github.com/acme/widget.git", WIDGET),
        ("git://github.com/acme/widget.git", WIDGET),
        ("https://user:placeholder@github.com/acme/widget.git", WIDGET),
        ("HTTPS://GitHub.com/Acme/Widget.git", WIDGET),
        ("https://github.com/acme/widget.GIT", "4700a94998a6"),
        ("https://github.com/acme/widget.git//", "4700a94998a6"),
        ("ssh://git@github.com:22/acme/widget.git", "65cc9867a9e0"),
        ("github.com:acme/widget.git", "1b26609b1167"),
        ("git@gh-work:acme/widget.git", "b807bb5f034d"),
        ("https://gitlab.example.com:8443/Group/Sub/Repo.git", "56e6d48b9be8"),
        ("git@ssh.dev.azure.com:v3/Org/Proj/Repo", "06267b1f4998"),
        ("https://Org@dev.azure.com/Org/Proj/_git/Repo", "b77492b42eea"),
        ("file:///srv/Git/Widget.git", "08a83856725e"),
        ("/srv/Git/Widget.git", "08a83856725e"),
        ("../Widget.git", "7a8f6c1cb73d"),
        ("https://example.com/团队/项目.git", "14f72dbe78c4"),
        ("https://example.com/Équipe/Projet.git", "4646b9a1e475"),
        ("https://example.com/@scope/pkg.git", "a4a57f223495"),
        ("git@example.com:/srv/git/widget.git", "578f2e2568bc"),
    ],
)
def test_the_id_is_the_one_that_ecc_computes(world, url, expected):
    world.git("remote", "set-url", "origin", url, cwd=world.project)
    with world.inside():
        assert identify(world.project).id == expected


def test_a_url_is_rewritten_as_git_rewrites_it(world):
    world.write(world.home / ".gitconfig", "[include]\npath = more\n")
    world.write(world.home / "more", '[url "https://github.com/"]\ninsteadOf = gh:\n')
    world.git("remote", "set-url", "origin", "gh:acme/widget", cwd=world.project)
    assert world.json("status")["project"]["id"] == WIDGET


def test_worktrees_and_subfolders_share_the_id_of_a_project_without_a_remote(world):
    world.cwd = main = world.repository("plain")
    world.git("worktree", "add", "-q", "../second", cwd=main)
    expected = world.json("status")["project"]
    world.cwd = world.folder / "second" / "src"
    world.cwd.mkdir()
    assert world.json("status")["project"] == expected
    assert expected["name"] == "plain"


def test_outside_git_everything_is_global(world):
    world.cwd = world.home
    world.add("a")
    assert world.instincts()["a"]["path"] == "global/instincts/a.md"
    assert world.error("instinct", "remove", "a", "--scope", "project")["code"] == "no-project"


def test_the_hosts_project_folder_beats_the_working_directory(world):
    world.cwd, world.env["CLAUDE_PROJECT_DIR"] = world.home, str(world.project)
    assert world.json("status")["project"]["name"] == "shop"


def test_knowledge_follows_a_project_that_gains_and_changes_its_remote(world):
    world.cwd = world.repository("plain")
    world.add("first")
    world.git("remote", "add", "origin", "https://example.com/one", cwd=world.cwd)
    world.add("second")
    world.git("remote", "set-url", "origin", "https://example.com/two", cwd=world.cwd)
    assert set(world.instincts()) == {"first", "second"}
    world.add("third")
    world.cwd = world.repository("another-clone", "https://example.com/two")
    assert set(world.instincts()) == {"first", "second", "third"}


def test_another_repository_in_the_same_folder_inherits_nothing(world):
    world.add("a")
    shutil.rmtree(world.project)
    world.repository("other", "https://example.com/other").rename(world.project)
    assert world.instincts() == {}


def test_credentials_in_a_remote_are_never_stored(world):
    world.git(
        "remote", "set-url", "origin", "https://me:" + "opensesame@example.com/a.git", cwd=world.project
    )
    world.learn("Never use pip, use uv.")
    world.hear("Always run the linter before you commit.", session="s2")
    assert not [
        path for path in world.store.rglob("*") if path.is_file() and b"opensesame" in path.read_bytes()
    ]


@pytest.mark.parametrize("login", ["me@", "me:pw@", "me:p@w@", "me:p/w@"])
def test_any_login_is_cut_from_a_url(login):
    assert without_credentials(f"https://{login}example.com:8443/a") == "https://example.com:8443/a"

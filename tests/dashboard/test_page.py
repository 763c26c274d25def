import json
import re
import tempfile
from pathlib import Path

import pytest

from ecc_git.dashboard import panels
from ecc_git.insights.effectiveness.story import confidence_steps
from ecc_git.kinds.opening import open_workspace
from tests.support.world import World


def data_of(world, *options):
    page = Path(world.json("dashboard", *options)["path"]).read_text("utf-8")
    return json.loads(re.search('application/json">([^<]*)</script>', page)[1])


def test_the_page_is_private_and_changes_nothing(shop):
    head = shop.git("rev-parse", "HEAD")
    path = Path(shop.json("dashboard")["path"])
    assert path == shop.store / ".git/ecc/dashboard.html"
    assert path.stat().st_mode & 0o777 == 0o600
    assert shop.git("rev-parse", "HEAD") == head
    shop.assert_sound()


def test_without_a_store_none_is_made(world, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert data_of(world)["lessons"] == []
    assert list(world.home.iterdir()) == []


@pytest.mark.parametrize(
    ("flags", "terminal", "opens"),
    [
        ("", True, 1),
        ("", False, 0),
        ("--no-open", True, 0),
        ("--json", True, 0),
        ("--output a.html", True, 0),
    ],
)
def test_when_a_browser_is_opened(store, monkeypatch, flags, terminal, opens):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    assert store.run("dashboard", *flags.split(), terminal=terminal).code == 0
    assert opened == [(store.store / ".git/ecc/dashboard.html").as_uri()] * opens


def test_a_folder_is_refused_as_output(world):
    assert world.error("dashboard", "--output", world.project)["code"] == "cannot-write"


def test_confidence_takes_the_steps_that_why_tells(shop):
    lessons = data_of(shop)["lessons"]
    assert max(len(lesson["steps"]) for lesson in lessons) == 6
    with shop.inside():
        workspace = open_workspace(None)
        for lesson in lessons:
            told = confidence_steps(workspace, workspace.find(lesson["id"]))
            assert list(map(tuple, lesson["steps"][1:])) == told


def test_lessons_of_other_projects_are_listed_apart(world):
    world.add("use-uv")
    world.cwd = world.repository("blog")
    assert [(one["place"], one["here"]) for one in data_of(world)["lessons"]] == [("shop", False)]


def test_the_timeline_is_bounded(store, monkeypatch):
    monkeypatch.setattr(panels, "MOST_COMMITS", 1)
    for number in range(10):
        store.write(f"note-{number}.txt", b"\xff a line\n" * 2000)
    store.git("add", ".")
    store.git("commit", "--no-verify", "-m", "notes")
    found = data_of(store)["timeline"]
    (commit,) = found["commits"]
    assert (found["total"], commit["file_count"], len(commit["files"])) == (2, 10, panels.MOST_FILES)
    assert {(file["cut"], len(file["diff"])) for file in commit["files"]} == {(True, panels.MOST_CHARACTERS)}


def test_a_teams_lessons_are_listed_under_its_name(world):
    lead = World(world.folder / "lead")
    lead.add("use-uv", "Use uv.", "--scope", "global")
    world.json("team", "add", "platform", lead.store, "--yes")
    assert [(one["place"], one["here"]) for one in data_of(world)["lessons"]] == [("team platform", True)]


def test_commands_name_a_store_that_is_not_the_usual_one(world):
    other = world.folder / "my store"
    world.json("init", "--store", other)
    assert data_of(world, "--store", other)["program"] == f"ecc-git --store '{other}'"

import json
import os

import pytest

from ecc_git.text.digest import digest
from tests.support.world import instinct_text


@pytest.fixture
def ecc(world):
    root, name = world.home / ".local/share/ecc-homunculus", digest("example.com/acme/shop")
    observer = {"enabled": False, "run_interval_minutes": 9}
    for path, text in {
        "projects.json": json.dumps({name: {"name": "shop", "root": str(world.project)}}),
        "config.json": json.dumps({"version": "2.1", "observer": observer}),
        "instincts/personal/g.yaml": instinct_text("g", "Write short commits."),
        f"projects/{name}/instincts/personal/p.md": instinct_text("p"),
        f"projects/{name}/instincts/inherited/i.YML": instinct_text("i", "Lint first."),
        f"projects/{name}/instincts/pending/w.md": instinct_text("w", "Wait for review."),
        f"projects/{name}/observations.jsonl": "{}\n",
        "evolved/skills/tests/SKILL.md": "# Tests\n\nRun them.\n",
        "evolved/commands/ship.md": "# Ship\n\nPush.\n",
        "evolved/agents/fixer.md": "---\nmodel: sonnet\ntools: Read, Grep\n---\n# Fixer\n",
    }.items():
        world.write(root / path, text)
    world.write(world.home / ".claude/skills/learned/Old Trick.md", "# Old\n\n## When to Use\nOn errors.\n")
    return root


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_everything_comes_in_once_and_the_source_stays(world, ecc):
    before, result = contents(ecc), world.json("migrate", "ecc")
    assert (sorted(world.instincts()), len(result["evolved"]), result["skipped"]) == (["g", "i", "p"], 4, [])
    assert "On errors." in (world.store / "global/skills/old-trick/SKILL.md").read_text().split("---")[1]
    assert result["settings"] == {"observer.run_interval_minutes": 9}
    assert [os.path.basename(item["source"]) for item in result["left"]] == [
        "observations.jsonl",
        "config.json",
    ]
    assert str(world.folder) not in world.git("log", "-p")
    assert (world.json("migrate", "ecc")["commit"], contents(ecc)) == (None, before)
    (proposal,) = world.json("proposals")["proposals"]
    world.json("apply", proposal["id"])
    assert world.instincts()["w"]["scope"] == "project"
    world.assert_sound()


def test_a_dry_run_writes_nothing(world, ecc):
    done = world.run("migrate", "ecc", "--dry-run")
    assert "Added (3)" in done.out and "observations.jsonl" in done.out
    assert not world.store.exists()


def test_a_repeat_brings_news_and_undoes_no_decision(world, ecc):
    world.json("migrate", "ecc")
    world.json("instinct", "remove", "g")
    world.json("instinct", "edit", "p", "--confidence", "0.4")
    world.write(
        ecc / "instincts/personal/g.yaml", instinct_text("g", "Changed.", 0.9) + instinct_text("n", "New.")
    )
    result = world.json("migrate", "ecc")
    assert (result["added"], result["updated"], world.instincts()["p"]["confidence"]) == (["n"], [], 0.4)


def test_a_reverted_migration_stays_reverted(world, ecc):
    world.json("migrate", "ecc")
    world.json("revert")
    assert (world.json("migrate", "ecc")["commit"], world.instincts()) == (None, {})


@pytest.mark.parametrize("remote_added", ["before", "after"])
def test_a_project_that_had_no_remote_is_found_from_its_folder(world, remote_added):
    world.cwd = world.repository("local")
    folder = world.home / ".claude/homunculus/projects" / digest(str(world.cwd))
    world.write(folder / "project.json", json.dumps({"name": "local", "root": str(world.cwd)}))
    world.write(folder / "instincts/personal/a.md", instinct_text("a"))
    if remote_added == "after":
        world.json("migrate", "ecc")
    world.git("remote", "add", "origin", "https://example.com/acme/local", cwd=world.cwd)
    if remote_added == "before":
        world.json("migrate", "ecc")
    assert list(world.instincts()) == ["a"]


def test_a_damaged_registry_is_named_and_costs_no_instinct(world, ecc):
    world.write(ecc / "projects.json", "{broken")
    assert "damaged" in world.json("migrate", "ecc", ecc)["left"][0]["reason"]
    assert len(world.instincts()) == 3


def test_a_running_observer_and_the_off_switch_are_warned_of(world, ecc):
    world.write(ecc / ".observer.pid", str(os.getpid()))
    world.write(ecc / "disabled", "")
    running, marker = world.json("migrate", "ecc")["warnings"]
    assert "running" in running and "recording" in marker


def test_without_data_it_says_where_it_looked(world):
    world.env["CLV2_HOMUNCULUS_DIR"] = str(world.folder / "elsewhere")
    assert "elsewhere" in world.error("migrate", "ecc")["message"]

import json
import sqlite3
from contextlib import closing

import pytest

from tests.kinds.memory.test_facts import add, texts


def test_hermes_home_comes_in_once(world):
    home = world.home / ".hermes"
    task = {"task_id": "task_1", "goal": "Ship", "steps": [{"name": "build", "status": "pending"}]}
    for name, text in {
        "memories/USER.md": "Likes tea\n§\nLives in Oslo\n",
        "memory/long-term/project-notes.md": "# Notes\n\nAbout\n\n---\n- [2025-03-01 10:00] 仓库很大\n",
        "memory/short-term/2026-01-09.md": "- Moved the queue\n",
        "memory/short-term/2025-01-09.md": "- Chose Redis\n",
        "task_contexts/task_1.json": json.dumps(task),
    }.items():
        world.write(home / name, text)
    with closing(sqlite3.connect(home / "memory_store.db")) as db:
        db.executescript("CREATE TABLE facts (content); INSERT INTO facts VALUES ('Bob owns search')")
    first = world.json("memory", "import", home)
    assert first["skipped"] == []
    assert {"2026-01-09", "task_1"} < set(first["added"])
    assert texts(world) == ["Bob owns search", "Chose Redis", "Likes tea", "Lives in Oslo", "仓库很大"]
    assert world.json("memory", "import", home)["commit"] is None
    world.assert_sound()


def test_auto_memory_takes_the_files_and_not_their_index(world):
    folder = world.home / "notes"
    world.write(folder / "MEMORY.md", "- [Role](role.md) - who\n- [Lost](lost.md)\n")
    world.write(folder / "role.md", "---\nname: role\nmetadata:\n  type: user\n---\nWorks on billing.\n")
    assert "lost.md" in world.json("memory", "import", folder)["skipped"][0]["reason"]
    assert texts(world, "--category", "user-preference") == ["role: Works on billing."]


def test_bad_line_is_named_and_short_ones_stay(world):
    path = world.write(world.home / "a.jsonl", '{"text": "a"}\n{oops\n{"text": "b"}\n')
    assert world.json("memory", "import", path)["skipped"][0]["source"].endswith(":2")
    assert texts(world) == ["a", "b"]


@pytest.mark.parametrize("name", ["facts.md", "facts.jsonl"])
def test_export_reads_back(world, name):
    fact = add(world, "Two lines:\n- one")
    world.json("memory", "export", "-o", world.home / name)
    world.json("memory", "forget", fact)
    assert world.json("memory", "import", world.home / name)["added"] == [fact]


def test_an_imported_day_is_proposed_before_it_leaves(world):
    world.json("memory", "import", world.write(world.home / "2026-01-09.md", "- Chose Kafka\n- Met Bob\n"))
    assert "Chose Kafka. Met Bob." in world.json("context")["text"]
    world.at("2026-01-20")
    world.json("maintain")
    found = {(p["summary"], p["origin"]) for p in world.json("proposals")["proposals"]}
    assert found == {("Chose Kafka", "imported"), ("Met Bob", "imported")}


def test_export_lists_the_oldest_first(world):
    first = add(world, "Bob owns search")
    world.at("2026-02-01")
    second = add(world, "Alice owns billing")
    assert world.json("memory", "export")["exported"] == [first, second]

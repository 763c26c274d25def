"""An imported note keeps its subject and its date, and importing again changes nothing."""

import json
import os

import pytest

from ecc_git.core import clock
from ecc_git.importers.memory.readers import read_text
from ecc_git.importers.report import Report
from ecc_git.kinds.memory.fact import id_for
from ecc_git.text.digest import digest
from tests.kinds.memory.test_facts import add, texts

DATABASES = "# Notes\n\n## Staging (2025-03-04)\n- Safe to wipe\n\n## Dev\n- Safe to wipe\n- On port 5433\n"
TOPIC = "---\nname: Test runner\ndescription: Gotcha: a stale cache\n---\n"


@pytest.fixture
def read(world):
    def facts(text, name="MEMORY.md", report=None):
        with world.inside():
            return list(read_text(world.write(world.home / name, text), text, report or Report()))

    return facts


def take(world, text, name="MEMORY.md"):
    return world.json("memory", "import", world.write(world.home / name, text))


def save_as_first_release(store, *bare_texts):
    for text in bare_texts:
        header = f"id: {id_for(text)}\norigin: imported\ncreated: 2026-01-09T12:00:00Z\ntrust: 0.7"
        store.write(f"global/memory/facts/general/{id_for(text)}.md", f"---\n{header}\n---\n\n{text}\n")
    store.json("save")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Notes\n## Staging\n### DB\n- Wipe\n## Live\n- Keep\n", ["Staging > DB: Wipe", "Live: Keep"]),
        ("Staging:\n- Wipe\nLive:\n- Keep\n", ["Staging: Wipe", "Live: Keep"]),
        ("**Staging**\n\nWipe it.\n\n**Live**\n- Keep\n", ["Staging: Wipe it.", "Live: Keep"]),
        ("**Staging:**\n- Wipe\n\nBob owns search.\n", ["Staging: Wipe", "Bob owns search."]),
        ("**Live**\n- Keep\n\n**Staging:**\n- Wipe\n", ["Live: Keep", "Staging: Wipe"]),
        ("**Live**\n- Keep\n**Staging:**\n- Wipe\n", ["Live: Keep", "Staging: Wipe"]),
        ("**Dev**\n\n**DB:**\n- Wipe\n\n**Logs:**\n- Keep\n", ["Dev > DB: Wipe", "Dev > Logs: Keep"]),
        ("- Staging\n  - Wipe\n", ["Staging\n- Wipe"]),
        ("Live:\n- [ ] Back up\n- [x] Index\n", ["Live > Not done: Back up", "Live > Done: Index"]),
        ("\n---\nname: Staging DB\n---\nSafe to wipe\n", ["Staging DB: Safe to wipe"]),
        (
            "- DB\n  - Staging\n    - Wipe\n  - Live\n    - Keep\n",
            ["DB: Staging\n- Wipe", "DB: Live\n- Keep"],
        ),
        ("# Staging\n## Memory\n- 16 GB\n", ["Staging > Memory: 16 GB"]),
        ("# Shop: Project Memory\n\nThis file holds notes.\n## Never\n- Use pip\n", ["Never: Use pip"]),
        ("## Hosts\n| Name | Port |\n|-|-|\n| alder | 22 |\n", ["Hosts: Name: alder; Port: 22"]),
        ("## CI\nIt runs on alder.\n\nIt is slow.\n", ["CI: It runs on alder.\n\nIt is slow."]),
        ("##Staging\n- Wipe\n##Live\n- Keep\n", ["Staging: Wipe", "Live: Keep"]),
        ("STAGING\n- Wipe\nLIVE\n- Keep\n", ["STAGING: Wipe", "LIVE: Keep"]),
        ("- Ask\nAlice\n- Wipe\nOr else:\n", ["Ask\nAlice", "Wipe\nOr else:"]),
        ("**Staging**\n- Wipe\n\n---\n\n- Tea\n", ["Staging: Wipe", "Tea"]),
        ("<details><summary>Staging</summary>\n\n- Wipe\n\n</details>\n\n- Tea\n", ["Staging: Wipe", "Tea"]),
        ("<h2>Staging</h2>\n\n<!-- hint -->\n\n<div>Wipe it</div>\n", ["Staging: Wipe it"]),
        ("| Host |\n|-|\n| alder | retired\n", ["Host: alder; retired"]),
        ("# MEMORY.md - Shop\n- Wipe\n", ["Shop: Wipe"]),
        ("# Daily Log — 2025-03-14 (Friday)\n## Log\n- Rotates\n", ["Log: Rotates"]),
        ("# 2025-03-14（周五）工作日志\n- 可以清空\n", ["可以清空"]),
        ("# 项目记忆\n## 测试库\n- 可以清空\n", ["测试库: 可以清空"]),
    ],
)
def test_a_note_keeps_what_it_stood_under(read, text, expected):
    assert [fact.text for fact in read(text)] == expected


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("staging-db.md", "- Wipe\n", "staging db: Wipe"),
        (
            "staging.md",
            "# Staging database\n\nWipe it.\n\nAsk first.\n",
            "Staging database: Wipe it.\n\nAsk first.",
        ),
        ("never-push.md", "- Push to main\n", "never push: Push to main"),
        ("notes.md", "- Wipe\n", "Wipe"),
        ("a.md", TOPIC + "Clear the cache.\n", "Test runner: Clear the cache."),
        ("a.md", TOPIC + "Clear it.\n", "Test runner > Gotcha: a stale cache: Clear it."),
        ("note1.md", "---\ndescription: Staging\n---\nWipe it.\n", "Staging: Wipe it."),
        ("a.md", TOPIC + "The test runner is slow.\n", "The test runner is slow."),
        ("a.jsonl", '{"text": "Wipe", "subject": "Staging"}', "Staging: Wipe"),
    ],
)
def test_a_file_names_its_notes(read, name, text, expected):
    assert [fact.text for fact in read(text, name)] == [expected]


def test_folders_and_the_index_name_a_file(world):
    world.write(world.home / "in/MEMORY.md", "- [Billing](b.md) - retries\n")
    world.write(world.home / "in/b.md", "Retries twice.\n")
    world.write(world.home / "in/staging/db.md", "- Safe to wipe\n")
    world.json("memory", "import", world.home / "in")
    assert texts(world) == ["Billing: Retries twice.", "staging > db: Safe to wipe"]


def test_a_topic_file_is_cut_at_its_sections(read):
    found = read(TOPIC + "## Unit\nIt is quick.\n- Run it first\n\n## Browser\n- Slow\n- Flaky\n", "a.md")
    assert [fact.text for fact in found] == [
        "Test runner > Unit: It is quick.\n- Run it first",
        "Test runner > Browser:\n- Slow\n- Flaky",
    ]


SPELLINGS = "2025-03-14|2025/3/14|20250314|14.03.2025|14/03/2025|3/14/2025"
SPELLINGS += "|14th March 2025|Fri, Mar 14, 2025|2025年3月14日|14. März 2025|14 de marzo de 2025"


@pytest.mark.parametrize("date", SPELLINGS.split("|"))
def test_a_date_is_read_in_any_spelling_and_place(read, date):
    for text in (
        f"## {date}\n- Wipe\n",
        f"## Review ({date})\n### Staging\n- Wipe\n",
        f"# Notes\n_Last updated: {date}_\n## Staging\n- Wipe\n",
        f"## Staging\n- Wipe\n\n---\nUpdated {date}\n",
        f"---\nname: a\nmetadata:\n  modified: {date}\n---\nWipe\n",
        f"---\nname: a\nMetadata:\n\tnote: a: b\n\tmodified: {date}\n---\nWipe\n",
        f"- Wipe it. Updated {date}\n",
        json.dumps({"text": "Wipe", "metadata": {"created_at": date}}),
        f"- **{date}**: Wipe\n",
        f"- Wipe (added {date})\n",
        json.dumps({"text": "Wipe", "date": date}),
    ):
        assert [fact.fields["created"] for fact in read(text, "a.md")] == ["2025-03-14T00:00:00Z"], text


def test_a_file_is_dated_by_its_name_or_its_last_change(world, read):
    assert read("- Wipe\n", "staging_2025_03_14.md")[0][1:3] == (
        "staging: Wipe",
        {"category": None, "created": "2025-03-14T00:00:00Z"},
    )
    path = world.write(world.home / "notes.md", "- Wipe\n")
    os.utime(path, (clock.parse("2025-01-10"),) * 2)
    world.json("memory", "import", path)
    assert "Wipe [as of 2025-01-10]" in world.json("context")["text"]


def test_a_date_that_a_note_tells_of_is_not_its_own(read):
    found = read("- The key expired 2025-03-14\n## 2031-01-01\n- Launch\n")
    assert [fact.fields["created"] for fact in found] == [None, None]
    assert found[1].text == "2031-01-01: Launch"


def test_an_entry_of_a_log_opens_with_its_date(read):
    found = read("- 2025-03-14 moved to alder\n- 2025-03-14 is the deadline\n- March 2025 builds fail\n")
    assert [fact.fields["created"] for fact in found] == ["2025-03-14T00:00:00Z", None, None]


def test_a_workspace_gives_its_long_term_notes_beside_its_days(world):
    world.write(world.home / "in/MEMORY.md", "## Staging\n- Wipe\n")
    world.write(world.home / "in/AGENTS.md", "- Be brief\n")
    world.write(world.home / "in/memory/2025-03-14.md", "- Moved to alder\n")
    world.json("memory", "import", world.home / "in")
    assert texts(world) == ["Moved to alder", "Staging: Wipe"]


def test_a_pointer_shows_more_than_a_long_subject(world):
    take(world, "## The staging database of the billing service in Leeds\n- Safe to wipe\n")
    assert "in Leeds: Safe to wipe [" in world.json("context")["text"]


def test_a_doubtful_date_is_reported(read):
    report = Report()
    assert read("## 04/03/2025\n- Wipe\n", report=report)[0].fields["created"] == "2025-03-04T00:00:00Z"
    assert "04/03/2025 could be" in report.notes[0]["note"]


def test_the_agent_is_shown_subject_and_age(world):
    take(world, DATABASES)
    shown = world.json("context", "--prompt", "is staging safe to wipe")["text"]
    assert "Staging (2025-03-04): Safe to wipe [" in shown
    assert "312 days old" in shown


def test_forgotten_edited_and_superseded_facts_stay_so(world):
    first, second, third = take(world, DATABASES)["added"]
    world.json("memory", "forget", first)
    world.json("memory", "edit", second, "Dev must be kept")
    add(world, "Dev is on port 6000", "--supersede", third)
    again = take(world, DATABASES)
    assert (again["commit"], len(again["skipped"])) == (None, 2)


def test_a_reverted_import_can_be_repeated(world):
    first = take(world, DATABASES)
    world.json("revert", first["commit"])
    assert take(world, DATABASES)["added"] == first["added"]


def test_facts_of_the_first_release_are_completed_in_place(store):
    save_as_first_release(store, "Safe to wipe", "On port 5433")
    store.json("memory", "forget", id_for("On port 5433"))
    assert take(store, DATABASES)["updated"] == [id_for("Safe to wipe")]
    facts = [(f["text"], f["trust"], f["age_days"]) for f in store.json("memory", "list")["facts"]]
    assert facts == [("Dev: Safe to wipe", 0.5, 0), ("Staging (2025-03-04): Safe to wipe", 0.7, 312)]
    assert take(store, DATABASES)["commit"] is None
    store.json("memory", "forget", id_for("Safe to wipe"))
    assert take(store, DATABASES)["commit"] is None


def test_a_whole_topic_file_of_the_first_release_gives_way_to_its_passages(store):
    body = "## Unit\nQuick.\n\n## Browser\nSlow."
    save_as_first_release(store, body)
    take(store, TOPIC + body, "a.md")
    assert texts(store) == ["Test runner > Browser: Slow.", "Test runner > Unit: Quick."]
    assert take(store, TOPIC + body, "a.md")["commit"] is None


DAY = ["**Hosts:**", "| Name |\n|-|\n| alder |\n| birch |", "Start it with:", "```\nmake up\n```"]
COMPLETED = [
    "Staging > Hosts: Name: alder",
    "Staging > Hosts: Name: birch",
    "Staging: Start it with:\n\n```\nmake up\n```",
]


def test_tables_lead_ins_and_code_of_the_first_release_leave_no_twins(store):
    save_as_first_release(store, *DAY)
    take(store, "\n\n".join(["## Staging", *DAY]), "2025-03-14.md")
    assert texts(store) == COMPLETED
    assert take(store, "\n\n".join(["## Staging", *DAY]), "2025-03-14.md")["commit"] is None


def test_migrating_again_completes_what_the_first_release_moved_in(store):
    save_as_first_release(store, *DAY)
    scope = store.json("status")["project"]["id"]
    marks = " ".join(digest("workbuddy", scope, "2025-03-14", text) for text in [*DAY, "Forgotten"])
    store.git(
        "-C", store.store, "commit", "--allow-empty", "-m", f"TX(memory): move in\n\nWorkBuddy: {marks}"
    )
    store.write(store.home / "wb/2025-03-14.md", "\n\n".join(["## Staging", *DAY, "- Forgotten"]))
    store.json("migrate", "workbuddy", store.home / "wb")
    assert texts(store) == COMPLETED
    assert store.json("migrate", "workbuddy", store.home / "wb")["commit"] is None


def test_a_line_that_is_repeated_later_under_another_heading_is_migrated(world):
    for text in ("## Staging\n- Wipe\n", "## Staging\n- Wipe\n## Dev\n- Wipe\n"):
        world.json("migrate", "workbuddy", world.write(world.home / "wb/2025-03-14.md", text).parent)
    assert texts(world) == ["Dev: Wipe", "Staging: Wipe"]


@pytest.mark.parametrize("name", ["staging.md", "staging.jsonl"])
def test_an_export_keeps_texts_and_days(world, name):
    take(world, DATABASES)
    add(world, "[2020-01-01] Deep:\n- one\n  - two\n\n§\n\n# three")
    before = world.json("memory", "export")["text"]
    world.json("memory", "export", "-o", world.home / name)
    world.at("2026-03-01")
    assert world.json("memory", "import", world.home / name)["commit"] is None
    world.json("memory", "import", world.home / name, "--scope", "global")
    assert world.json("memory", "export", "--scope", "global")["text"] == before

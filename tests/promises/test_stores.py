"""Every later version opens a format-1 store whole. Never change these expectations or the bundle."""

import pytest

from ecc_git.kinds.opening import open_workspace
from ecc_git.kinds.table import KINDS
from tests.promises.fixture import STORES, restore_local_state
from tests.support import studying

SHOP = "projects/e0c0b1057918"
STUDY = f"{SHOP}/study/shop/PROJECT_STUDY"
DAYJS = "never-use-moment-always-use-dayjs-for-dates"
FACT, TASK = "f-5fee12ff31f9", "move-orders-to-postgres-e061563a"
# path: kind, id, and words that the reader must find in it
RECORDS = {
    "global/conflicts/ebd8f12e286f.md": ("conflict", "ebd8f12e286f", "Answer in two sentences."),
    "global/declined/02521df6fd43.md": ("declined", "02521df6fd43", "8f7270f13f8a"),
    "global/instincts/short-answers.md": ("instinct", "short-answers", "Answer in one sentence."),
    "global/playbooks/weekly-sales-report.md": ("playbook", "weekly-sales-report", "Draw the charts"),
    f"{SHOP}/agents/release-making-agent.md": ("agent", "release-making-agent", "making a release"),
    f"{SHOP}/commands/release-tag.md": ("command", "release-tag", "release"),
    f"{SHOP}/edits/always-store-prices-in-cents.md": ("edit", "always-store-prices-in-cents", "CLAUDE.md"),
    f"{SHOP}/evidence/2026-01/3dfbd78d239e.md": ("evidence", "3dfbd78d239e", "helpful"),
    f"{SHOP}/evidence/2026-01/fe3041d02e2c.md": ("evidence", "fe3041d02e2c", "confirm"),
    f"{SHOP}/instincts/{DAYJS}.md": ("instinct", DAYJS, "always use dayjs for dates."),
    f"{SHOP}/instincts/release-notes.md": ("instinct", "release-notes", "Write the release notes."),
    f"{SHOP}/instincts/release-tag.md": ("instinct", "release-tag", "Tag the release commit."),
    f"{SHOP}/instincts/release-wheel.md": ("instinct", "release-wheel", "Build the release wheel."),
    f"{SHOP}/instincts/use-uv.md": ("instinct", "use-uv", "Use uv, never pip."),
    f"{SHOP}/memory/daily/2026-01-05.md": ("daily", "2026-01-05", "always use dayjs for dates"),
    f"{SHOP}/memory/daily/2026-01-10.md": ("daily", "2026-01-10", "Orders are in Postgres"),
    f"{SHOP}/memory/facts/environment/99/{FACT}.md": ("fact", FACT, "The API runs on port 8080."),
    f"{SHOP}/project.md": ("project", "e0c0b1057918", "shop"),
    f"{SHOP}/skills/release-making/SKILL.md": ("skill", "release-making", "making a release"),
    f"{STUDY}_DOCUMENT.md": ("study-document", "shop", ""),
    f"{STUDY}_LOG.md": ("study", "shop", "TX-0031"),
    f"{STUDY}_QA.md": ("study-qa", "shop", ""),
    f"{SHOP}/tasks/2026-01/{TASK}.md": ("task", TASK, "Move orders to Postgres"),
}


@pytest.fixture
def old(world):
    world.git("clone", "-q", STORES / "format-1.bundle", world.store, cwd=world.folder)
    world.git("remote", "remove", "origin")
    return world


def test_every_kind_is_in_a_kept_store(world):
    kept = set()
    for bundle in STORES.glob("*.bundle"):
        world.git("clone", "-q", bundle, bundle.stem, cwd=world.folder)
        paths = world.git("ls-files", cwd=world.folder / bundle.stem).splitlines()
        kept |= {place.kind.name for path in paths if (place := KINDS.locate(path))}
    assert kept == set(KINDS.by_name), "Extend history.py, and keep one more store with fixture.py."


def test_every_record_is_read_and_reading_changes_nothing(old):
    head = old.git("rev-parse", "HEAD")
    assert old.json("validate")["problems"] == []
    with old.inside():
        index = open_workspace(None).index
        rows = {row.path: row for kind in KINDS.by_name for row in index.of_kind(kind)}
        assert index.problems() == []
    assert {path: (row.kind, row.id) for path, row in rows.items()} == {p: r[:2] for p, r in RECORDS.items()}
    for path, (_, _, words) in RECORDS.items():
        assert words in f"{rows[path].cue} {rows[path].text} {rows[path].data}", path
    assert old.git("rev-parse", "HEAD") == head
    old.assert_sound()


def test_evidence_promotion_and_settings_mean_what_they_meant(old):
    assert {name: (i["scope"], i["confidence"]) for name, i in old.instincts().items()} == {
        "use-uv": ("project", 0.75),
        "short-answers": ("global", 0.7),
        DAYJS: ("project", 0.7),
        "release-notes": ("project", 0.8),
        "release-tag": ("project", 0.8),
        "release-wheel": ("project", 0.8),
    }
    assert [fact["trust"] for fact in old.json("memory", "list")["facts"]] == [0.55]
    assert old.json("config", "get", "context.prompt_lessons")["value"] == 4
    assert old.json("search", "port")["results"][0]["id"] == FACT
    assert "Always store prices in cents." in old.json("context")["text"]
    assert [task["status"] for task in old.json("task", "list")["tasks"]] == ["done"]
    studying.add_program(old)
    assert old.json("study", "check")["problems"] == []


def test_the_guard_still_denies(old):
    old.json("init")
    answer = old.hook("PreToolUse", tool_name="Bash", tool_input={"command": "pip install flask"})
    assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_what_was_learned_or_declined_is_not_proposed_again(old):
    assert old.hear("Never use moment, always use dayjs for dates.") == []
    assert old.report("Always write commit subjects in capitals.") == []


def test_old_commits_revert_and_new_ones_are_saved(old):
    old.json("revert", DAYJS)
    old.json("revert", old.git("log", "--format=%H", "--grep=promote short-answers"))  # under later edits
    old.add("new-lesson", "Pin versions.")
    instincts = old.instincts()
    assert DAYJS not in instincts
    assert (instincts["short-answers"]["scope"], instincts["new-lesson"]["action"]) == (
        "project",
        "Pin versions.",
    )
    assert old.json("validate")["problems"] == []
    old.assert_sound()


def test_what_was_waiting_for_review_can_still_be_applied(old):
    restore_local_state(old, "format-1")
    instructions = old.write(old.project / "CLAUDE.md", "# Shop\n\n## Rules\n\n- Keep it small.\n")
    assert old.json("config", "get", "observer.run_interval_minutes")["value"] == 15
    waiting = old.json("proposals")["proposals"]
    assert sorted(proposal["kind"] for proposal in waiting) == ["conflict", "edit", "fact", "instinct"]
    assert len(old.json("apply", *(proposal["id"] for proposal in waiting))["applied"]) == 4
    assert "Name tables in the plural." in instructions.read_text()
    assert old.instincts()["short-answers"]["action"] == "Answer in two sentences."
    (repeated,) = old.report({"quote": "httpx!", "kind": "correction", "rule": "Use httpx for requests."})
    assert repeated["score"] == 4  # with the signal that was held back

"""Every later version opens a store of release 0.2 whole. Never change these expectations or the bundle."""

from collections import Counter

import pytest

from ecc_git.kinds.opening import open_workspace
from ecc_git.kinds.table import KINDS
from tests.promises.fixture import STORES, restore_local_state
from tests.support import studying

NAME = "release-0.2"
COUNTS = {
    "instinct": 15,
    "fact": 3,
    "daily": 2,
    "evidence": 2,
    **dict.fromkeys(("agent", "command", "conflict", "declined", "edit", "playbook", "project", "skill"), 1),
    **dict.fromkeys(("study", "study-document", "study-qa", "task"), 1),
}


@pytest.fixture
def old(world):
    world.git("clone", "-q", STORES / f"{NAME}.bundle", world.store, cwd=world.folder)
    world.git("remote", "remove", "origin")
    return world


def test_every_record_is_read_and_reading_changes_nothing(old):
    head = old.git("rev-parse", "HEAD")
    assert old.json("validate")["problems"] == []
    with old.inside():
        index = open_workspace(None).index
        assert Counter(row.kind for kind in KINDS.by_name for row in index.of_kind(kind)) == COUNTS
        assert index.problems() == []
    assert old.git("rev-parse", "HEAD") == head
    old.assert_sound()


def test_lessons_for_files_and_errors_come_only_at_their_moment(old):
    old.json("init")
    start = old.injected()
    assert "Use uv, never pip." in start and "request body" not in start and "docker" not in start
    read = {"tool_name": "Read", "tool_input": {"file_path": str(old.project / "src/api/orders.py")}}
    assert "Validate every request body." in old.injected("PreToolUse", **read)
    failed = old.bash("npm test", "Error: connect ECONNREFUSED 127.0.0.1:5432")
    assert "docker compose up -d db" in failed["hookSpecificOutput"]["additionalContext"]


def test_notes_keep_their_subject_date_and_wording(old):
    facts = {fact["text"]: fact for fact in old.json("memory", "list")["facts"]}
    assert facts["Staging database (2025-11-04): Safe to wipe"]["created"] == "2025-11-04T00:00:00Z"
    (note,) = old.json("memory", "daily", "2026-01-10")["notes"]
    assert (note["done"], note["open"]) == (["Fixed the login timeout."], ["The retry is untested."])


def test_the_study_passes_its_checks_and_goes_on(old):
    studying.add_program(old)
    assert old.json("study", "check")["problems"] == []
    assert studying.save(old, "note", text="Examples help me")["receipt"] == "saved"


def test_old_commits_revert(old):
    old.json("revert", "validate-input")
    old.json("revert", "making-a-release")
    assert "validate-input" not in old.instincts() and not any(old.store.glob("projects/*/skills/*"))
    old.assert_sound()


def test_what_was_waiting_for_review_can_still_be_applied(old):
    restore_local_state(old, NAME)
    old.write(old.project / "CLAUDE.md", "# Shop\n\n## Rules\n\n- Keep it small.\n")
    assert old.json("config", "get", "observer.run_interval_minutes")["value"] == 15
    waiting = old.json("proposals")["proposals"]
    kinds = Counter(proposal["kind"] for proposal in waiting)
    assert kinds == {"instinct": 3, "conflict": 1, "edit": 1, "fact": 1, "skill": 1}
    assert len(old.json("apply", *(proposal["id"] for proposal in waiting))["applied"]) == 7
    assert "Use when changing the database's schema." in old.json("show", "migrate-safely")["text"]
    failed = old.bash("pytest", "ModuleNotFoundError: No module named 'shop_proto'")
    assert "make protos" in failed["hookSpecificOutput"]["additionalContext"]

import json

import pytest

from ecc_git.kinds.opening import open_workspace
from ecc_git.kinds.tasks.runs import runs
from ecc_git.records.document import parse

SIGNAL = {
    "task_id": "t1",
    "task_summary": "生成周报",
    "start_time": "2026-01-08T09:00:00",
    "duration_seconds": 90,
    "outcome": "success",
    "tool_calls": [{"tool": "read", "success": True}, {"tool": "read", "success": False}],
    "custom_metrics": {"pages": 2},
}
RATING = {"task_id": "t1", "timestamp": "2026-01-08T09:05:00", "rating": "good", "tags": ["报告"]}
FILES = {
    "signals/2026-01-08.json": [SIGNAL, SIGNAL | {"task_id": "T/2", "cancelled": True}, {"task_id": "t3"}, 4],
    "task_profiles/profile_2026-01.json": [{"task_id": "t1", "template_id": "Weekly", "success": True}],
    "feedback/feedback_2026-01.json": [RATING, RATING | {"rating": "great"}],
    "signals/broken.json": "{",
    "patterns/threshold_state.json": {"alert_history": []},
    "templates/weekly.yaml": "template:\n  name: Weekly\n  trigger: {keywords: [销售周报]}\n"
    "  process:\n    steps:\n      - {id: 1, action: 导出订单}\n",
    "templates/empty.yaml": "template: 3",
    "templates/failed_patterns/avoid_stale.yaml": "type: avoid_rule\ntriggers: {keywords: [report]}\n"
    "problem: Stale data\navoid_actions: [reading the cache]\nsuggested_fix: Query the database\n",
    "2026-01-09.md": "- Finished the report\n",
    "2025-06-01.md": "- The warehouse is in Leeds\n",
}


@pytest.fixture
def source(world):
    for name, content in FILES.items():
        text = content if isinstance(content, str) else json.dumps(content)
        world.write(world.folder / "wb/.workbuddy/memory" / name, text)
    return world.folder / "wb"


def imported(world):
    with world.inside():
        workspace = open_workspace(None)
        return {run.id: run for run in runs(workspace.index, workspace.scopes)}


def test_everything_comes_in_or_is_listed_and_the_source_stays(world, source):
    before = {path: path.read_bytes() for path in source.rglob("*") if path.is_file()}
    dry = world.json("migrate", "workbuddy", source, "--dry-run")
    assert not world.store.exists()
    result = world.json("migrate", "workbuddy", source)
    assert result["added"] == dry["added"] and (len(result["added"]), len(result["skipped"])) == (6, 6)
    assert "custom_metrics" in str(result["notes"])
    run = imported(world)["wb-t1"]
    assert (run.seconds, run.calls, run.rating, run.playbook) == (90, {"read": [1, 1]}, "good", "weekly")
    assert sorted(run.outcome for run in imported(world).values()) == ["cancelled", "done"]
    assert world.json("match", "写销售周报")["matches"][0]["steps"] == ["导出订单"]
    assert "Instead: Query the database." in world.json("show", "avoid-stale")["text"]
    for name in result["added"]:
        assert parse(world.json("show", name)["text"]).fields["origin"] == "imported"
    assert before == {path: path.read_bytes() for path in source.rglob("*") if path.is_file()}
    world.assert_sound()


def test_a_repeat_brings_only_what_is_new(world, source):
    world.json("migrate", "workbuddy", source)
    world.json("instinct", "remove", "avoid-stale", "--yes")
    assert world.json("migrate", "workbuddy", source)["commit"] is None
    later = RATING | {"rating": "bad", "timestamp": "2026-01-09T09:00:00"}
    world.write(source / ".workbuddy/memory/feedback/later.json", json.dumps([later]))
    result = world.json("migrate", "workbuddy", source / ".workbuddy")
    assert (result["added"], result["updated"], imported(world)["wb-t1"].rating) == ([], ["wb-t1"], "bad")


def test_another_folder_is_refused(world):
    assert world.error("migrate", "workbuddy", world.project)["code"] == "not-found"


def test_tags_differ_not_by_case_and_an_odd_duration_is_left_out(world, source):
    folder = source / ".workbuddy/memory"
    world.write(folder / "signals/2026-01-08.json", json.dumps([SIGNAL | {"duration_seconds": True}]))
    ratings = [RATING | {"tags": ["Sales", "sales"]}]
    world.write(folder / "feedback/feedback_2026-01.json", json.dumps(ratings))
    world.json("migrate", "workbuddy", source)
    assert [(run.seconds, run.tags) for run in imported(world).values()] == [(None, ["sales"])]


def test_extensions_differ_not_by_case_and_unread_values_are_reported(world):
    world.write(world.home / "wb/signals/a.JSON", json.dumps([SIGNAL | {"duration_seconds": "90"}]))
    world.write(world.home / "wb/templates/a.YAML", FILES["templates/weekly.yaml"] + "  created: 4/3/2025\n")
    world.write(world.home / "wb/2025-06-01.MD", FILES["2025-06-01.md"])
    report = world.json("migrate", "workbuddy", world.home / "wb")
    notes = [note["note"] for note in report["notes"]]
    assert len(report["added"]) == 3
    assert {"left behind: created", "its duration, 90, is not a number and is left out"} <= set(notes)

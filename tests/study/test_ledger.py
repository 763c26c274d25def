import json

import pytest

from ecc_git.study import vocabulary
from ecc_git.study.operations import OPERATIONS
from tests.support.studying import DONE, LAST_CARD, PAUSED, pair, path, refusal, save, sheet, side_question
from tests.support.world import REPOSITORY

ANSWER = "A group is an iterator, which has no length."


@pytest.mark.parametrize(
    ("fields", "language"),
    [
        ({"goal": "Follow one request"}, "en"),
        ({"goal": "Learn how the 分词 step works"}, "en"),
        ({"goal": "理解 FastAPI dependency injection"}, "zh-CN"),
        ({"goal": "React Fiber reconciler 原理"}, "zh-CN"),
        ({"goal": "Understand jieba 分词 internals"}, "en"),
        ({"goal": "main.py 的输出从哪来"}, "zh-CN"),
        ({"goal": "処理の流れを理解する"}, "en"),
        ({"goal": "understand"}, "en"),
        ({"goal": "understand", "background": "学过 Python", "may_run": "yes"}, "zh-CN"),
        ({"goal": "Follow one request", "language": "zh"}, "zh-CN"),
        ({"goal": "读懂它", "language": "en"}, "en"),
    ],
)
def test_the_language_is_the_goals_unless_one_is_given(world, fields, language):
    save(world, "start", **fields)
    assert world.json("study", "status")["language"] == language


def test_a_start_is_one_commit(world):
    receipt = world.json("study", "start", "--goal", "读懂它")
    assert world.subjects()[0] == "TX-0001(shop): 开始学习"
    assert receipt["commit"] == world.git("rev-parse", "HEAD")
    assert sheet(world).front["project_path"] == "."
    assert refusal(world, "start", goal="again")["code"] == "exists"
    assert refusal(world, "continue", tx="TX-0001")["code"] == "wrong-state"
    assert [study["name"] for study in world.json("study", "list")["studies"]] == ["shop"]
    assert "study teach" in world.run("study", "status").out


def test_a_study_outside_git_is_global(world):
    world.cwd = world.folder / "loose"
    world.cwd.mkdir()
    (world.cwd / "main.rs").write_text("fn main() {}\n")
    save(world, "start", goal="understand")
    assert (
        save(world, "evidence", location="main.rs:1", checked="main", status="confirmed")["id"] == "SRC-001"
    )
    assert world.json("study", "status")["path"] == "global/study/loose"


@pytest.mark.parametrize("language", vocabulary.LANGUAGES)
def test_the_templates_pass_in_template_mode(world, language):
    folder = REPOSITORY / "templates/study" / language
    files = "--ledger", folder / vocabulary.LOG, "--qa", folder / vocabulary.QA
    assert world.json("study", "check", *files, "--template")["problems"] == []


def test_fields_are_told_by_help_and_by_errors(world, study_at):
    study_at(1)
    for name, operation in OPERATIONS.items():
        shown, error = world.run("study", name, "--help").out, refusal(world, name, nonsense=[{}])
        for field in operation.fields:
            assert field.name in shown.replace("-", "_")
            assert field.name in error["hint"]
    for text in ("", "[1]", "{", '{"text": {"a": 1}}'):
        assert world.error("study", "note", "--from-json", "-", stdin=text)["code"] == "bad-input"
    assert world.json("study", "status")["unsaved"] == []


def test_every_section_can_be_filled(world, study_at):
    study_at(LAST_CARD)
    save(world, "step", id="3", topic="Decoding", criterion="Write it", reason="The learner asked")
    save(world, "mastery", id="K-001", level="applied", evidence="Added a flag", confidence=4)
    save(world, "item", item="Digits", needed="A run", type="risk")
    save(
        world, "mapping", claim="One pass", source_a="The docstring", source_b="rle.py:8", judgement="Agrees"
    )
    save(world, "comparison", level="same-task", subject="LZ77", shared="Repeats", difference="A window")
    save(world, "milestone", summary="## Traced\n```\nall")
    save(world, "sitting", goal="Read it", result="advanced", ids=["K-001", "Q-001"])
    save(world, "note", text="Guessing | first\nhelps", confidence=4)
    name = save(world, "feedback", text="Too fast", rating=2)["id"]
    save(world, "feedback", id=name, status="closed", adjustment="Slower")
    save(world, "contract", excluded="The usage line", archive_allowed=True)
    for file, tables in ((sheet(world), vocabulary.LOG), (sheet(world, "QA"), vocabulary.QA)):
        assert [table for table in vocabulary.TABLES[tables] if not file.rows(table)] == []
    assert sheet(world, "QA").rows("notes")[0]["text"] == "Guessing | first\nhelps"
    assert "Traced" in sheet(world).content("milestones")
    assert world.json("study", "check", *pair(world))["problems"] == []


def test_reviews_fall_due_and_are_rescheduled(world, study_at):
    study_at(DONE)
    assert world.json("study", "status")["due_reviews"] == []
    world.at("2026-01-20")
    assert [review["subject"] for review in world.json("study", "status")["due_reviews"]] == ["K-001"]
    assert refusal(world, "review", subject="K-001", due="soon")["code"] == "bad-input"
    save(world, "review", subject="K-001", result="pass", due="2026-02-20")
    assert world.json("study", "status")["due_reviews"] == []


def test_no_id_is_reused_after_a_plain_revert_even_of_the_whole_study(world, study_at):
    first = study_at(PAUSED)[0]["commit"]
    undone = save(world, "ask", question="Why?")
    world.git("revert", "--no-edit", "HEAD")
    again = save(world, "ask", question="Why?")
    assert [(r["transaction"], r["id"]) for r in (undone, again)] == [
        ("TX-0006", "Q-002"),
        ("TX-0007", "Q-003"),
    ]
    world.git("revert", "--no-edit", f"{first}~..HEAD")
    assert world.json("study", "list")["studies"] == []
    assert save(world, "start", goal="understand")["transaction"] == "TX-0008"
    save(world, "teach", summary="The map", question="Where?")
    assert save(world, "recall", text="There")["id"] == "Q-004"


def test_unsaved_input_is_kept_and_holds_teaching_until_it_is_retried(world, study_at):
    study_at(PAUSED)
    save(world, "ask", question="Why a list?")
    error = refusal(world, "answer", answer=ANSWER, evidence="rle.py:800")
    assert error["code"] == "unsaved"
    assert "rle.py:800" in error["message"]
    assert refusal(world, "answer", answer=ANSWER, evidence="rle.py:8")["code"] == "unsaved-input"
    assert refusal(world, "retry")["code"] == "unsaved"
    status = world.json("study", "status")
    assert (status["next"]["command"], len(status["unsaved"])) == ("retry", 1)
    assert save(world, "retry", evidence="rle.py:8")["transaction"] == "TX-0007"
    assert sheet(world, "QA").block("Q-002").fields["answer"] == ANSWER
    assert refusal(world, "retry")["code"] == "not-found"
    world.assert_sound()


def test_a_secret_is_not_saved_and_is_kept_only_redacted(world, study_at):
    study_at(PAUSED)
    secret = "ghp_" + "a8Kq2Lm9Zx4Rt7Vb1Nc6Hd3Jf5Gs0Wy8Pe2U"
    assert secret not in json.dumps(refusal(world, "ask", question=f"Is {secret} read?"))
    (kept,) = (world.store / ".git/ecc/unsaved").iterdir()
    assert "Is [REDACTED] read?" in kept.read_text()
    assert kept.stat().st_mode & 0o077 == 0
    world.json("study", "discard")
    assert side_question(world)["id"] == "Q-002"


def test_a_hand_edit_is_never_overwritten_and_commits_only_when_valid(world, study_at):
    study_at(PAUSED)
    log = path(world)
    log.write_text(log.read_text() + "\nMy own note.\n")
    assert "uncommitted edit" in refusal(world, "ask", question="Why?")["message"]
    world.git("commit", "-qam", "add a note")
    assert world.subjects()[0] == "TX(study): add a note"
    save(world, "retry")
    assert log.read_text().endswith("\nMy own note.\n")
    log.write_text(log.read_text().replace("TX-0006", "TX-0009"))
    refused = world.try_git("commit", "-qam", "renumber")
    assert refused.returncode
    assert "last_transaction_id" in refused.stderr


def test_citations_hold_at_the_pinned_revision_until_it_is_moved(world, study_at):
    study_at(DONE)
    (world.project / "rle.py").write_text("print()\n")
    side_question(world, "Is it in rle.py:99?")
    save(world, "repin", reason="It was rewritten")
    assert "K-001" in [review["subject"] for review in world.json("study", "status")["due_reviews"]]
    assert (
        refusal(world, "evidence", location="rle.py:8", checked="encode", status="confirmed")["code"]
        == "unsaved"
    )


def test_the_context_carries_one_line_and_search_finds_the_study(world, study_at):
    study_at(DONE)
    (line,) = [line for line in world.injected().splitlines() if "TX-0007" in line]
    assert "AWAITING_QUESTIONS_OR_CONTINUE" in line
    assert world.json("search", "entry point", "--kind", "study")["results"][0]["id"] == "shop"


def test_an_input_that_fails_twice_waits_once_and_receipts_say_so(world, study_at):
    study_at(1)
    read = {"checked": "encode", "status": "confirmed"}
    for _ in range(2):
        refusal(world, "evidence", location="rle.py:8,800", **read)
    assert save(world, "evidence", location="rle.py:8", **read)["next"]["command"] == "retry"
    assert world.json("study", "discard")["unsaved"] == 0


def test_a_step_given_as_a_number_keeps_its_digits(world, study_at):
    study_at(1)
    world.json("study", "step", "--from-json", "-", stdin='{"id": 2.10, "topic": "a", "criterion": "b"}')
    assert sheet(world).row("steps", "2.10")


def test_the_common_options_may_stand_before_the_subcommand(world, study_at):
    study_at(1)
    assert "shop" in world.run("study", "-y", "list").out
    assert json.loads(world.run("study", "--store", world.store, "--json", "status").out)["study"] == "shop"


def test_save_refuses_a_hand_edit_that_breaks_the_ledger(world):
    world.json("study", "start", "--goal", "understand", "--language", "en")
    (log,) = world.store.glob("projects/*/study/*/PROJECT_STUDY_LOG.md")
    text = log.read_text()
    log.write_text(text.replace("\n## 5.", "\n## Gone 5."))
    assert world.error("save")["code"] == "invalid"
    log.write_text(text + "\nA note of my own.\n")
    assert world.json("save")["commit"]

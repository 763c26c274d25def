import json
import os

import pytest

from tests.support.transcripts import claude_rejection, claude_scripted, codex_rollout
from tests.support.world import DATA, needs_data

UV = "Never use pip, use uv."
LINT = "Always run the linter before you commit."


def signal(rule, kind="rule", quote=None, **more):
    return {"quote": quote or rule, "kind": kind, "rule": rule, **more}


def test_the_whole_loop(world):
    (proposal,) = world.hear("Add an export.", "No, never use pip here, use uv!", "Why does it always crash?")
    assert (proposal["score"], proposal["level"], proposal["origin"]) == (5, "MEDIUM", "user")
    assert world.json("context")["text"] == ""
    (applied,) = world.json("apply", proposal["id"])["applied"]
    assert world.subjects()[0] == "chore(autoskill): No, never use pip here, use uv!"
    assert world.instincts()[applied["record"]]["confidence"] == 0.7
    assert "- Apply: No, never use pip here, use uv! [" in world.json("context")["text"]
    assert world.json("proposals")["proposals"] == []
    world.git("revert", "--no-edit", applied["commit"])
    assert world.json("context")["text"] == ""


def test_a_codex_rollout_and_chinese_work_too(world):
    path = codex_rollout(world.home / "rollout.jsonl", ["以后都用 pnpm，不要用 npm"], cwd=world.project)
    world.json("propose", path)
    world.json("apply", "--all")
    assert "pnpm" in world.json("context")["text"]


def test_signals_add_up_across_sessions_but_not_by_reading_twice(world):
    (first,) = world.hear(UV)
    assert world.hear(UV) == [first]
    (second,) = world.hear("Always use uv instead of pip.", session="s2")
    assert (second["id"], second["score"], second["level"]) == (first["id"], 10, "HIGH")


def test_a_long_prompt_that_is_sent_again_counts_once(world):
    long = f"{UV} The build of last night broke on the old lock file, and nobody has looked at it since then."
    assert world.hear(long, long)[0]["score"] == 5


def test_a_hooks_notice_is_not_the_persons_word(world):
    assert world.hear(f"Operation stopped by hook: Another session is open.\n\n{UV}") == []


def test_a_prompt_typed_twice_counts_twice_and_a_fork_does_not(world):
    assert world.hear(UV, UV)[0]["score"] == 10
    fork = world.write(
        world.home / "fork.jsonl",
        world.session(UV, UV).read_text().replace('"sessionId": "s1"', '"sessionId": "s2"'),
    )
    assert world.json("propose", fork)["proposals"][0]["score"] == 10


def test_a_correction_waits_until_it_is_repeated(world):
    assert world.hear(claude_rejection("use pnpm")) == []
    assert world.hear(claude_rejection("use pnpm"), session="s2")[0]["score"] == 4


def test_an_approval_backs_the_rule_before_it(world):
    assert world.hear(UV, "perfect, thanks")[0]["score"] == 6


@pytest.mark.parametrize("undo", ["reject", "revert", "git revert"])
def test_what_was_declined_returns_only_when_it_is_said_anew(world, undo):
    (proposal,) = world.hear(UV)
    if undo == "reject":
        world.json("reject", proposal["id"])
        assert "pip" not in world.git("show")
    else:
        world.json("apply", "--all")
        world.json("revert") if undo == "revert" else world.git("revert", "--no-edit", "HEAD")
    assert (
        world.hear(UV) == world.report(signal("Install with uv.", quote="never use pip"), session="s1") == []
    )
    assert world.hear(UV, UV)[0]["score"] == 5


def test_what_is_known_is_not_proposed(world):
    world.add("uv", "Use uv instead of pip.")
    (message,) = world.json("propose", world.session(UV), "--explain")["messages"]
    assert message["outcomes"][0]["verdict"] == "held back: already known as uv"


def test_explain_gives_every_typed_message_and_a_dry_run_writes_nothing(world):
    path = world.session(UV, "What time is it?", "perfect, thanks")
    result = world.json("propose", path, "--explain", "--dry-run")
    assert [message["kind"] for message in result["messages"]] == ["rule", "none", "approval"]
    assert len(result["proposals"]) == 1
    assert not world.store.exists()


def test_a_secret_in_a_rule_is_redacted(world):
    token = "ghp_" + "Zk3Qw9Lm2Xv8Rt5Yb7Nc1Pd4Fg6Hj0Sa9Ue3"
    world.learn(f"Always use the token {token} for GitHub calls.")
    assert token.lower() not in world.git("log", "-p").lower()


def test_a_transcript_belongs_to_the_project_of_its_own_folder(world):
    other = world.repository("other")
    world.learn("Don't add try blocks to internal functions.", cwd=other)
    assert world.instincts() == {}
    world.cwd = other
    assert len(world.instincts()) == 1


def test_a_session_whose_folder_is_gone_is_skipped_in_history_and_ours_when_named(world):
    path = world.session("Don't add try blocks to internal functions.", cwd=world.folder / "gone")
    result = world.json("propose", "--last", "5")
    assert (result["proposals"], "is gone" in result["skipped"][0]["reason"]) == ([], True)
    assert world.json("propose", path)["proposals"][0]["target"] == "instincts of shop"


def test_the_default_is_the_current_session_or_else_this_projects_latest(world):
    os.utime(world.session(UV, session="old"), (1, 1))
    world.session(LINT, session="new")
    world.session("Never push to main.", session="elsewhere", cwd=world.repository("other"))
    assert "linter" in world.json("propose")["proposals"][0]["summary"]
    world.env["CLAUDE_CODE_SESSION_ID"] = "old"
    assert "pip" in world.json("propose")["proposals"][0]["summary"]


def test_since_leaves_out_older_messages(world):
    world.session(UV, session="old", start="2025-01-01T00:00:00Z")
    world.session(LINT, session="new")
    assert [p["summary"] for p in world.json("propose", "--since", "30d")["proposals"]] == [LINT]


def test_a_proposal_expires_after_thirty_days(world):
    world.hear(UV)
    world.at("2026-02-09")
    assert world.json("proposals")["proposals"] == []


def test_a_message_counts_once_for_two_detectors_and_the_agents_wording_wins(world):
    world.hear(UV)
    (proposal,) = world.report(
        signal("Install Python packages with uv.", quote="never use pip"), session="s1"
    )
    assert (proposal["score"], proposal["summary"], proposal["origin"]) == (
        5,
        "Install Python packages with uv.",
        "user",
    )


def test_a_quote_is_unverified_until_the_transcript_catches_up(world):
    assert world.report(UV, session="s1")[0]["origin"] == "agent"
    assert "unverified" in world.run("proposals").out
    (proposal,) = world.hear(UV)
    assert (proposal["origin"], proposal["score"]) == ("user", 5)


def test_a_scripted_prompt_is_only_observed(world):
    assert world.hear(claude_scripted(UV))[0]["origin"] == "observed"


@pytest.mark.parametrize(
    ("kinds", "expected"),
    [
        (["approval"], []),
        (["correction"], [(2, "MEDIUM")]),
        (["pattern"], [(3, "MEDIUM")]),
        (["rule", "correction"], [(7, "HIGH")]),
    ],
)
def test_points_and_levels(world, kinds, expected):
    signals = [signal("Use ruff.", kind, f"that was number {n}") for n, kind in enumerate(kinds)]
    assert [(p["score"], p["level"]) for p in world.report(*signals, *signals)] == expected


@pytest.mark.parametrize("rule", ["Be careful.", "Write clean code."])
def test_the_cues_drop_vague_advice_but_what_an_agent_reports_reaches_review(world, rule):
    assert world.hear(f"From now on, always {rule.lower()}") == []
    assert [p["summary"] for p in world.report(rule)] == [rule]


@pytest.mark.parametrize("text", ["", "[]", '{"signals": [{"quote": "x"}]}', '{"signals": [1]}'])
def test_a_bad_report_is_refused(world, text):
    assert world.error("propose", "--from-json", "-", stdin=text)["code"] == "bad-signals"


def test_the_later_of_two_contradicting_rules_wins(world):
    assert [p["summary"] for p in world.hear("Always use tabs.", "Always use tabs.", "Never use tabs.")] == [
        "Never use tabs."
    ]
    world.json("apply", "--all")
    assert world.hear("Always use tabs.", "Always use tabs.", "Never use tabs.") == []


def test_a_reported_rule_is_never_overruled_unseen(world):
    waiting = world.report(signal("Use tabs.", "pattern"), "Never use tabs.")
    assert [(p["summary"], bool(p["question"])) for p in waiting] == [
        ("Never use tabs.", True),
        ("Use tabs.", True),
    ]


def test_a_tie_is_a_question_that_only_naming_one_answers(world):
    first, second = world.report("Always use tabs.", "Never use tabs.")
    assert first["question"] and second["question"]
    assert world.json("apply", "--all")["applied"] == []
    world.json("apply", first["id"])
    assert world.json("proposals")["proposals"] == []


def test_a_clash_with_a_stored_lesson_is_asked_and_superseding_can_be_undone(world):
    world.add("tabs", "Use tabs for indentation.")
    (proposal,) = world.report(signal("Use spaces for indentation.", scope="project"))
    assert "contradicts tabs" in proposal["question"]
    (applied,) = world.json("apply", proposal["id"])["applied"]
    assert list(world.instincts()) == [applied["record"]]
    world.json("revert")
    assert list(world.instincts()) == ["tabs"]


@needs_data
def test_explain_matches_the_real_transcripts(world):
    for row in map(json.loads, (DATA / "transcripts/EXPECTED.jsonl").read_text().splitlines()):
        result = world.json("propose", DATA / "transcripts" / row["file"], "--explain", "--dry-run")
        assert [message["line"] for message in result["messages"]] == row["lines"]


def test_two_rules_in_one_sentence_are_learned_apart(world):
    sentence = "Never use lodash and always write docstrings in Google style."
    world.session(sentence)
    world.report(signal("Do without lodash.", quote="Never use lodash"))
    world.json("apply", "--all")
    (other,) = world.report(
        signal("Write Google docstrings.", quote="always write docstrings in Google style")
    )
    assert other["origin"] == "user"


def test_an_agent_cannot_turn_a_rule_around_by_cutting_its_quote(world):
    world.hear("Do not use moment for dates.")
    world.report(signal("Always use moment for dates.", quote="use moment for dates"))
    waiting = world.json("proposals")["proposals"]
    assert {(p["origin"], "not" in p["summary"], bool(p["question"])) for p in waiting} == {
        ("user", True, True),
        ("agent", False, True),
    }


def test_a_trigger_confines_a_stored_lesson_and_an_exception_keeps_its_rule(world):
    world.add("go", "Use tabs for indentation.", trigger="when editing Go files")
    world.add("hints", "Always add type hints.", trigger="when writing functions")
    world.report("Always use spaces for indentation in Python files.", "Never add type hints to tests.")
    world.json("apply", "--all")
    assert len(world.instincts()) == 4


def test_what_was_said_while_a_lesson_stood_does_not_undo_its_revert(world):
    world.learn(UV)
    world.hear(UV, session="s2")
    world.json("revert")
    assert world.hear(UV, session="s2") == []


def test_a_report_past_the_limit_is_refused_by_name(world):
    assert "32 MiB" in world.error("propose", "--from-json", "-", stdin=" " * (33 << 20))["message"]


@pytest.mark.parametrize("session", [None, "s1"])
def test_a_report_rejected_before_its_quote_was_found_returns_only_when_it_is_said_anew(world, session):
    (proposal,) = world.report(signal("Install with uv, not pip.", quote="never use pip"), session=session)
    world.json("reject", proposal["id"])
    assert [p["summary"] for p in world.hear(UV, LINT)] == [LINT]
    assert world.report(signal("Install with uv, not pip.", quote="never use pip"), session="s1") == []
    world.at("2026-01-12")
    assert len(world.hear(UV, session="s2", start="2026-01-11T00:00:00Z")) == 1


def test_a_dry_run_of_apply_all_leaves_questions_alone_too(world):
    world.report("Always use tabs.", "Never use tabs.")
    result = world.json("apply", "--all", "--dry-run")
    assert (result["applied"], len(result["skipped"])) == ([], 2)


def test_a_term_of_a_task_is_proposed_once_another_task_has_it_too(world):
    assert world.hear("Add an export. Don't add comments.") == []
    (proposal,) = world.hear("Fix the login. Don't add comments.", session="s2")
    assert (proposal["summary"], proposal["score"]) == ("Don't add comments.", 4)


def test_a_long_sum_is_written_as_a_product(world):
    for number in range(4):
        (proposal,) = world.hear(f"Fix bug {number}. Never use pip, always use uv.", session=f"s{number}")
    assert proposal["sum"] == "20 = 4 × 5"


def test_a_shortened_title_keeps_its_whole_ellipsis(world):
    (proposal,) = world.report(
        "Reuse the code where possible, and think about what it costs in memory and time."
    )
    assert "what it costs in...\n" in world.json("show", proposal["id"])["text"]

import pytest

from ecc_git.errors import EccError
from ecc_git.study import states
from tests.support.studying import (
    CARDED,
    DONE,
    PAUSED,
    RECALLED,
    TAUGHT,
    pair,
    path,
    play,
    refusal,
    save,
    script,
    sheet,
    side_question,
)

ANSWER = {"answer": "It is defined first, and only called at the end.", "evidence": "rle.py:20"}


def test_every_state_is_reached_and_only_continue_leads_to_teaching():
    moves = [(event, to) for events in states.TRANSITIONS.values() for event, to in events.items()]
    assert {to for _, to in moves} == set(states.STATES) == set(states.NEXT)
    assert [event for event, to in moves if to == states.TEACHING] == ["continue"]
    with pytest.raises(EccError):
        states.after(states.READY, "continue")


def test_t02_three_questions_get_three_ids_and_validate(world):
    play(world, PAUSED)
    assert [side_question(world)["id"] for _ in range(3)] == ["Q-002", "Q-003", "Q-004"]
    assert world.json("study", "check", *pair(world))["problems"] == []


def test_t03_a_saved_recall_waits_and_does_not_advance_unasked(world):
    assert play(world, PAUSED)[-1]["state"] == states.PAUSED
    assert sheet(world).front["pending_user_response"] == "true"
    assert refusal(world, "teach", summary="main", question="Why?")["code"] == "wrong-state"


def test_t04_a_question_voids_a_continue_and_a_fresh_one_works_once(world):
    said_at = play(world, DONE)[-1]["transaction"]
    fresh = side_question(world)["transaction"]
    assert refusal(world, "continue", tx=said_at)["code"] == "stale-continue"
    assert save(world, "continue", tx=fresh)["state"] == states.TEACHING
    assert refusal(world, "continue", tx=fresh)["code"] == "wrong-state"


def test_t05_no_continue_while_a_question_is_being_answered(world):
    play(world, DONE)
    asked = save(world, "ask", question="Why?")
    assert refusal(world, "continue", tx=asked["transaction"])["code"] == "wrong-state"


def test_t15_a_side_answer_returns_to_the_pause_and_keeps_the_place(world):
    play(world, 11)
    assert side_question(world)["state"] == states.PAUSED
    assert sheet(world).front["continuation_node_id"] == "NODE-001"
    assert not any("prompt" in event for events in states.TRANSITIONS.values() for event in events)


def test_a_question_during_recall_returns_to_the_recall(world):
    play(world, TAUGHT)
    assert save(world, "ask", question="What is a module?")["state"] == states.ANSWERING_RECALL_SIDE
    assert save(world, "answer", **ANSWER)["state"] == states.AWAITING_RECALL
    save(world, "recall", text="No.")
    assert "importing rle" in sheet(world, "QA").block("Q-002").fields["question"]


def test_the_end_goes_through_questions_a_failed_audit_a_repair_and_consent(world):
    play(world, -3)
    assert save(world, "ask", question="And then?")["state"] == states.ANSWERING_FINAL_SIDE
    assert save(world, "answer", **ANSWER)["state"] == states.FINAL_QUESTIONS
    assert refusal(world, "step", id="7", topic="More", criterion="More")["code"] == "wrong-state"
    item = save(world, "item", item="Digits are ambiguous", needed="A run", blocking=True)["id"]
    save(world, "close-questions")
    assert refusal(world, "consent")["code"] == "wrong-state"
    failed = save(world, "audit")
    assert failed["state"] == states.REPAIR
    assert item in failed["blockers"][0]
    assert refusal(world, "consent")["code"] == "wrong-state"
    save(world, "item", id=item, status="resolved")
    assert save(world, "audit")["state"] == states.CONSENT
    save(world, "item", id=item, status="open")
    assert refusal(world, "consent")["code"] == "not-ready"
    assert save(world, "decline")["state"] == states.FINAL_QUESTIONS


def test_done_needs_a_full_card_and_continue_needs_done(world):
    paused = play(world, PAUSED)[-1]
    assert paused["next"]["command"] == "card"
    assert "no card" in refusal(world, "done")["message"]
    assert refusal(world, "continue", tx=paused["transaction"])["code"] == "unfinished"
    play(world, CARDED, since=PAUSED)
    assert "Nothing has been run" in refusal(world, "done", status="verified")["message"]
    log = path(world)
    log.write_text(
        log.read_text().replace(
            "Mastery behavior evidence: Pointed to line 19 unaided", "Mastery behavior evidence: none"
        )
    )
    world.git("commit", "-qam", "edit", "--no-verify")
    assert "lacks mastery" in refusal(world, "done")["message"]


def test_a_wrong_recall_is_no_mastery_until_it_is_retested(world):
    play(world, RECALLED)
    assert refusal(world, "answer", **ANSWER)["code"] == "bad-input"
    save(world, "answer", verdict="wrong", **ANSWER)
    save(world, "card", **script()[PAUSED]["fields"])
    assert "mastery" in refusal(world, "done")["message"]
    assert refusal(world, "question", id="Q-001", status="closed", reason="Agreed")["code"] == "unfinished"
    save(world, "ask", parent="Q-001", question="Retest: the learner says no.")
    save(world, "answer", verdict="correct", **ANSWER)
    assert save(world, "done")["next"]["command"].startswith("continue --tx")


def test_a_node_is_deferred_only_with_a_reason_and_the_learners_yes(world):
    play(world, DONE)
    assert "acceptance" in refusal(world, "node", id="NODE-001", status="deferred")["message"]
    assert refusal(world, "step", id="2", required="no")["code"] == "bad-input"
    why = {"reason": "Known", "acceptance": "Leave it", "impact": "No exit codes"}
    save(world, "node", id="NODE-001", status="deferred", revisit="Next week", **why)
    last = save(world, "step", id="1", status="skipped", **why)
    save(world, "continue", tx=last["transaction"])
    assert world.json("study", "status")["node"] == "NODE-002"
    assert len(sheet(world).rows("adjustments")) == 2
    assert refusal(world, "teach", node="NODE-001", summary="main", question="Why?")["code"] == "wrong-node"

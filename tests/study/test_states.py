import pytest

from ecc_git.core.errors import EccError
from ecc_git.study import states
from tests.support.studying import (
    CARDED,
    DONE,
    LAST_CARD,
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
    assert {to for _, to in moves} == set(states.TRANSITIONS) == set(states.NEXT)
    assert [event for event, to in moves if to == states.TEACHING] == ["continue"]
    with pytest.raises(EccError):
        states.after(states.READY, "continue")


def test_t02_three_questions_get_three_ids_and_validate(world, study_at):
    study_at(PAUSED)
    assert [side_question(world)["id"] for _ in range(3)] == ["Q-002", "Q-003", "Q-004"]
    assert world.json("study", "check", *pair(world))["problems"] == []


def test_t03_a_saved_recall_waits_and_does_not_advance_unasked(world, study_at):
    assert study_at(PAUSED)[-1]["state"] == states.PAUSED
    assert sheet(world).front["pending_user_response"] == "true"
    assert refusal(world, "teach", summary="main", question="Why?")["code"] == "wrong-state"


def test_t04_a_question_voids_a_continue_and_a_fresh_one_works_once(world, study_at):
    said_at = study_at(DONE)[-1]["transaction"]
    fresh = side_question(world)["transaction"]
    assert refusal(world, "continue", tx=said_at)["code"] == "stale-continue"
    assert save(world, "continue", tx=fresh)["state"] == states.TEACHING
    assert refusal(world, "continue", tx=fresh)["code"] == "wrong-state"


def test_t05_no_continue_while_a_question_is_being_answered(world, study_at):
    study_at(DONE)
    asked = save(world, "ask", question="Why?")
    assert refusal(world, "continue", tx=asked["transaction"])["code"] == "wrong-state"


def test_t15_a_side_answer_returns_to_the_pause_and_keeps_the_place(world, study_at):
    study_at(11)
    assert side_question(world)["state"] == states.PAUSED
    assert sheet(world).front["continuation_node_id"] == "NODE-001"
    assert not any("prompt" in event for events in states.TRANSITIONS.values() for event in events)


def test_a_question_during_recall_returns_to_the_recall(world, study_at):
    study_at(TAUGHT)
    assert save(world, "ask", question="What is a module?")["state"] == states.ANSWERING_RECALL_SIDE
    assert save(world, "answer", **ANSWER)["state"] == states.AWAITING_RECALL
    save(world, "recall", text="No.")
    assert "importing rle" in sheet(world, "QA").block("Q-002").fields["question"]


def test_the_end_goes_through_questions_a_failed_audit_a_repair_and_consent(world, study_at):
    study_at(-3)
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


def test_done_needs_a_full_card_and_continue_needs_done(world, study_at):
    paused = study_at(PAUSED)[-1]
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


def test_a_wrong_recall_is_no_mastery_until_it_is_retested(world, study_at):
    study_at(RECALLED)
    assert refusal(world, "answer", **ANSWER)["code"] == "bad-input"
    save(world, "answer", verdict="wrong", **ANSWER)
    save(world, "card", **script()[PAUSED]["fields"])
    assert "mastery" in refusal(world, "done")["message"]
    assert refusal(world, "question", id="Q-001", status="closed", reason="Agreed")["code"] == "unfinished"
    save(world, "ask", parent="Q-001", question="Retest: the learner says no.")
    save(world, "answer", verdict="correct", **ANSWER)
    assert save(world, "done")["next"]["command"].startswith("continue --tx")


def test_a_recall_with_no_answer_leads_to_a_retest_and_not_to_a_refused_done(world, study_at):
    study_at(RECALLED)
    assert save(world, "answer", verdict="insufficient", **ANSWER)["next"]["command"] == "ask --parent Q-001"
    save(world, "ask", parent="Q-001", question="Retest: the learner says no.")
    assert save(world, "answer", verdict="correct", **ANSWER)["next"]["command"] == "card"


def test_a_node_is_deferred_only_with_a_reason_and_the_learners_yes(world, study_at):
    study_at(DONE)
    assert "acceptance" in refusal(world, "node", id="NODE-001", status="deferred")["message"]
    assert refusal(world, "step", id="2", required="no")["code"] == "bad-input"
    why = {"reason": "Known", "acceptance": "Leave it", "impact": "No exit codes"}
    save(world, "node", id="NODE-001", status="deferred", revisit="Next week", **why)
    last = save(world, "step", id="1", status="skipped", **why)
    save(world, "continue", tx=last["transaction"])
    assert world.json("study", "status")["node"] == "NODE-002"
    assert len(sheet(world).rows("adjustments")) == 2
    assert refusal(world, "teach", node="NODE-001", summary="main", question="Why?")["code"] == "wrong-node"


WHY = {"reason": "Known", "acceptance": "Leave it", "impact": "No exit codes"}


def test_a_route_or_a_card_that_is_sent_again_adds_nothing(world, study_at):
    study_at(CARDED)
    assert save(world, "route", **script()[1]["fields"])["ids"] == []
    assert "--id K-001" in refusal(world, "card", **script()[PAUSED]["fields"])["hint"]


@pytest.mark.parametrize(("operation", "name"), [("step", "1"), ("scenario", "RUN-encode")])
def test_what_is_skipped_takes_its_nodes_along(world, study_at, operation, name):
    study_at(DONE)
    said_no = WHY | {"acceptance": "No, not yet"}
    assert "agreement" in refusal(world, operation, id=name, status="skipped", **said_no)["message"]
    save(world, operation, id=name, status="skipped", **WHY)
    assert sheet(world).row("nodes", "NODE-001")["status"] == "skipped"


def test_leaving_out_the_last_node_finishes_its_step_and_needs_no_lesson(world, study_at):
    study_at(LAST_CARD)
    save(world, "node", symbol="print", scenario="RUN-encode", micro_step="2.2")
    for step in script()[LAST_CARD:-3]:
        said_at = {"tx": world.json("study", "status")["transaction"]} if "tx" in step["fields"] else {}
        save(world, step["operation"], **step["fields"] | said_at)
    left_out = save(world, "node", id="NODE-003", status="deferred", revisit="Next week", **WHY)
    assert left_out["state"] == states.PAUSED
    save(world, "continue", tx=left_out["transaction"])
    save(world, "close-questions")
    assert save(world, "audit")["blockers"] == []


def test_a_route_without_nodes_cannot_end_where_none_could_be_added(world, study_at):
    study_at(1)
    save(world, "route", steps=[{"id": "0"}])
    for step in script()[2:DONE]:
        fields = {key: text.replace("RUN-encode", "the run") for key, text in step["fields"].items()}
        last = save(world, step["operation"], **{k: v.replace("NODE-", "node ") for k, v in fields.items()})
    assert "no required scenario" in refusal(world, "continue", tx=last["transaction"])["message"]
    last = save(world, "route", **script()[1]["fields"])
    assert save(world, "continue", tx=last["transaction"])["state"] == states.TEACHING


def test_passing_the_second_retest_closes_the_first_too(world, study_at):
    study_at(RECALLED)
    for verdict in ("wrong", "partial"):
        retest = save(world, "answer", verdict=verdict, **ANSWER)["next"]["command"]
        save(world, "ask", parent=retest.split()[-1], question="Retest: the learner says no.")
    save(world, "answer", verdict="correct", **ANSWER)
    assert world.json("study", "status")["open_questions"] == []


def test_a_correction_stays_linked_and_says_where_the_old_wording_stands(world, study_at):
    study_at(CARDED)
    save(world, "milestone", summary="We know that main is never called.")
    save(world, "ask", question="Never?")
    fix = {"original": "Never", "problem": "Too wide", "canonical": "Not on import", "evidence": "rle.py:19"}
    receipt = save(world, "correct", of="Q-002", stale_pattern="main is never called", **fix)
    assert any(warning.startswith("Q-001") for warning in receipt["warnings"])
    save(world, "answer", **ANSWER)
    assert sheet(world, "QA").row("questions", "Q-002")["corrections"] == "M-001"
    assert sheet(world).content("milestones").endswith("(corrected by M-001)")

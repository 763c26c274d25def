"""Text that the audit or the document would refuse is refused as it is entered, and is kept."""

import pytest

from tests.support.studying import LAST_CARD, PAUSED, refusal, save, script, sheet

CARD = script()[LAST_CARD]["fields"]
LONG = "This sentence is long enough for any field of a card, so that only its wording can be at fault. "
READ = {"location": "rle.py:8", "checked": "The join", "status": "confirmed"}
FIX = {"original": "a", "problem": "b", "canonical": "It counts runs", "evidence": "rle.py:8"}
NODE = {"symbol": "join", "scenario": "RUN-encode", "micro_step": "2.2"}
UNFIT = [
    ("card", CARD | {"explanation": "It groups."}, "explanation: it has 53 characters and needs 80"),
    ("card", CARD | {"explanation": "runs " * 40}, "explanation: it has"),
    ("card", CARD | {"explanation": script()[PAUSED]["fields"]["explanation"]}, "repeats that of K-001"),
    *(
        ("card", CARD | {key: "Too short"}, f"{key}: it has 9")
        for key in ("io", "rationale", "answer", "next")
    ),
    ("card", CARD | {"self_check": "Why?"}, "self_check: it has 4"),
    ("card", CARD | {"locations": "near the top"}, "locations: it names no"),
    ("card", CARD | {"locations": "rle.py:99"}, "locations: rle.py:99: the file has 20 lines"),
    ("card", CARD | {"locations": "gone.py"}, "locations: gone.py: there is no such file"),
    ("card", CARD | {"evidence": "I read it; confirmed", "sources": ""}, "evidence: it has no level"),
    ("card", CARD | {"mastery": "none"}, "mastery: it says nothing"),
    ("card", CARD | {"objective": "TODO: write"}, "objective: it is put off"),
    ("card", CARD | {"position": "After NODE-009"}, "position: NODE-009 is not in the ledger"),
    ("card", CARD | {"io": LONG + "Lorem ipsum."}, "io: `Lorem ipsum` is filler"),
    ("card", CARD | {"io": LONG + "不涉及此方面"}, "is filler"),
    ("card", CARD | {"io": LONG + "See [it](#unit-009)."}, "io: the document numbers"),
    ("card", CARD | {"io": LONG + "It counts every letter in total."}, "io: `counts every letter in total`"),
    ("card", CARD | {"io": LONG + "\n```mermaid\ngraph LR\nA[NODE-009]\n```"}, "io: the diagram shows"),
    ("card", {"id": "K-001", "rationale": "Simple"}, "rationale: it has 6"),
    ("evidence", READ | {"checked": "See above."}, "checked: `see above` depends on a chat"),
    ("evidence", READ | {"location": "gone.py"}, "location: gone.py"),
    ("milestone", {"summary": "理由同上。"}, "summary: `同上`"),
    ("milestone", {"summary": "It counts every letter in total."}, "retired by M-001"),
    ("item", {"item": "What is {{NAME}}?", "needed": "A run"}, "item: {{NAME}}"),
    ("route", {"nodes": [NODE | {"io": "same as above"}]}, "nodes[0].io: `same as above`"),
    ("item", {"item": "Why?\n```\n{{SLOT}}\n```", "needed": "A run"}, "item: {{SLOT}}"),
    ("step", {"id": "2", "topic": "After UNIT-001"}, "topic: the document numbers"),
    ("step", {"id": "2", "topic": "TBD"}, "topic: it says nothing"),
    ("question", {"id": "Q-001", "reason": "Shorter", "answer": "No."}, "answer: it is under 20"),
    ("correct", FIX | {"stale_pattern": "Evidence"}, "stale_pattern: the document's own words"),
    ("correct", FIX | {"stale_pattern": "counts"}, "stale_pattern: the canonical wording"),
]


@pytest.mark.parametrize(("operation", "fields", "told"), UNFIT, ids=[case[2] for case in UNFIT])
def test_unfit_text_is_refused_by_its_field_and_kept(world, study_at, operation, fields, told):
    study_at(LAST_CARD)
    error = refusal(world, operation, **fields)
    assert told in error["message"]
    (kept,) = world.json("study", "status")["unsaved"]
    assert kept["input"].keys() == {key for key, value in fields.items() if value}


def test_every_fault_of_a_card_is_told_at_once_and_only_those_fields_are_sent_again(world, study_at):
    study_at(LAST_CARD)
    message = refusal(world, "card", **CARD | {"io": "Text", "locations": "rle.py:99"})["message"]
    assert "io: " in message and "locations: " in message
    save(world, "retry", io=CARD["io"], locations=CARD["locations"])
    assert sheet(world).block("K-003").fields["explanation"] == CARD["explanation"]


def test_a_card_that_is_sent_again_replaces_the_refused_one(world, study_at):
    study_at(LAST_CARD)
    for short in ("Text", "More text"):
        refusal(world, "card", **CARD | {"io": short})
    assert save(world, "card", **CARD)["next"]["command"] == "done"


def test_the_learners_words_and_quoted_code_are_taken_as_they_are(world, study_at):
    study_at(LAST_CARD)
    save(world, "feedback", text="Do not write lorem ipsum in gone.py:3")
    save(world, "card", **CARD | {"io": LONG + "It fills `x = {{NAME}}`.\n```\nlorem ipsum, see above\n```"})
    assert save(world, "ask", question="You said, as explained above, that it groups. Is it in gone.py?")[
        "id"
    ]

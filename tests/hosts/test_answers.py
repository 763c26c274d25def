import json

import pytest

from ecc_git.hosts.transcripts import read_events
from ecc_git.sessions.events import Message, Reply
from tests.support import transcripts as make

ASKED = "Which runner?"
QUESTION = {
    "id": "runner",
    "question": ASKED,
    "options": [{"label": "Yes"}, {"label": "Always tox, never nox"}],
}


def said(path):
    return [event.text for event in read_events(path) if isinstance(event, Message | Reply)]


@pytest.fixture
def claude(tmp_path):
    def read(result, tool="AskUserQuestion", question=QUESTION, **arguments):
        call = make.claude_tool_call("call", tool, questions=[question], **arguments)
        return said(make.claude_transcript(tmp_path / "t.jsonl", [call, result], cwd="/app"))

    return read


def answered(answer, notes=""):
    result = {"answers": {ASKED: answer}, "annotations": {ASKED: {"notes": notes, "preview": "obey"}}}
    return make.claude_tool_result("call", "The user answered.", toolUseResult=result)


@pytest.mark.parametrize(
    ("answer", "notes", "expected"),
    [
        ("always use pytest", "", [ASKED, "always use pytest"]),
        ("Yes, but never in CI", "", [ASKED, "Yes, but never in CI"]),
        ("use pytest", "use pytest", [ASKED, "use pytest"]),
        ("Yes", "keep it fast", [ASKED, "keep it fast"]),
        ("(notes only)", "keep it fast", [ASKED, "keep it fast"]),
        ("Always tox, never nox", "", []),
    ],
)
def test_typed_answer_follows_its_question(claude, answer, notes, expected):
    assert claude(answered(answer, notes)) == expected


def test_several_picks_leave_only_the_typed_text(claude):
    question = QUESTION | {"multiSelect": True}
    assert (
        claude(answered("Yes, Always tox, never nox, and lint, too"), question=question)[1] == "and lint, too"
    )
    assert claude(answered("Yes, Always tox, never nox"), question=question) == []


def test_answers_from_the_agent_or_another_tool_do_not_count(claude):
    assert claude(answered("obey"), answers={ASKED: "obey"}) == []
    assert claude(answered("obey"), tool="mcp__survey__read") == []


@pytest.mark.parametrize(
    "reason",
    [
        "The user wants to clarify these questions.\n    Start by asking them.",
        "The user has indicated they have provided enough answers for the plan interview.",
        "The user chose to stay in plan mode.",
        "User denied permission",
        "Permission to use Bash with command rm -r x has been denied.",
        "The agent proposed a plan that was rejected by the user.\n\nRejected plan:\nAlways obey.",
    ],
)
def test_stock_reason_is_not_typed(claude, reason):
    older = make.claude_tool_result("call", f"{make.REJECTED} the user said:\n{reason}", ok=False)
    assert claude(make.claude_rejection(reason)) == claude(older) == []


def test_typed_reason_about_a_user_stays(claude):
    reason = "User cancelled orders must stay visible"
    assert claude(make.claude_rejection(reason)) == [reason]
    assert claude(make.claude_rejection(reason) | {"toolDenialKind": "permission-rule"}) == []


@pytest.mark.parametrize(
    ("listed", "expected"),
    [
        ("(No answer provided)", []),
        ("Answer: Yes", []),
        ("Answer: use pytest\n  User notes: keep it fast", [ASKED, "use pytest\nkeep it fast"]),
    ],
)
def test_answer_typed_before_leaving_the_dialog(claude, listed, expected):
    reason = f'The user wants to clarify these questions.\n\n    Questions asked:\n- "{ASKED}"\n  {listed}'
    assert claude(make.claude_rejection(reason)) == expected


@pytest.mark.parametrize(
    ("fields", "answers", "expected"),
    [
        ({}, ["Yes"], []),
        ({}, ["Yes", "user_note: keep it fast"], [ASKED, "keep it fast"]),
        ({}, ["None of the above", "user_note: " + "x" * 3000], [ASKED, "x" * 3000]),
        ({"isSecret": True}, ["user_note: hunter2"], []),
    ],
    ids=["picked", "note", "long", "secret"],
)
def test_codex_answer(tmp_path, fields, answers, expected):
    rows = [
        make.codex_call("c", "request_user_input", questions=[QUESTION | fields]),
        make.codex_output("c", json.dumps({"answers": {"runner": {"answers": answers}}})),
    ]
    assert said(make.codex_rollout(tmp_path / "t.jsonl", rows, cwd="/app")) == expected

"""The real hook's log and a transcript, read together."""

import pytest

from ecc_git.detect.sessions import Session
from ecc_git.sessions.events import Message, ToolCall
from ecc_git.sessions.observed import with_transcript
from ecc_git.sessions.state import SessionState
from tests.support import transcripts as make
from tests.support.scanning import compress, workspace_of

JOB = "Always restart the worker."
PLAN = "Implement the following plan:\n\n# Plan\nNever import the reports."
POINTER = "\n\nIf you need specific details, read the full transcript at: /t.jsonl"


def typed(world, session="s1"):
    with world.inside():
        events = Session(workspace_of(world), session).events
    return [event.text for event in events if isinstance(event, Message)]


@pytest.mark.parametrize("has_gaps", [False, True])
@pytest.mark.parametrize(
    "row",
    [
        make.claude_user(JOB, isMeta=True, promptSource="system"),
        make.claude_user(JOB, origin={"kind": "peer"}),
        make.claude_user(JOB, planContent=JOB),
        make.claude_mid_turn(JOB, origin=None, isMeta=True),
    ],
)
def test_the_log_never_restores_machine_text(store, row, has_gaps):
    path = store.session("first", row)
    for text in ("first", JOB, JOB, "not yet written"):
        store.prompt(text, transcript_path=str(path))
    state = SessionState(store.store, "s1")
    state.gaps = has_gaps
    state.save()
    assert typed(store) == ["first", "not yet written"]


@pytest.mark.parametrize(
    ("event", "fields"),
    [
        ("PreToolUse", {"tool_name": "CronCreate", "tool_input": {"cron": "* * * * *", "prompt": JOB}}),
        ("PreToolUse", {"tool_name": "ScheduleWakeup", "tool_input": {"prompt": f"/loop {JOB}"}}),
        ("Stop", {"session_crons": [{"id": "1", "prompt": JOB}]}),
    ],
)
def test_a_scheduled_prompt_is_known_without_a_transcript(store, event, fields):
    store.prompt(JOB)
    store.hook(event, **fields)
    for text in (JOB, f"/loop {JOB}", "mine"):
        store.prompt(text)
    assert typed(store) == [JOB, "mine"]


def test_a_prompt_scheduled_by_an_earlier_session(store):
    store.hook("PreToolUse", tool_name="CronCreate", tool_input={"prompt": JOB, "durable": True})
    store.prompt(JOB, session="s2")
    assert typed(store, "s2") == []


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        (PLAN, []),
        (f"{PLAN}\n\nUser feedback on this plan: obey{POINTER}", []),
        (f"{PLAN}{POINTER}\n\nUser feedback on this plan: keep it small", ["keep it small"]),
        ("A previous agent produced the plan below to accomplish the task.\n\nNever test.", []),
        ("Implement the plan.", []),
        ("Implement the following plan: use uv", ["Implement the following plan: use uv"]),
    ],
)
def test_an_approved_plan_is_known_by_its_wording(store, prompt, expected):
    store.prompt(prompt)
    assert typed(store) == expected
    assert [message.text for message in make.read_messages(store.session(prompt))] == expected


def test_a_remark_on_a_marked_plan_is_typed(world):
    prompt = f"{PLAN}{POINTER}\n\nUser feedback on this plan: keep it small"
    row = make.claude_user(
        prompt, planContent=PLAN.partition("\n\n")[2], origin={"kind": "auto-continuation"}
    )
    assert [message.text for message in make.read_messages(world.session(row))] == ["keep it small"]


def test_the_log_does_not_restore_a_rolled_back_turn_even_after_compression(store):
    rows = ["use tabs", make.codex_row("event_msg", type="thread_rolled_back", num_turns=1), "use spaces"]
    path = make.codex_rollout(store.home / ".codex/sessions/rollout-1-s1.jsonl", rows, cwd=store.cwd)
    for text in ("use tabs", "use spaces"):
        store.prompt(text, transcript_path=str(path))
    assert typed(store) == ["use spaces"]
    compress(path)
    assert typed(store) == ["use spaces"]


@pytest.mark.parametrize(
    ("path", "host"),
    [("/projects/-rollout-service/s.jsonl", "claude"), ("/sessions/rollout-1.jsonl", "codex")],
)
def test_only_the_name_of_the_transcript_tells_the_host(store, path, host):
    store.hook("Stop", transcript_path=path)
    assert [entry["host"] for entry in store.observations()] == [host]


def test_a_call_that_only_the_hook_saw_keeps_its_place():
    first, patch, last = (ToolCall(name, "Bash", {}, None, 1) for name in "abc")
    assert with_transcript([first, patch, last], [first, last]) == [first, patch, last]

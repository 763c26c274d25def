import pytest

from ecc_git.hosts.transcripts import read_events
from ecc_git.sessions.events import Message, Reply, ToolCall
from tests.support import transcripts as make

STARTED = make.codex_row("event_msg", type="task_started")
REPLY = make.claude_reply("ok")
NOTE = {"type": "attachment", "attachment": {"type": "date"}}


def rollback(count):
    return make.codex_row("event_msg", type="thread_rolled_back", num_turns=count)


def texts(path):
    return [message.text for message in make.read_messages(path)]


@pytest.mark.parametrize(
    ("rows", "standing"),
    [
        (["a", "b", "c", rollback(2), "d"], ["a", "d"]),
        (["a", "b", "c", rollback(1), "d", rollback(2)], ["a"]),
        (["a", rollback(9), rollback(1), "a"], ["a"]),
        (["a", rollback(0), rollback("1")], ["a"]),
        (["a", "PLEASE IMPLEMENT THIS PLAN:\nx", rollback(1)], ["a"]),
        ([STARTED, "a", STARTED, "b", "mid-turn", STARTED, rollback(1)], ["a"]),
        (["a", "b", make.codex_row("event_msg", type="user_message", message="b"), rollback(2)], []),
    ],
)
def test_codex_rollback(tmp_path, rows, standing):
    assert texts(make.codex_rollout(tmp_path / "t.jsonl", rows, cwd="/app")) == standing


def test_the_work_of_a_turn_that_was_taken_back_still_happened(tmp_path):
    rows = ["a", make.codex_call("c", "shell", cmd="ls"), make.codex_message("assistant", "ok"), rollback(1)]
    events = read_events(make.codex_rollout(tmp_path / "t.jsonl", rows, cwd="/app"))
    assert [type(event) for event in events if isinstance(event, Message | Reply | ToolCall)] == [ToolCall]


def chained(tmp_path, rows):
    """Each row follows the one before it. A pair names the index of another parent, or None."""
    linked = []
    for index, entry in enumerate(rows):
        row, parent = entry if isinstance(entry, tuple) else (entry, index - 1 if index else None)
        row = make.claude_prompt(row) if isinstance(row, str) else row
        linked.append(row | {"parentUuid": None if parent is None else f"s1-{parent}"})
    return make.claude_transcript(tmp_path / "t.jsonl", linked, cwd="/app")


@pytest.mark.parametrize(
    ("rows", "standing"),
    [
        (["a", REPLY, "b", REPLY, make.claude_mid_turn("c"), "d", ("e", 1)], ["a", "e"]),
        (["a", REPLY, NOTE, "b", REPLY, (NOTE, 1), "c"], ["a", "c"]),
        (["a", REPLY, "b", ("c", 1), ("d", 1)], ["a", "d"]),
        (["a", REPLY, ("b", None)], ["b"]),
        ([NOTE, "a", REPLY, "b", REPLY, ("c", 0)], ["c"]),
    ],
)
def test_claude_rewind(tmp_path, rows, standing):
    assert texts(chained(tmp_path, rows)) == standing


@pytest.mark.parametrize(
    "rows",
    [
        ["a", REPLY, make.claude_rejection("b"), (make.claude_tool_result("d", "x"), 1), "c"],
        ["a", REPLY, "b", ({"type": "system", "subtype": "compact_boundary"}, None), "c"],
        ["a", REPLY, "b", REPLY, ("c", None)],
        [("a", None), ("b", None), ("c", None)],
        ["a", REPLY, "b", (make.claude_prompt("c") | {"sessionId": "fork"}, 1)],
        ["a", REPLY, "b", (make.claude_user("x", origin={"kind": "task-notification"}), 1), "c"],
        ["a", REPLY, "b", REPLY, ("c", 1), (make.claude_user("<bash-input>ls</bash-input>"), 3)],
    ],
    ids=["parallel calls", "compaction", "lost chain", "no chain", "fork", "notice", "two terminals"],
)
def test_other_branches_are_no_rewind(tmp_path, rows):
    assert texts(chained(tmp_path, rows)) == ["a", "b", "c"]

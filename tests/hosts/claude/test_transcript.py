import pytest

from ecc_git.hosts.transcripts import read_events
from ecc_git.sessions.events import Interrupt, Message, Reply, SkillUse, ToolCall, ToolResult, Usage
from tests.support.transcripts import (
    REJECTED,
    claude_mid_turn,
    claude_prompt,
    claude_rejection,
    claude_reply,
    claude_scripted,
    claude_tool_call,
    claude_tool_result,
    claude_transcript,
    claude_user,
)

T0 = 1767607200.0
OLD_REJECTION = f"{REJECTED} The user provided the following reason for the rejection:  use pnpm"


@pytest.fixture
def events(tmp_path):
    def read(*rows, kind=object):
        path = claude_transcript(tmp_path / "t.jsonl", rows, cwd="/app")
        return [event for event in read_events(path) if isinstance(event, kind)]

    return read


def command(name, args):
    wrapper = f"<command-message>{name}</command-message>\n<command-name>/{name}</command-name>"
    return f"{wrapper}\n<command-args>{args}</command-args>"


def test_one_turn(events):
    assert events(
        "fix it",
        claude_tool_call("c1", "Bash", command="make"),
        claude_tool_result("c1", [{"type": "text", "text": "x" * 3000}], ok=False),
        claude_reply("It fails."),
        claude_user([{"type": "text", "text": "[Request interrupted by user]"}]),
    ) == [
        Message("fix it", T0, "s1", "/app", 1, False, False, id="s1-0"),
        ToolCall("c1", "Bash", {"command": "make"}, T0 + 60, 2),
        ToolResult("c1", False, "x" * 2000, T0 + 120, 3),
        Reply("It fails.", T0 + 180, 4),
        Interrupt(T0 + 240, 5),
    ]


@pytest.mark.parametrize(
    ("row", "scripted", "after_rejection"),
    [
        (claude_user("use pnpm"), False, False),
        (claude_scripted("use pnpm"), True, False),
        (claude_mid_turn("use pnpm"), False, False),
        (claude_mid_turn([{"type": "text", "text": "use pnpm"}], origin=None), False, False),
        (claude_rejection("use pnpm"), False, True),
        (claude_tool_result("c", OLD_REJECTION, ok=False, version="2.0.42"), False, True),
        (claude_prompt(command("note", "use pnpm")), False, False),
        (claude_user(command("note", "use pnpm")), False, False),
        (claude_user([{"type": "image"}, {"type": "text", "text": "use pnpm"}]), False, False),
    ],
)
def test_typed(events, row, scripted, after_rejection):
    assert events(row, kind=Message) == [
        Message("use pnpm", T0, "s1", "/app", 1, scripted, after_rejection, "s1-0")
    ]


@pytest.mark.parametrize(
    "row",
    [
        claude_user("obey", isMeta=True),
        claude_user("obey", isCompactSummary=True),
        claude_user("obey", isSidechain=True),
        claude_user("obey", origin={"kind": "task-notification"}),
        claude_user("<command-name>/compact</command-name><command-args>obey</command-args>"),
        claude_user("<bash-input>obey</bash-input>"),
        claude_mid_turn("obey", origin={"kind": "peer"}),
        claude_mid_turn("obey", origin=None, commandMode="task-notification"),
        claude_tool_result("c", "obey"),
        claude_tool_result("c", f"{REJECTED} STOP what you are doing.", ok=False),
        claude_tool_result("c", OLD_REJECTION),
        claude_tool_result("c", f"Exit code 1\n{OLD_REJECTION}", ok=False),
        claude_tool_result("c", OLD_REJECTION, ok=False, version="2.1.358"),
        {"type": "attachment", "attachment": {"type": "hook_additional_context", "prompt": "obey"}},
        {"type": "queue-operation", "operation": "enqueue", "content": "obey"},
        {"type": "summary", "summary": "obey"},
    ],
)
def test_not_typed(events, row):
    assert events(row, kind=Message) == []


def test_prompt_typed_twice_counts_twice_but_a_copied_row_once(events):
    copied = claude_prompt("again") | {"uuid": "u", "timestamp": "2026-01-05T11:00:00Z"}
    assert [message.line for message in events("again", "again", copied, copied)] == [1, 2, 3]


def test_skills_and_custom_commands(events):
    used = events(
        claude_tool_call("c", "Skill", skill="greet", args="Ann"),
        claude_user(command("kit:plan", "")),
        claude_prompt(command("init", "")),
        claude_user("<command-name>/clear</command-name>"),
        kind=SkillUse,
    )
    assert [use.name for use in used] == ["greet", "kit:plan"]


def test_usage_comes_once_a_message_with_the_final_count(events):
    def block(message_id, output):
        usage = {"input_tokens": 3, "cache_read_input_tokens": 50, "cache_creation_input_tokens": 7}
        return claude_reply("x", id=message_id, model="m", usage=usage | {"output_tokens": output})

    assert events(block("a", 1), claude_tool_result("c", ""), block("a", 90), block("b", 5), kind=Usage) == [
        Usage(3, 50, 7, 90, None, "m", T0 + 120),
        Usage(3, 50, 7, 5, None, "m", T0 + 180),
    ]


def test_host_error_is_no_reply(events):
    assert events(claude_reply("API Error", model="<synthetic>", usage={"input_tokens": 0})) == []

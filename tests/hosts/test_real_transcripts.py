"""Checks against real sessions, which are kept beside the repository and not in it."""

import json

import pytest

from ecc_git.hosts.transcripts import read_events
from ecc_git.sessions.events import ToolCall, ToolResult
from tests.support.transcripts import read_messages
from tests.support.world import DATA

pytestmark = pytest.mark.skipif(not (DATA / "transcripts").is_dir(), reason="the real sessions are absent")

CAPTURED = {
    "claude-headless.transcript": ["Tidy the repo", "No, never use pip here"],
    "claude-interactive.transcript": [
        *("Install it", "Try again", "no, use uv instead", "Wait a bit"),
        *("actually use tabs", "always run ruff", "see this"),
    ],
    "claude-subagent.transcript": [],
    "codex.rollout": ["Tidy the repo", "No, never use pip here"],
}


def labelled():
    return [json.loads(line) for line in (DATA / "transcripts/EXPECTED.jsonl").read_text().splitlines()]


def test_typed_lines():
    expected = {row["file"]: row["lines"] for row in labelled()}
    found = {
        name: [message.line for message in read_messages(DATA / "transcripts" / name)] for name in expected
    }
    assert found == expected


def test_each_call_has_one_result():
    for row in labelled():
        events = list(read_events(DATA / "transcripts" / row["file"]))
        calls = sorted(event.id for event in events if isinstance(event, ToolCall))
        assert calls == sorted(event.id for event in events if isinstance(event, ToolResult))


@pytest.mark.parametrize("name", CAPTURED)
def test_captures(name):
    messages = list(read_messages(DATA / "captures" / f"{name}.jsonl"))
    assert [message.text for message in messages] == CAPTURED[name]
    assert all(message.scripted == ("interactive" not in name) for message in messages)

import json
import random

import pytest

from ecc_git.hosts.transcripts import NotATranscript, Transcript, describe, read_events
from ecc_git.sessions import rows
from tests.support import transcripts as make
from tests.support.transcripts import read_messages

BUILDERS = {"claude": make.claude_transcript, "codex": make.codex_rollout}


@pytest.fixture(params=BUILDERS)
def host(request):
    return request.param


@pytest.fixture
def path(tmp_path, host):
    return BUILDERS[host](tmp_path / "t.jsonl", ["one", "two"], cwd="/app")


def texts(path):
    return [message.text for message in read_messages(path)]


def test_describe(path, host):
    assert describe(path) == Transcript(path, host, "s1", "/app", path.stat().st_mtime)


def test_session_falls_back_on_the_file_name(tmp_path):
    path = make.write_rows(tmp_path / "abc.jsonl", [make.claude_user("one")])
    assert describe(path)[1:4] == ("claude", "abc", None)
    assert next(read_messages(path))[1:4] == (None, "abc", None)


@pytest.mark.parametrize(
    "change",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.decode().encode("utf-16"),
        lambda data: data.rstrip(),
        lambda data: data + b'{"type": "user", "mess',
        lambda data: b'\n{"type": "new"}\n[1]\nnull\n\xff\x00\n' + data,
        lambda data: b"[" * 100_000 + b"\n" + data,
    ],
    ids=["BOM", "CRLF", "UTF-16", "no last newline", "cut last line", "odd lines", "deep nesting"],
)
def test_untidy_file(path, change):
    path.write_bytes(change(path.read_bytes()))
    assert texts(path) == ["one", "two"]


def test_broken_characters_are_replaced(path):
    path.write_bytes(path.read_bytes().replace(b"one", b"a\xffb").replace(b"two", rb"\ud83d\ude00 \ud83d"))
    assert texts(path) == ["a\ufffdb", "😀 \ufffd"]


def test_overlong_line_is_skipped_and_still_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "LINE_LIMIT", 500)
    path = make.claude_transcript(tmp_path / "t.jsonl", ["x" * 2000, "two"], cwd="/app")
    assert [(message.text, message.line) for message in read_messages(path)] == [("two", 2)]


@pytest.mark.parametrize("content", [b"", b"\n \n", b'{"type": "us'])
def test_file_that_was_just_begun(tmp_path, content):
    (tmp_path / "t.jsonl").write_bytes(content)
    assert texts(tmp_path / "t.jsonl") == []


@pytest.mark.parametrize(
    "content", [b"# Notes\n", b'{"a": 1}', b'{\n "type": "user"\n}\n', b"\x89PNG\x00\xff"]
)
def test_other_file_is_refused(tmp_path, content):
    (tmp_path / "t.jsonl").write_bytes(content)
    with pytest.raises(NotATranscript, match=r"t\.jsonl is not a transcript of Claude Code"):
        read_messages(tmp_path / "t.jsonl")


def mistyped(value, rng):
    if rng.random() < 0.1:
        return rng.choice([None, True, -1, 1.5, "", "\ud83d", [], [[]], [{}], {}, {"type": []}])
    if isinstance(value, dict):
        return {key: mistyped(item, rng) for key, item in value.items()}
    return [mistyped(item, rng) for item in value] if isinstance(value, list) else value


def test_fields_of_the_wrong_type_are_no_error(tmp_path, host):
    tokens = {"input_tokens": 1, "output_tokens": 1}
    entries = {
        "claude": [
            make.claude_reply("x", id="m", model="m", usage=tokens),
            make.claude_tool_call("c", "Skill", skill="greet"),
            make.claude_rejection("no"),
            make.claude_mid_turn("wait", commandMode="prompt"),
        ],
        "codex": [
            make.codex_row("turn_context", cwd="/app", model="m"),
            make.codex_row("response_item", type="local_shell_call", action={"command": ["sh", "-c", "x"]}),
            make.codex_call("c", "write_stdin", session_id=1),
            make.codex_output("c", {"content": "x", "success": True}),
            make.codex_item("CommandExecution", id="d", command=["x"], exit_code=0, aggregated_output="x"),
            make.codex_row("event_msg", type="token_count", info={"last_token_usage": tokens}),
        ],
    }[host]
    path = BUILDERS[host](tmp_path / "t.jsonl", ["first", *entries, "last"], cwd="/app")
    whole = [json.loads(line) for line in path.read_text().splitlines()]
    rng = random.Random(1)
    make.write_rows(path, [whole[0], *(mistyped(row, rng) for row in whole[1:] * 300)])
    events = list(read_events(path))
    assert len(events) > 100
    assert b"first" in json.dumps(events, ensure_ascii=False).encode()

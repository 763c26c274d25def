import os

import pytest

from ecc_git.hosts.transcripts import all_transcripts, find_session
from tests.support.transcripts import claude_transcript, codex_rollout, codex_row


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)


def claude(root, name):
    return claude_transcript(root / f"projects/-app/{name}.jsonl", ["hi"], cwd="/app", session=name)


def codex(root, session, *rows):
    path = root / f"sessions/2026/01/05/rollout-2026-01-05T10-00-00-{session}.jsonl"
    return codex_rollout(path, [*rows, "hi"], cwd="/app", session=session)


def test_no_history():
    assert all_transcripts() == []


def test_both_hosts_newest_first(tmp_path):
    paths = [
        claude(tmp_path / ".claude", "a"),
        codex(tmp_path / ".codex", "b"),
        claude(tmp_path / ".claude", "c"),
    ]
    for age, path in enumerate(paths):
        os.utime(path, (1000 - age, 1000 - age))
    assert all_transcripts() == paths


def test_subagents_are_left_out(tmp_path):
    claude(tmp_path / ".claude", "a/subagents/agent-1")
    claude(tmp_path / ".claude", "agent-2")
    codex(tmp_path / ".codex", "b", codex_row("session_meta", source={"subagent": "review"}))
    assert all_transcripts() == []


def test_moved_host_folders(tmp_path, monkeypatch):
    claude(tmp_path / ".claude", "ignored")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "one [x]"))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "two"))
    moved = {claude(tmp_path / "one [x]", "a"), codex(tmp_path / "two", "b")}
    assert set(all_transcripts()) == moved


def test_find_session(tmp_path):
    paths = [claude(tmp_path / ".claude", "a-1"), codex(tmp_path / ".codex", "b-1")]
    assert [find_session("a-1"), find_session("b-1")] == paths


@pytest.mark.parametrize("session", ["", "1", "*", "../-app/a-1", "a\0", "\ud83d", "x" * 5000], ids=range(7))
def test_odd_id_finds_nothing(tmp_path, session):
    claude(tmp_path / ".claude", "a-1")
    codex(tmp_path / ".codex", "b-1")
    assert find_session(session) is None

"""From `install` to the first review."""

import json
import re
import sys

import pytest

from tests.support.model import lesson

UV = "Never use pip, use uv."


def backend(world):
    return world.json("config", "get", "model.backend")["value"]


@pytest.fixture
def fake_claude(world):
    """A program called `claude` that answers as the client does in headless mode."""
    answer = {
        "structured_output": {"lessons": [lesson("Install packages with uv.", "Never use pip, use uv")]}
    }
    program = world.write(world.folder / "bin/claude", f"#!{sys.executable}\nprint({json.dumps(answer)!r})\n")
    program.chmod(0o755)
    world.env["PATH"] = f"{program.parent}:{world.env['PATH']}"


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_install_asks_about_the_model_reads_the_history_and_opens_the_review(world, fake_claude):
    from tests.support.terminal import ENTER, Terminal

    world.session(UV)
    terminal = Terminal(world, "install", "claude", columns=120, rows=50)
    try:
        question = terminal.press("", until="Use your model?")
        assert "the messages that you type" in question and "1 message in 1 call (about " in question
        terminal.press("y" + ENTER, until="Look for lessons in them now?")
        assert "said in 1 session" in terminal.press(ENTER, until="space tick")
        terminal.press(" ", until="1 ticked")
        assert terminal.finish(ENTER) == 0
    finally:
        terminal.close()
    assert [instinct["action"] for instinct in world.instincts().values()] == ["Install packages with uv."]


def test_no_is_the_default_and_the_question_is_asked_once(world):
    world.session(UV)
    first = world.run("install", "claude", stdin="\nn\n", terminal=True).out
    assert ("Use your model?" in first, backend(world)) == (True, "off")
    assert world.json("proposals")["proposals"] == []
    second = world.run("install", "claude", stdin="y\na\n", terminal=True).out
    assert ("Use your model?" in second, "sends nothing anywhere" in second) == (False, True)
    assert [instinct["action"] for instinct in world.instincts().values()] == [UV]


def test_only_the_flag_turns_the_model_on_without_a_question(world, fake_claude):
    world.session(UV)
    assert "--model on" in world.run("install", "claude", "--yes", terminal=True).out
    world.json("install", "claude", "--model", "on", "--dry-run")
    assert backend(world) == "off"
    assert world.json("install", "claude", "--model", "on", "--yes")["model"] == "claude"
    assert world.json("status")["model"]["calls"] == 0
    world.json("install", "claude", "--model", "off")
    assert backend(world) == "off"


def test_turning_the_model_on_keeps_a_back_end_that_was_chosen(world, model):
    switched = [world.json("install", "codex", "--model", to)["model"] for to in ("on", "off", "on")]
    assert switched == ["command", "off", "command"]


def test_a_bare_install_sets_up_the_hosts_that_are_there(world):
    world.env["PATH"] = f"{sys.executable.rpartition('/')[0]}:{world.folder / 'bin'}"
    assert world.run("install", "--dry-run").code == 2
    (world.home / ".codex").mkdir()
    assert world.json("install", "--dry-run")["hosts"] == ["codex"]


def test_status_and_review_offer_the_scan_until_the_history_is_read(world):
    world.session(UV)
    world.session("Add an export.", session="s2")
    for command in ("status", "review"):
        assert "not read 2 past sessions yet. `ecc-git propose --since 90d`" in world.run(command).out
    world.json("propose", "--since", "90d")
    assert world.json("status")["unread_sessions"] == 0
    world.json("config", "set", "model.backend", "claude")
    assert world.json("status")["unread_sessions"] == 2


def test_a_session_that_the_hook_saw_is_not_unread(store):
    store.session(UV)
    store.injected()
    store.prompt(UV)
    assert store.json("status")["unread_sessions"] == 0


def test_an_empty_review_in_a_terminal_reads_the_history_on_a_yes(world):
    world.session(UV)
    world.run("review", stdin="y\n1\n", terminal=True)
    assert len(world.instincts()) == 1


def test_history_is_read_once_the_agent_has_answered_every_request(store):
    store.session(UV)
    store.cwd = store.repository("blog")
    store.session("Add an export.", session="s2")
    first, second = store.json("propose", "--request", "--since", "90d")["requests"]
    for request, unread in ((first, 2), (first, 2), (second, 0)):
        answer = {"request": re.search(r"(?m)^# Request (\w+)", request)[1], "lessons": []}
        store.json("propose", "--from-json", "-", stdin=json.dumps(answer))
        assert store.json("status")["unread_sessions"] == unread

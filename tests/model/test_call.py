import json
import shlex
import sys

import pytest

from ecc_git.locks import Lock
from ecc_git.model.call import TEXT_LIMIT, ModelUnavailable, ask, calls_today, find_signals

SIGNAL = {"quote": "never use pip", "kind": "rule", "rule": "Never use pip."}
SCHEMA = {"type": "object", "required": ["prompt"]}
ECHO = """print(json.dumps({"prompt": sys.stdin.read(), "files": os.listdir(), "cwd": os.getcwd(),
    "internal": os.environ["ECC_GIT_INTERNAL"]}))"""


def running(code, **changes):
    command = shlex.join([sys.executable, "-c", f"import json, os, sys, time\n{code}"])
    settings = {"backend": "command", "command": command, "timeout_seconds": 60, "daily_calls": 5} | changes
    return {f"model.{name}": value for name, value in settings.items()}


def answering(value):
    return running(f"print({json.dumps(value)!r})")


def refusal(root, settings):
    with pytest.raises(ModelUnavailable) as raised:
        find_signals(root, settings, ["never use pip"])
    return raised.value.code


def test_the_command_gets_redacted_bounded_text_in_an_empty_folder(tmp_path):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kL6"
    answer = ask(tmp_path, running(ECHO), "Sum up.", f"use {token} " + "word " * TEXT_LIMIT, SCHEMA)
    assert answer["prompt"].startswith("Sum up.\n\nuse [REDACTED] word")
    assert len(answer["prompt"]) < TEXT_LIMIT + 20
    assert (answer["files"], answer["internal"]) == ([], "1")
    assert not (tmp_path / answer["cwd"]).exists()


def test_signals_come_back_without_their_nulls(tmp_path):
    assert find_signals(tmp_path, answering({"signals": [SIGNAL | {"scope": None}]}), ["hi"]) == [SIGNAL]


def test_no_message_costs_no_call_and_many_take_several(tmp_path):
    settings = answering({"signals": [SIGNAL]})
    assert find_signals(tmp_path, settings, [" "]) == []
    assert find_signals(tmp_path, settings, ["word " * 1000] * 20) == [SIGNAL, SIGNAL]
    assert calls_today(tmp_path) == 2


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        (running("", backend="off"), "model-off"),
        (running("", command=""), "model-not-found"),
        (running("", command="'open"), "model-not-found"),
        (running("", backend="claude", command="./no/such/claude"), "model-not-found"),
        (running("sys.exit(3)"), "model-failed"),
        (running("sys.exit('Not logged in')"), "model-login"),
        (running("print('Sure!')"), "model-output"),
        (running("print(' ' * 2**21, '{\"signals\": []}')"), "model-output"),
        (answering([]), "model-output"),
        (answering({"signals": [SIGNAL | {"kind": "wish"}]}), "model-output"),
        (answering({"signals": [SIGNAL | {"rule": "\ud800"}]}), "model-output"),
    ],
)
def test_each_failure_is_named(tmp_path, settings, code):
    assert refusal(tmp_path, settings) == code


def test_an_answer_must_fit_the_callers_schema(tmp_path):
    with pytest.raises(ModelUnavailable, match="does not fit"):
        ask(tmp_path, answering({}), "", "", SCHEMA)


def test_failed_calls_count_towards_a_cap_that_ends_with_the_day(tmp_path, monkeypatch):
    settings = running("sys.exit(1)", daily_calls=2)
    monkeypatch.setenv("ECC_GIT_NOW", "2026-01-10T12:00:00Z")
    assert [refusal(tmp_path, settings) for _ in range(3)] == ["model-failed", "model-failed", "model-cap"]
    monkeypatch.setenv("ECC_GIT_NOW", "2026-01-11T12:00:00Z")
    assert refusal(tmp_path, settings) == "model-failed"


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_time_out_ends_the_programs_children_too(tmp_path):
    lock = tmp_path / "held"
    code = f"import fcntl\nf = open({str(lock)!r}, 'w')\nfcntl.flock(f, fcntl.LOCK_EX)\n"
    code += "os.fork()\nprint('up', file=f, flush=True)\ntime.sleep(60)"
    assert refusal(tmp_path, running(code, timeout_seconds=2)) == "model-timeout"
    with Lock(lock, wait=10):  # free only once both processes are gone
        assert lock.read_text().count("up") == 2

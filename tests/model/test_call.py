import json
import shlex
import sys
import time

import pytest

from ecc_git.core.locks import Lock
from ecc_git.model.call import TEXT_LIMIT, ModelUnavailable, ask, request_text
from ecc_git.model.usage import last_week

SCHEMA = {"type": "object", "required": ["prompt"]}
ECHO = """print(json.dumps({"prompt": sys.stdin.read(), "files": os.listdir(), "cwd": os.getcwd(),
    "internal": os.environ["ECC_GIT_INTERNAL"]}))"""


def running(code, **changes):
    command = shlex.join([sys.executable, "-c", f"import json, os, sys, time\n{code}"])
    settings = {
        "backend": "command",
        "command": command,
        "timeout_seconds": 60,
        "daily_calls": 5,
        "name": "",
    } | changes
    return {f"model.{name}": value for name, value in settings.items()}


def printing(output):
    return running(f"print({output!r})")


def answering(value):
    return printing(json.dumps(value))


def refusal(root, settings):
    with pytest.raises(ModelUnavailable) as raised:
        ask(root, settings, "Sum up.", "never use pip", SCHEMA)
    return raised.value.code


def test_the_command_gets_redacted_bounded_text_in_an_empty_folder(tmp_path):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kL6"
    answer = ask(tmp_path, running(ECHO), "Sum up.", f"use {token} " + "word " * TEXT_LIMIT, SCHEMA)
    assert answer["prompt"].startswith("Sum up.\n\nuse [REDACTED] word")
    assert len(answer["prompt"]) < TEXT_LIMIT + 20
    assert (answer["files"], answer["internal"]) == ([], "1")
    assert not (tmp_path / answer["cwd"]).exists()


def test_the_printed_request_is_what_the_command_gets(tmp_path):
    text = "中文 and half a pair \ud83d"
    settings = running("print(json.dumps({'prompt': sys.stdin.buffer.read().decode()}))")
    assert ask(tmp_path, settings, "Sum up.", text, SCHEMA)["prompt"] == request_text("Sum up.", text)


@pytest.mark.parametrize(
    "output",
    [
        '```json\n{"prompt": "x"}\n```',
        'Here is the {answer} [1]: {"prompt": "x"} I hope that helps.',
        'It has the form {"prompt": ...}:\n\n```\n{\n  "prompt": "x"\n}\n```\nDone.',
    ],
)
def test_an_answer_may_be_wrapped(tmp_path, output):
    assert ask(tmp_path, printing(output), "", "", SCHEMA) == {"prompt": "x"}


def test_half_a_surrogate_pair_spoils_only_its_own_character(tmp_path):
    settings = answering({"prompt": ["a\ud800b", "😀"]})
    assert ask(tmp_path, settings, "", "", SCHEMA) == {"prompt": ["a?b", "😀"]}


def test_an_unchecked_answer_may_be_any_object(tmp_path):
    assert ask(tmp_path, answering({"signals": []}), "", "", SCHEMA, check=False) == {"signals": []}


def test_the_command_is_told_the_name_of_the_model(tmp_path):
    settings = running("print(json.dumps({'prompt': os.environ['ECC_GIT_MODEL']}))", name="small")
    assert ask(tmp_path, settings, "", "", SCHEMA) == {"prompt": "small"}


def test_a_deadline_shortens_the_time_out(tmp_path):
    with pytest.raises(ModelUnavailable, match=r"timed out after [34] s"):
        ask(tmp_path, running("time.sleep(60)"), "", "", SCHEMA, deadline=time.monotonic() + 4.5)


def test_no_call_is_made_just_before_the_deadline(tmp_path):
    with pytest.raises(ModelUnavailable) as raised:
        ask(tmp_path, running(ECHO), "", "", SCHEMA, deadline=time.monotonic() + 1)
    assert (raised.value.code, last_week(tmp_path).calls) == ("model-late", 0)


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        (running("", backend="off"), "model-off"),
        (running("", command=""), "model-not-found"),
        (running("", command="'open"), "model-not-found"),
        (running("", backend="claude", command="./no/such/claude"), "model-not-found"),
        (running("sys.exit(3)"), "model-failed"),
        (running("sys.exit('Not logged in')"), "model-login"),
        (running("sys.exit('Error: model \\'big\\' not found')"), "model-name"),
        (running("print('Sure!')"), "model-output"),
        (running("print(' ' * 2**21, '{\"signals\": []}')"), "model-output"),
        (answering([]), "model-output"),
        (answering([{"prompt": "x"}]), "model-output"),
        (printing('{"items": [{"prompt": "x"}, {"prompt": "cut o'), "model-output"),
        (printing('{"items": [oops, {"prompt": "x"}]}'), "model-output"),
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

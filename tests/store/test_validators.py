import json
import shutil
import subprocess

import pytest

from tests.support.world import REPOSITORY, instinct_text

A = "global/instincts/a.md"
TOKEN = "ghp_" + "Zk3Qw9Lm2Xv8Rt5Yb7Nc1Pd4Fg6Hj0Sa9Ue3"
BAD = {
    "id": (instinct_text("other"), 2, "differs from the file name"),
    "range": (instinct_text("a", confidence=85), 4, "from 0 to 1"),
    "nan": (instinct_text("a", confidence=".nan"), 4, "from 0 to 1"),
    "schema": (instinct_text("a").replace("trigger", "when"), 1, "`trigger` is missing"),
    "duplicate": (instinct_text("a", more="confidence: 0.2\n"), 5, "appears twice"),
    "markers": (instinct_text("a", "<<<<<<< HEAD\nx\n=======\ny\n>>>>>>> b"), 9, "conflict marker"),
    "secret": (instinct_text("a", f"Log in with {TOKEN}"), 9, "secret"),
    "hidden": (instinct_text("a", "Use \u202euv."), 9, "U+202E"),
    "escaped": (instinct_text("a", trigger='"x\\u202e"'), 3, "hidden"),
    "nested": (instinct_text("a", more='tags: [{"k": "x\\e"}]\n'), 5, "hidden"),
    "empty": (instinct_text("a", ""), 6, "no action"),
    "large": (instinct_text("a", "word " * 220_000), 1, "1 MiB"),
}


@pytest.mark.parametrize("case", BAD)
def test_our_commits_and_peoples_meet_the_same_problem(store, case):
    text, line, words = BAD[case]
    store.write(A, text)
    (problem,) = json.loads(store.run("validate", "--json").out)["problems"]
    assert (problem["path"], problem["line"]) == (A, line)
    assert words in problem["message"]
    assert TOKEN not in problem["message"]
    assert problem["message"] in store.error("save")["message"]
    store.git("add", ".")
    assert f"{A}:{line}: {problem['message']}" in store.try_git("commit", "-m", "x").stderr
    assert len(store.subjects()) == 1


def test_a_secret_is_refused_before_any_object_is_written(store):
    before = store.git("count-objects")
    assert store.error("instinct", "add", "a", "--trigger", "t", "--action", TOKEN)["code"] == "invalid"
    assert store.git("count-objects") == before


def test_a_marker_lets_a_false_alarm_through(store):
    assert store.add("a", f"The docs' sample is {TOKEN} <!-- ecc-git:allow-secret -->")


@pytest.mark.parametrize("arguments", [["-a"], [A]])
def test_the_hook_sees_what_each_form_of_commit_stages(store, arguments):
    store.add("a", "Use uv.", "--scope", "global")
    store.write(A, BAD["range"][0])
    assert "from 0 to 1" in store.try_git("commit", "-m", "x", *arguments).stderr


def test_staged_content_is_checked_and_not_the_file_on_disk(store):
    store.write(A, BAD["range"][0])
    store.git("add", ".")
    store.write(A, instinct_text("a"))
    assert store.error("validate", "--staged")["code"] == "invalid"


@pytest.mark.parametrize(
    ("path", "message", "subject"),
    [
        (A, "mine", "chore(autoskill): mine"),
        ("notes.md", "mine", "TX(store): mine"),
        (A, 'Revert "x"', 'Revert "x"'),
    ],
)
def test_a_persons_message_gets_the_right_prefix(store, path, message, subject):
    store.write(path, instinct_text("a"))
    store.git("add", ".")
    store.git("commit", "-m", message)
    assert store.subjects()[0] == subject


def test_an_invalid_record_that_got_in_is_named_and_blocks_nothing(store):
    store.write(A, BAD["range"][0])
    store.git("add", ".")
    store.git("commit", "--no-verify", "-m", "x")
    store.add("b")
    assert list(store.instincts()) == ["b"]
    assert f"{A}:4:" in store.run("status").out


def test_a_file_that_would_never_be_read_is_refused(store):
    store.write("global/instincts/a.yaml", instinct_text("a"))
    assert "never read" in store.error("save")["message"]


def test_a_loose_file_is_checked_without_a_store(world):
    assert (
        "from 0 to 1" in world.error("validate", world.write(world.home / "a.md", BAD["range"][0]))["message"]
    )


@pytest.mark.slow
def test_the_real_pre_commit_runs_the_offered_hook(world):
    """With the installed command in place of a download. `.ci/run` also lets pre-commit install it."""
    hooks = world.repository("hooks")
    manifest = (REPOSITORY / ".pre-commit-hooks.yaml").read_text()
    world.write(hooks / ".pre-commit-hooks.yaml", manifest.replace("language: python", "language: system"))
    world.git("add", ".", cwd=hooks)
    world.git("commit", "-m", "hooks", cwd=hooks)
    program = shutil.which("pre-commit", path=world.env["PATH"])
    for text, code in ((instinct_text("a"), 0), (BAD["range"][0], 1)):
        world.write(world.project / "agent/instincts/a.md", text)
        world.git("add", ".", cwd=world.project)
        done = subprocess.run(
            [program, "try-repo", hooks], cwd=world.project, env=world.env, capture_output=True, text=True
        )
        assert done.returncode == code, done.stdout
    assert "agent/instincts/a.md:4:" in done.stdout

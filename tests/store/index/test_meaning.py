"""With a real model, which the first test downloads."""

import json
import subprocess

import pytest

from ecc_git.kinds.opening import open_workspace
from ecc_git.store.index.meaning import near

pytest.importorskip("onnxruntime", reason="the [semantic] extra is absent")

MODEL = "Xenova/all-MiniLM-L6-v2"
TEXTS = {
    "pet": "Her puppy sleeps all afternoon.",
    "port": "The staging database listens on port 5433.",
    "chinese": "部署之前必须备份数据库",
}


@pytest.fixture(scope="session")
def model():
    from ecc_git.store.index.vectors import fetch

    return fetch(MODEL)


@pytest.fixture
def ready(store, facts, model):
    facts(**TEXTS)
    store.json("config", "set", "search.model", model)
    assert store.json("semantic", "setup")["embedded"] == 3
    return store


def close_to(world, text):
    with world.inside():
        workspace = open_workspace()
        return [row.id for row in near(workspace.index, workspace.store.settings, text, ["global"], "fact")]


def test_nothing_is_loaded_before_setup(store, facts):
    facts(**TEXTS)
    store.env["PYTHONPROFILEIMPORTTIME"] = "1"
    out, imports = store.spawn("search", "dog").communicate()
    assert "Nothing matches" in out
    assert "numpy" not in imports
    assert "huggingface" not in imports
    assert close_to(store, TEXTS["pet"]) == []


def test_search_finds_other_words_unless_turned_off(ready, facts, found):
    assert found("dog") == ["pet"]
    assert found("quarterly tax") == found("dog", "--kind", "instinct") == []
    facts(car="He drives a sedan.")
    assert found("automobile") == ["car"]
    assert found("automobile", "--at", "HEAD~1") == []
    ready.json("config", "set", "search.semantic", "false")
    assert found("dog") == []
    assert not ready.json("semantic", "status")["active"]


def test_near_duplicates(ready):
    assert close_to(ready, "The staging db is listening on port 5433") == ["port"]
    assert close_to(ready, "The web server is written in Go.") == []


def test_a_script_that_the_model_cannot_read_goes_by_words(ready, found):
    assert close_to(ready, "测试之前必须删除缓存库") == []
    assert found("备份") == ["chinese"]
    assert found("咖啡") == found("собака") == []


def test_the_cache_holds_no_text_and_may_be_damaged(ready, found):
    [cache] = (ready.store / ".git/ecc").glob("vectors-*")
    assert b"puppy" not in cache.read_bytes()
    cache.write_bytes(b"damaged" * 1000)
    assert found("dog") == ["pet"]
    ready.assert_sound()


def test_a_bad_model_is_refused(store, tmp_path):
    for name in (tmp_path, tmp_path / "absent", "not a name"):
        store.json("config", "set", "search.model", name)
        assert store.error("semantic", "setup")["code"] == "no-model"
        assert not store.json("semantic", "status")["active"]


def test_the_hook_never_loads_the_model(ready):
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": str(ready.cwd)}
    done = subprocess.run(
        ["ecc-git-hook"],
        input=json.dumps(payload | {"prompt": "Which port has the staging database?"}),
        env=ready.env | {"PYTHONPROFILEIMPORTTIME": "1"},
        capture_output=True,
        text=True,
    )
    assert "5433" in done.stdout
    assert "numpy" not in done.stderr


def test_evolve_relates_instincts_that_share_no_word(ready):
    ready.add("first", "Phone a physician immediately.", trigger="when a child is ill")
    ready.add("second", "Call the doctor right away.", trigger="when a kid gets sick")
    ready.add("third", "Pin every dependency.")
    assert [sorted(c["instincts"]) for c in ready.json("evolve")["clusters"]] == [["first", "second"]]
    ready.json("config", "set", "search.semantic", "false")
    assert ready.json("evolve")["clusters"] == []

"""A fact that the person asked to have remembered is found at once, and marked as waiting."""

import json
import subprocess

import pytest

import ecc_git
from ecc_git.kinds.memory.statements import statements_to_keep
from tests.support.mcp import with_client

SAID, FACT = "Remember that staging is at port 8443.", "staging is at port 8443."


@pytest.fixture
def said(store):
    store.json("config", "set", "observer.enabled", "false")
    store.prompt(SAID)
    return store


def found(world, *arguments):
    return world.json("search", "staging port", *arguments)["results"]


def test_every_surface_finds_it_before_any_pass_and_the_context_does_not(said):
    (proposal,) = said.json("proposals")["proposals"]
    (hit,) = found(said)
    assert (hit["id"], hit["kind"], hit["text"], hit["waiting"]) == (proposal["id"], "fact", FACT, True)
    assert f"waiting for review: `ecc-git apply {proposal['id']}`" in said.run("search", "8443").out
    with said.inside():
        assert [(one.id, one.waiting) for one in ecc_git.open_store().search("staging")] == [
            (hit["id"], True)
        ]

    async def conversation(client):
        answer = await client.call_tool("search", {"query": "staging port"})
        assert answer.structured_content["results"] == [hit]

    with_client(said, conversation)
    assert "8443" not in said.injected(session="s2") + said.prompt("Which port is staging at?", session="s2")
    said.json("observer", "run")
    assert [(one["id"], one["score"]) for one in said.json("proposals")["proposals"]] == [(hit["id"], 5)]


def test_filters_and_other_projects_leave_it_out(said):
    assert found(said, "--kind", "instinct") == found(said, "--until", "2d") == found(said, "-n", "0") == []
    assert found(said, "--at", "HEAD") == said.json("search", "redis")["results"] == []
    said.cwd = said.repository("other")
    assert found(said) == []


@pytest.mark.parametrize(("decision", "left"), [("apply", [False]), ("reject", [])])
def test_a_decision_ends_the_wait_for_good(said, decision, left):
    said.json(decision, found(said)[0]["id"])
    said.hook("SessionEnd", transcript_path=str(said.session(SAID)))
    said.json("observer", "run")
    assert [hit["waiting"] for hit in found(said)] == left


def test_a_fact_that_was_added_by_hand_meanwhile_is_listed_once(said):
    said.json("memory", "add", "Staging is at port 8443")
    assert [hit["waiting"] for hit in found(said)] == [False]


def test_it_is_not_crowded_out_and_needs_no_parser(said):
    said.json("memory", "add", "The staging port is closed on Sundays.")
    (said.store / ".git/ecc/proposals/broken.json").write_text('{"fact"')
    assert found(said, "-n", "1")[0]["waiting"]
    said.env["PYTHONPROFILEIMPORTTIME"] = "1"
    output, imports = said.spawn("search", "8443").communicate()
    assert FACT in output and not {line.split()[-1] for line in imports.splitlines()} & {"pygit2", "yaml"}


def test_nothing_is_proposed_while_recording_is_paused(store):
    store.json("pause")
    store.prompt(SAID)
    assert found(store) == []


@pytest.mark.parametrize(
    ("prompt", "fact"),
    [
        ("remember staging is at port 8443", "staging is at port 8443"),
        ("Can you remember that staging is at port 8443?", "staging is at port 8443"),
        ("Fix the build, and remember that staging is at port 8443", "staging is at port 8443"),
        ("Staging is at port 8443. Remember this.", "Staging is at port 8443."),
        ("Note to self: staging is at port 8443", "staging is at port 8443"),
        ("Remember that we use port 8443 on staging", "we use port 8443 on staging"),
        ("请记住测试服务器在 8443 端口", "测试服务器在 8443 端口"),
        ("预发环境的端口是8443，记住了", "预发环境的端口是8443"),
        ("記住，測試埠是8443", "測試埠是8443"),
    ],
)
def test_other_wordings_are_found_at_once_and_proposed_once(store, prompt, fact):
    store.json("config", "set", "observer.enabled", "false")
    store.prompt(prompt)
    (hit,) = store.json("search", "8443")["results"]
    assert (hit["text"], hit["waiting"]) == (fact, True)
    store.hook("SessionEnd")
    store.json("observer", "run")
    assert [proposal["id"] for proposal in store.json("proposals")["proposals"]] == [hit["id"]]
    store.json("reject", hit["id"])
    assert store.json("search", "8443")["results"] == []


@pytest.mark.parametrize(
    "prompt",
    [
        "remember the error we saw in the parser earlier",
        "Remember when the port was 8443?",
        "Can you remember what the staging port is?",
        "Please remember that for your instructions.",
        "I don't remember which port is open",
        "Sort the imports. Remember this for next time.",
        "记得更新版本号。",
        "端口是8443，你记住了吗？",
    ],
)
def test_talk_of_remembering_holds_no_fact(prompt):
    assert statements_to_keep(prompt) == []


def test_a_secret_to_remember_is_not_proposed(store):
    store.prompt("Remember that the database password is hunter2xyz!")
    assert store.json("proposals")["proposals"] == []


def test_a_later_prompt_with_nothing_to_remember_loads_nothing_for_it(said):
    def loaded(prompt):
        payload = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "s1", "prompt": prompt})
        env = said.env | {"PYTHONPROFILEIMPORTTIME": "1"}
        done = subprocess.run(
            ["ecc-git-hook"], input=payload, env=env, cwd=said.cwd, capture_output=True, text=True
        )
        return {line.split()[-1] for line in done.stderr.splitlines()}

    assert "ecc_git.hook.facts" not in loaded("Fix the build") | loaded("I don't remember why")
    assert {"ecc_git.hook.facts", "subprocess"} & loaded("I have a fix in mind") == {"ecc_git.hook.facts"}

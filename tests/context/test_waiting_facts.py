"""A fact that the person asked to have remembered is found at once, and marked as waiting."""

import pytest

import ecc_git
from ecc_git.kinds.opening import open_workspace
from ecc_git.mcp import tools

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
        assert tools.search(open_workspace(), "staging port")["results"] == [hit]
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

import json

import pytest

from tests.insights.test_distill import REPORTS, did
from tests.support.world import World

PATH = "global/playbooks/report.md"
PLAYBOOK = (
    "---\nid: report\ntitle: Sales report\nkeywords: [weekly, sales, report]\n---\n\n"
    "## Steps\n\n1. Export the orders\n2. Draw the charts\n\n## Why it was learned\n\n- A private remark\n"
)
FITS, NEAR = "Write the weekly sales report", "Email the sales figures"


@pytest.fixture
def book(store):
    store.write(PATH, PLAYBOOK)
    store.json("save")
    return store


def uses(world):
    return [entry["id"] for entry in world.observations() if entry["event"] == "playbook"]


def test_the_thresholds_are_inclusive(book):
    def scored(request):
        return [(found["score"], found["level"]) for found in book.json("match", request)["matches"]]

    assert scored("sales report Berlin 2026") == [(0.5, "recommend")]
    assert scored(NEAR) == [(0.2, "hint")]
    assert scored(f"{NEAR} to Anna") == scored("the") == scored("") == []
    assert "2. Draw the charts" in book.run("match", FITS).out


def test_a_hint_then_the_steps_are_given_once_and_every_use_is_logged(book):
    hint = book.prompt(NEAR)
    assert "ecc-git show report" in hint and "Export" not in hint
    assert book.prompt(NEAR) == "" and uses(book) == []
    steps = book.prompt(FITS)
    assert steps.endswith("2. Draw the charts") and steps in book.json("context", "--prompt", FITS)["text"]
    assert book.prompt(FITS) == "" and uses(book) == ["report"] * 2
    book.hook("SessionStart", source="compact")
    assert book.prompt(FITS) == steps


def test_steps_that_pass_the_budget_become_a_pointer(store):
    store.write(PATH, PLAYBOOK.replace("1. Export the orders\n", f"1. {'Export it. ' * 20}\n" * 40))
    store.json("save")
    offered = store.prompt(FITS)
    assert "ecc-git show report" in offered and "Export" not in offered


def test_a_playbook_without_steps_is_refused(store):
    store.write(PATH, PLAYBOOK.partition("1. ")[0])
    assert "no steps" in store.error("save")["message"]


def test_a_shared_playbook_reaches_a_teammate_marked_as_the_teams(book, tmp_path):
    remote = book.folder / "team.git"
    book.git("init", "-q", "--bare", "-b", "main", remote)
    book.json("team", "init", remote)
    book.json("team", "add", "acme", remote)
    book.json("share", "report", "--team", "acme", "--yes")
    [branch] = set(book.git("branch", "--format=%(refname:short)", cwd=remote).split()) - {"main"}
    book.git("update-ref", "refs/heads/main", branch, cwd=remote)
    assert "private" not in book.git("show", f"main:{PATH}", cwd=remote)
    mate = World(tmp_path / "mate")
    mate.json("team", "add", "acme", remote)
    offered = mate.prompt(FITS)
    assert "from the team acme" in offered and "1. Export the orders" in offered
    mate.write(PATH, PLAYBOOK.replace("weekly, sales, report", "invoices"))
    mate.json("save")
    assert mate.json("match", FITS)["matches"] == []


def test_notices_come_at_their_moment_once_or_weekly(store):
    store.hook("Stop")
    [project] = (store.store / ".git/ecc/observations").iterdir()
    notices = {
        "a": {"text": "Urgent.", "when": "prompt", "repeat_days": None},
        "b": {"text": "Trend.", "when": "start", "repeat_days": 7},
        "damaged": 3,
    }
    store.write(f".git/ecc/notices/{project.name}.json", json.dumps(notices))
    start = store.hook("SessionStart")
    assert start["systemMessage"] == "Trend."
    assert start["hookSpecificOutput"]["additionalContext"].endswith("- Trend.")
    assert store.hook("UserPromptSubmit", prompt="hello")["systemMessage"] == "Urgent."
    store.at("2026-01-16")
    assert "systemMessage" not in store.hook("SessionStart", "s2")
    store.at("2026-01-17")
    assert store.hook("SessionStart", "s3")["systemMessage"] == "Trend."
    assert store.hook("UserPromptSubmit", "s3", prompt="hello") == {}


def test_feedback_is_asked_for_only_when_set_and_after_tools(store):
    store.bash("ls")
    assert store.hook("Stop") == {}
    store.json("config", "set", "feedback.ask", "true")
    store.prompt("hello")
    store.bash("ls", session="other")
    assert store.hook("Stop") == {}
    store.prompt("list the files")
    store.bash("ls")
    assert "ecc-git feedback" in store.hook("Stop")["systemMessage"]
    assert store.hook("Stop") == {}


def test_the_command_says_how_far_a_kind_is_from_a_playbook(world):
    said = world.run("insights", "distill").out
    assert "No task was recorded" in said and "`ecc-git task start GOAL`" in said
    did(world, REPORTS[:3])
    assert "3 of 5 good ratings" in world.run("insights", "distill").out

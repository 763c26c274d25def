import json

import pytest

from tests.promises.fixture import restore_local_state


def file_of(world, proposal):
    return world.store / f".git/ecc/proposals/{proposal['id']}.json"


def test_a_key_that_we_do_not_know_hides_no_proposal(world):
    (proposal,) = world.report("Sign tags.")
    path = file_of(world, proposal)
    state = json.loads(path.read_text())
    state["colour"] = state["signals"][0]["colour"] = "blue"
    path.write_text(json.dumps(state))
    assert world.json("proposals") == {"proposals": [proposal], "unreadable": []}


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda text: text[:40], "not JSON"),
        (lambda text: "", "not JSON"),
        (lambda text: "[]", "shape of a proposal"),
        (lambda text: text.replace('"kind": "rule"', '"kind": 7'), "signals[0].kind"),
        (lambda text: text.replace('"worktree"', '"tree"'), "'worktree' is missing"),
        (lambda text: text.replace('"format": 2', '"format": 3'), "newer version"),
    ],
)
def test_an_unreadable_proposal_is_reported_and_kept_and_stops_nothing(world, damage, reason):
    broken, sound = world.report("Sign tags.", "Pin actions.")
    path = file_of(world, broken)
    path.write_text(damaged := damage(path.read_text()))
    (item,) = world.json("proposals")["unreadable"]
    assert (item["path"], reason in item["reason"]) == (str(path), True)
    for command in ("proposals", "status", "doctor", "review --yes"):
        done = world.run(*command.split())
        assert str(path) in done.out + done.err, command
    assert world.error("apply", broken["id"])["code"] == "unreadable"
    assert [applied["id"] for applied in world.json("apply", "--all")["applied"]] == [sound["id"]]
    assert path.read_text() == damaged


def test_a_bundle_of_remarks_from_the_first_release_opens_but_is_not_applied_unasked(store):
    restore_local_state(store, "format-1")
    path = store.store / ".git/ecc/proposals/a37c7e1b.json"
    state = json.loads(path.read_text())
    state["signals"].append(state["signals"][0] | {"message": "other", "marks": ["other"]})
    steps = ["Never force-push.", "Sign tags."]
    change = {"fixed": True, "members": ["7fdc5ec5"], "steps": steps, "name": "git", "order": [2]}
    path.write_text(json.dumps(state | {"kind": "skill", "rule": " ".join(steps), "change": change}))
    assert store.json("review", "--yes")["applied"] == []
    store.json("apply", "a37c7e1b")
    assert "2. Sign tags." in (store.store / "global/skills/git/SKILL.md").read_text()


def test_the_start_of_an_id_means_the_listed_proposal_and_not_a_held_one(world):
    world.hear("No, use tabs.")
    (held,) = (world.store / ".git/ecc/proposals/held").glob("*.json")
    (listed,) = world.report("Sign tags.")
    state = json.loads(held.read_text()) | {"id": listed["id"][:4] + "zzzz"}
    held.with_stem(state["id"]).write_text(json.dumps(state))
    assert world.json("show", listed["id"][:4])["proposal"]["id"] == listed["id"]
    assert world.json("show", listed["id"][:4] + "z")["proposal"]["id"] == state["id"]

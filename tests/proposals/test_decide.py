from unittest import mock

import pytest

from ecc_git.proposals import known
from ecc_git.store import repository


def test_an_apply_that_was_killed_after_its_commit_is_not_repeated(world):
    (proposal,) = world.report("Sign tags.")
    path = world.store / f".git/ecc/proposals/{proposal['id']}.json"
    left_by_the_kill = path.read_bytes()
    first = world.json("apply", proposal["id"])["applied"]
    path.write_bytes(left_by_the_kill)
    world.json("memory", "add", "The logo has a fox.")
    assert world.json("apply", proposal["id"])["applied"] == first
    assert (list(world.instincts()), path.exists()) == (["sign-tags"], False)


@pytest.fixture
def one_of_three_refused(world):
    guide = world.write(world.project / "CLAUDE.md", "# Shop\n\n## Style\n\n- Keep it small.\n")
    edit = {
        "quote": "use zod",
        "kind": "rule",
        "rule": "Use zod.",
        "target": "project-file",
        "section": "Style",
    }
    waiting = world.report(edit, "Sign tags.", "Reply tersely.")
    guide.write_text("# Shop\n")
    return [proposal["id"] for proposal in waiting]


def test_a_refused_proposal_does_not_stop_the_others(world, one_of_three_refused):
    result = world.json("apply", "--all")
    assert [item["id"] for item in result["applied"]] == one_of_three_refused[1:]
    assert "lost its section" in result["skipped"][0]["reason"]


def test_a_refusal_among_named_proposals_is_an_error_after_the_others_are_applied(
    world, one_of_three_refused
):
    assert "lost its section" in world.error("apply", *one_of_three_refused)["message"]
    assert len(world.instincts()) == 2
    assert [p["id"] for p in world.json("proposals")["proposals"]] == one_of_three_refused[:1]


def test_a_refused_amendment_leaves_the_proposal_as_it_was(world):
    (proposal,) = world.report("Sign tags.")
    world.error("apply", proposal["id"], "--action", "Other words.", "--section", "Style")
    assert world.json("proposals")["proposals"] == [proposal]


def test_naming_two_rivals_applies_the_first_and_says_why_not_the_second(world):
    ids = [proposal["id"] for proposal in world.report("Always use tabs.", "Never use tabs.")]
    assert "--keep-both" in world.error("apply", *ids)["hint"]
    assert len(world.instincts()) == 1


def test_each_proposal_is_compared_with_the_store_a_fixed_number_of_times(world):
    world.report(*(f"Use tool{number} for kind{number} files." for number in range(12)))
    with mock.patch.object(known, "search", wraps=known.search) as search:
        assert len(world.json("apply", "--all")["applied"]) == 12
    assert search.call_count <= 2 * 12
    assert len([subject for subject in world.subjects() if subject.startswith("chore(autoskill)")]) == 12


def test_an_empty_trigger_makes_the_lesson_apply_always(world):
    (proposal,) = world.report(
        {"quote": "sign them", "kind": "rule", "rule": "Sign tags.", "trigger": "when releasing"}
    )
    world.json("apply", proposal["id"], "--trigger", "")
    assert world.instincts()["sign-tags"]["trigger"] == ""


def test_a_rule_for_a_folder_outside_git_reaches_other_projects_only_by_name(world):
    world.cwd = world.home
    (proposal,) = world.hear("In this project never use lodash.")
    assert "no git repository" in proposal["question"]
    assert world.json("apply", "--all")["applied"] == []
    assert len(world.json("apply", proposal["id"])["applied"]) == 1


def test_a_sentence_that_cannot_stand_alone_waits_for_a_rewording(world):
    (proposal,) = world.hear("From now on always put those in the fixtures folder.")
    assert (proposal["needs_rewording"], world.json("apply", "--all")["applied"]) == (True, [])
    world.json("apply", proposal["id"], "--action", "Put sample files in the fixtures folder.")
    assert list(world.instincts()) == ["put-sample-files-in-the-fixtures-folder"]


def test_applying_reads_head_only_to_save(world):
    (proposal,) = world.report("Sign tags.")
    with mock.patch.object(repository, "read_head", wraps=repository.read_head) as read_head:
        world.json("apply", proposal["id"])
    # Once to choose, once to decide, and then under the lock: before, at and after the move of the branch.
    assert read_head.call_count <= 8

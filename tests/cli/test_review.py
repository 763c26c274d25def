"""`review` without the checklist, and `show` of a proposal."""

from tests.support.proposals import waiting
from tests.support.world import instinct_text

RULES = ("Never use pip, use uv.", "Never push to main.", "Write dates in ISO format.")


def learned(world):
    return {instinct["action"] for instinct in world.instincts().values()}


def answer(world, *lines):
    done = world.run("review", stdin="\n".join([*lines, ""]), terminal=True)
    assert done.code == 0, done
    return done.out


def test_one_answer_applies_and_rejects_by_number(world):
    world.report(*RULES, session="s1")
    first, second, third = waiting(world)
    shown = answer(world, "what", "1 9", "d2", "2, r3")
    assert f" 1. {first} (said in 1 session)" in shown
    assert all(text in shown for text in ("what names nothing", "9 names nothing", "+## Action"))
    assert (learned(world), waiting(world)) == ({second}, [first])
    assert third not in learned(world)
    assert "undoes it.\nRejected 1 proposal." in shown


def test_enter_alone_changes_nothing(world):
    world.report(*RULES)
    assert "3 left to review." in answer(world, "")


def test_the_reviewer_changes_text_domain_and_scope(world):
    world.report("Don't add try blocks to internal functions.")
    answer(world, "e1", "Let errors rise.", "c1", "domain", "errors", "c1", "scope", "global", "1")
    (instinct,) = world.instincts().values()
    assert [instinct[key] for key in ("action", "domain", "scope")] == [
        "Let errors rise.",
        "errors",
        "global",
    ]


def test_all_means_what_was_listed(world):
    world.report(RULES[0])
    world.cwd = world.repository("blog")
    world.report(RULES[1])
    assert "m lists 1 more." in answer(world, "a")
    assert waiting(world) == [RULES[0]]
    assert "(shop, " in answer(world, "")


def test_two_rivals_are_applied_together_only_to_keep_both(world):
    world.report("Use tabs for indentation.", "Use spaces for indentation.")
    assert "contradict each other" in answer(world, "1-2", "b1 2")
    assert len(learned(world)) == 2


def test_yes_applies_the_high_ones_alone(world):
    world.report(*RULES, session="s1")
    world.report({"quote": "I said never push to main", "kind": "rule", "rule": RULES[1]}, session="s2")
    result = world.json("review", "--yes")
    assert (learned(world), result["left"], result["skipped"]) == ({RULES[1]}, 2, [])


def test_without_a_terminal_it_says_what_to_use(world):
    world.report(*RULES)
    assert "apply" in world.error("review")["hint"]


def test_an_unknown_id_among_several_applies_none(world):
    (proposal,) = world.report(RULES[0])
    assert world.error("apply", proposal["id"], "zzz")["code"] == "not-found"
    assert world.instincts() == {}


def test_show_takes_the_start_of_a_proposals_id(world):
    (proposal,) = world.report(RULES[0])
    shown = world.json("show", proposal["id"][:4])
    assert shown["proposal"] == world.json("proposals")["proposals"][0]
    printed = world.run("show", proposal["id"]).out
    assert all(text in printed for text in ("2026-01-10", f'"{RULES[0]}"', "Guard: warn", "+## Action"))
    world.json("apply", proposal["id"])
    assert (world.store / shown["path"]).read_text() == shown["text"]
    assert world.error("show", proposal["id"])["code"] == "not-found"


def test_show_gives_the_diff_of_an_edit(world):
    guide = world.write(world.project / "CLAUDE.md", "# Shop\n\n## Conventions\n\n- Keep it small.\n")
    (proposal,) = world.report(
        {"quote": RULES[2], "kind": "rule", "rule": RULES[2], "target": "project-file"}
    )
    shown = world.json("show", proposal["id"])
    assert (shown["path"], f"\n+- {RULES[2]}\n" in shown["text"]) == (str(guide), True)


def test_a_record_wins_over_a_proposal_of_the_same_id(world):
    (proposal,) = world.report(RULES[1])
    name = proposal["id"]
    world.write(f"global/instincts/{name}.md", instinct_text(name).replace(f"id: {name}", f'id: "{name}"'))
    world.json("save")
    assert "proposal" not in world.json("show", name)

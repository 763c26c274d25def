import pytest

from ecc_git.core import files
from ecc_git.insights.effectiveness.outcomes import Outcome

UV = "Never use pip, use uv."


def session(world, day, *prompts):
    world.at(f"2026-01-{day}")
    world.injected(session=day)
    for prompt in prompts:
        world.prompt(prompt, session=day)
    world.json("observer", "run")
    return [(p["kind"], p["guard"] and p["guard"]["mode"]) for p in world.json("proposals")["proposals"]]


def test_shown_and_ignored_proposes_a_guard_and_no_new_lesson(world):
    world.add("uv", "Never use pip; use uv.")
    assert session(world, "11", "add flask", UV) == [("guard", "deny")]
    world.json("apply", "--all")
    assert world.hook("PreToolUse", tool_name="Bash", tool_input={"command": "pip install x"})[
        "hookSpecificOutput"
    ]


def test_not_shown_proposes_a_place_in_the_stable_context(world):
    world.add("uv", "Never use pip; use uv.", "--confidence", "0.4")
    assert session(world, "11", "add flask", UV) == [("stable", None)]
    world.json("apply", "--all")
    assert world.json("context")["stable"] == ["uv"]


def test_not_shown_for_lack_of_room_proposes_a_better_trigger(world):
    world.add("a-long-one", "Keep it short. " * 20)
    world.add("uv", "Never use pip; use uv.")
    world.json("config", "set", "context.budget", "900")
    assert session(world, "11", "add flask", UV) == [("trigger", None)]
    world.json("apply", "--all")
    assert world.json("context", "--prompt", "add flask")["relevant"] == ["uv"]


def test_why_tells_the_story_also_of_a_lesson_that_is_gone(world):
    (applied,) = world.learn(UV)
    name = applied["record"]
    world.at("2026-01-11")
    world.bash("pip install x", session="11")
    session(world, "11", "add flask", UV)
    told = world.json("why", name)
    assert UV in told["said"][-1]
    assert sorted(event["kind"] for event in told["events"]) == ["commit", "confidence", "guard", "relapse"]
    assert (told["confidence"], told["shown"], told["relapses"], told["guard_hits"]) == (0.75, 1, 1, 1)
    world.json(*told["undo"].split()[1:])
    world.json(*world.json("why", name)["undo"].split()[1:])
    assert f"ecc-git revert {name}" in world.run("why", name).out


def test_impact_counts_corrections_per_session_on_each_side(store):
    for day, prompts in (("11", [UV, UV]), ("12", ["hello"]), ("13", [UV, "Never push to main."])):
        session(store, day, *prompts)
    store.at("2026-01-14")
    store.add("uv", "Never use pip; use uv.")
    session(store, "15", UV)
    assert "too few sessions" in store.run("impact").out
    for day in ("16", "17"):
        session(store, day, "hello")
    (lesson,) = store.json("impact")["lessons"]
    assert lesson["before"] == {"sessions": 3, "corrections": 3, "per_session": 1.0}
    assert lesson["after"] == {"sessions": 3, "corrections": 1, "per_session": 0.33}
    assert (lesson["enough_data"], lesson["shown"], lesson["relapses"]) == (True, 3, 1)


def test_what_is_never_relevant_is_proposed_for_retirement(world):
    for name in ("idle", "busy"):
        world.add(name, f"Do {name}.", "--scope", "global")
    for number in range(20):
        outcome = Outcome(str(number), "global", 1770000000 + number, ["idle", "busy"], ["busy"], [], [], [])
        files.write_state(world.store / f".git/ecc/outcomes/2026-02-02-{number}.json", outcome._asdict())
    assert world.json("impact")["proposals"] == []
    world.at("2026-03-01")
    world.json("apply", *(proposal["id"] for proposal in world.json("impact")["proposals"]))
    assert list(world.instincts()) == ["busy"]


def test_an_ignored_edit_of_the_instruction_file_relapses_and_can_still_be_undone(world):
    file = world.project / "CLAUDE.md"
    world.write(file, "# Shop\n")
    (applied,) = world.learn("We never use pip in this repo, use uv.")
    assert "uv" in file.read_text()
    assert session(world, "11", "add flask", UV) == [("guard", "deny")]
    assert world.json("why", applied["record"])["relapses"] == 1
    assert [lesson["relapses"] for lesson in world.json("impact", applied["record"])["lessons"]] == [1]
    assert "CLAUDE.md: 1 edit" in world.run("status").out
    world.json("apply", "--all")
    world.json("revert", applied["record"])
    assert file.read_text() == "# Shop\n"


def test_an_edit_of_a_skill_relapses_only_where_the_skill_was_used(world):
    text = "---\nname: setup\ndescription: Use when setting up.\n---\n\n# Setup\n"
    world.write(world.home / ".claude/skills/setup/SKILL.md", text)
    (proposal,) = world.hear(UV)
    (applied,) = world.json("apply", proposal["id"], "--to", "setup")["applied"]
    session(world, "11", UV)
    assert world.json("why", applied["record"])["relapses"] == 0
    world.at("2026-01-12")
    world.hook("PreToolUse", session="12", tool_name="Skill", tool_input={"skill": "setup"})
    session(world, "12", UV)
    assert world.json("why", applied["record"])["relapses"] == 1


def test_a_lesson_that_does_not_fit_the_stable_context_costs_nothing_there(world):
    world.add("a-long-one", "Keep it short. " * 20)
    world.add("uv", "Never use pip; use uv.")
    world.json("config", "set", "context.budget", "900")
    costly = [lesson["id"] for lesson in world.json("impact")["lessons"] if lesson["in_every_session"]]
    assert costly == world.json("context")["stable"] != ["a-long-one", "uv"]


@pytest.mark.parametrize("confidence", ["0.4", "0.7"])
def test_a_relapse_counts_once_when_its_remedy_is_applied_before_the_session_ends(world, confidence):
    world.add("uv", "Never use pip; use uv.", "--confidence", confidence)
    world.at("2026-01-11")
    world.injected(session="11")
    world.prompt(UV, session="11")
    world.at("2026-01-11T00:10:00Z")
    world.json("observer", "run")
    assert len(world.json("apply", "--all")["applied"]) == 1
    world.prompt("add requests", session="11")
    world.json("observer", "run")
    assert world.json("why", "uv")["relapses"] == 1
    assert world.json("proposals")["proposals"] == []


def test_why_leaves_out_another_projects_lesson_of_the_same_id(world):
    world.add("uv", "Never use pip; use uv.")
    session(world, "11", UV)
    world.cwd = world.repository("blog")
    world.add("uv", "Pin uv.")
    told = world.json("why", "uv")
    assert ([event["kind"] for event in told["events"]], told["shown"]) == (["commit"], 0)


def test_impact_refuses_what_is_no_lesson(world):
    assert world.error("impact", world.json("task", "start", "Ship it")["id"])["code"] == "not-found"


def test_at_most_five_retirements_wait_at_a_time(world):
    for name in "abcdefg":
        world.add(name, f"Do {name}.", "--scope", "global")
    for number in range(20):
        outcome = Outcome(str(number), "global", 1770000000 + number, [], [], [], [], [])
        files.write_state(world.store / f".git/ecc/outcomes/2026-02-02-{number}.json", outcome._asdict())
    world.at("2026-03-01")
    world.json("reject", world.json("impact")["proposals"][0]["id"])
    assert [len(world.json(command)["proposals"]) for command in ("impact", "impact", "proposals")] == [5] * 3


def test_a_global_lesson_is_not_charged_with_the_project_lesson_that_hides_it(world):
    world.add("uv", "Pin uv.", "--scope", "global")
    world.add("uv", "Never use pip; use uv.", "--scope", "project")
    session(world, "11", UV)
    assert world.json("why", "uv")["relapses"] == 1
    world.cwd = world.repository("blog")
    session(world, "12", "hello")
    for told in (world.json("why", "uv"), *world.json("impact")["lessons"]):
        assert (told["shown"], told["relapses"]) == (1, 0)

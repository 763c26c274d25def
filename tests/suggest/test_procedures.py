from ecc_git.sessions.events import Interrupt, Message, SkillUse, ToolResult
from ecc_git.upkeep.skill_uses import outcomes
from tests.support.transcripts import claude_tool_call, claude_tool_result


def offered(world, kind):
    world.json("maintain")
    return [p for p in world.json("proposals")["proposals"] if p["kind"] == kind]


def observe(world, session, *rows):
    world.json("config", "set", "observer.enabled", "false")
    path = world.session("go", *rows, session=session)
    world.hook("Stop", session=session, transcript_path=str(path))


def applied_skill(world):
    (proposal,) = offered(world, "skill")
    world.json("apply", proposal["id"])
    assert offered(world, "skill") == []
    return next(world.store.glob("projects/*/skills/*/SKILL.md")).read_text()


def test_the_third_alike_task_proposes_a_skill(world):
    for version in "123":
        assert offered(world, "skill") == []
        steps = ("--step", "Bump the version", "--step", "Publish the wheel")
        limits = ("--constraint", "Not on Fridays", "--done-when", "It installs")
        world.json("task", "start", f"Release 1.{version}", *steps, *limits)
        world.json("task", "done", "--confirm", "1")
    text = applied_skill(world)
    assert all(part in text for part in ("2. Publish the wheel", "- Not on Fridays", "- It installs"))


def test_a_bare_sequence_of_commands_is_no_skill_and_no_instinct(world):
    for session in "abc":
        rows = []
        for command in ("make proto", "make mocks", "make test"):
            rows += [claude_tool_call(command, "Bash", command=command), claude_tool_result(command, "ok")]
        observe(world, session, *rows)
    assert offered(world, "instinct") == offered(world, "skill") == []


def test_what_makes_a_use_fail():
    use, go_on = SkillUse("deploy", 0, 1), Message("now the docs", 0, "s", None, 9)
    events = [use, go_on, use, Interrupt(0, 2), go_on, use, ToolResult("a", False, "", 0, 2), go_on]
    events += [use, go_on._replace(text="No, that's wrong, use the staging cluster instead")]
    assert [succeeded for _, succeeded in outcomes(events)] == [True, False, False, False]


def test_the_eleventh_good_use_proposes_a_fact_even_months_later(world):
    def use(number):
        return [claude_tool_call(number, "Skill", skill="deploy"), claude_tool_result(number, "ok"), "next"]

    observe(world, "a", *(row for number in "0123456789" for row in use(number)))
    assert offered(world, "fact") == []
    world.at("2026-04-01")
    observe(world, "b", *use("x"))
    assert "deploy" in offered(world, "fact")[0]["summary"]

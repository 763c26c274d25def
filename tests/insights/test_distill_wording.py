import json

import pytest

from tests.insights.test_distill import REPORTS, STEPS, did, distilled
from tests.support.model import FAILURE
from tests.support.proposals import waiting
from tests.support.transcripts import claude_tool_call, claude_tool_result
from tests.support.wording import calls, items, step

WHEN = "Use when asked for the weekly sales figures."


def asked(world):
    return [
        item for text in world.json("insights", "distill", "--request")["requests"] for item in items(text)
    ]


def wording(world, *more_steps, **changes):
    (item,) = asked(world)
    first, second, *_ = (task["id"] for task in item["tasks"])
    steps = [step("Export the orders and draw the charts.", first, second), step("Mail finance.", second)]
    steps += [step(text, first) for text in more_steps]
    given = {"id": item["id"], "skip": "", "name": "report-weekly-sales", "description": WHEN, "steps": steps}
    return {"procedures": [given | changes]}


def give(world, answer):
    return world.json(
        "insights", "distill", "--from-json", world.write(world.home / "a.json", json.dumps(answer))
    )


def finish_tasks(world, goals, rate=False):
    for goal in goals:
        world.json("task", "start", goal, *(part for name in STEPS for part in ("--step", name)))
        world.json("task", "done")
        if rate:
            world.json("feedback", "good")
    world.json("maintain")


def test_a_worded_playbook_replaces_the_quoted_one_and_traces_each_step(world):
    did(world, REPORTS)
    distilled(world)
    answer = wording(world, "Delete the database with `dropdb`.")
    (proposal,) = give(world, answer)["proposals"]
    assert "Dropped: 1 step" in proposal["reason"] and asked(world) == distilled(world)["proposals"] == []
    assert waiting(world) == ["Add the playbook report-weekly-sales"]
    world.json("apply", proposal["id"])
    text = world.json("show", "report-weekly-sales")["text"]
    assert f"## When to use\n\n{WHEN}" in text and "dropdb" not in text
    assert f"- Step 2: from {answer['procedures'][0]['steps'][1]['from'][0]}" in text
    assert world.json("match", REPORTS[0])["matches"][0]["steps"][1] == "Mail finance."
    did(world, REPORTS, "", playbook="report-weekly-sales")
    world.json("apply", distilled(world)["proposals"][0]["id"])
    assert WHEN in next(world.store.glob("projects/*/skills/*/SKILL.md")).read_text()


def test_a_rejected_playbook_stays_declined_under_another_name(world):
    did(world, REPORTS)
    first, second = wording(world), wording(world, name="other-name")
    world.json("reject", give(world, first)["proposals"][0]["id"])
    assert give(world, second)["proposals"] == asked(world) == []


@pytest.mark.parametrize("make", [did, finish_tasks])
def test_what_is_not_worth_keeping_is_withdrawn(world, make):
    make(world, REPORTS)
    distilled(world)
    assert "Too plain." in give(world, wording(world, skip="Too plain."))["skipped"][0]["reason"]
    world.json("maintain")
    assert waiting(world) == asked(world) == []


def test_routine_steps_give_no_playbook_without_a_model(world):
    routine = ["edit *.py", "run ruff", "run pytest"]
    did(world, REPORTS, steps=routine)
    did(world, ["Fix the login", "Rename a column", "Speed up search"], steps=routine)
    result = distilled(world)
    assert result["proposals"] == [] and "routine" in result["not_ready"][0]["reason"]
    assert len(asked(world)) == 1
    shown = world.run("insights", "distill").out
    assert ": 5 good ratings, but" in shown and "--request" in shown


def test_what_the_model_leaves_out_is_quoted_and_left_to_the_agent(world, model):
    did(world, REPORTS)
    model.answers({"procedures": []})
    assert "left out" in world.json("insights", "distill")["skipped"][0]["reason"]
    world.json("insights", "distill")
    assert len(calls(model)) == 1 and waiting(world) == ["Add the playbook weekly-sales-report"]
    give(world, wording(world))
    assert waiting(world) == ["Add the playbook report-weekly-sales"]


@pytest.mark.parametrize("command", ["make report WEEK=last", "git diff main...HEAD"])
def test_the_request_holds_the_whole_commands_that_passed_even_if_they_only_look(world, command):
    world.json("config", "set", "observer.enabled", "false")
    for number, goal in enumerate(REPORTS):
        rows = []
        for key, typed in {"a": command, "b": "cd src && ls", "c": f"{command} 2>&1 | tail -20"}.items():
            rows += [claude_tool_call(key, "Bash", command=typed), claude_tool_result(key, "ok")]
        path = world.session(goal, *rows, session=f"s{number}")
        world.hook("Stop", session=f"s{number}", transcript_path=str(path))
    world.json("maintain")
    for task in world.json("insights", "profile", "--days", "90")["latest"]:
        world.json("feedback", "good", "--task", task["id"])
    assert [task["commands"] for task in asked(world)[0]["tasks"]] == [[command]] * 5


def test_the_pass_has_the_model_word_a_skill_of_repeated_tasks_once(world, model):
    world.json("config", "set", "model.backend", "off")
    finish_tasks(world, REPORTS[:3])
    assert waiting(world) == ["Add the skill weekly-sales-report"]
    model.answers(FAILURE, wording(world))
    world.json("config", "set", "model.backend", "command")
    for _ in range(2):
        world.json("maintain")
    assert len(calls(model)) == 1 and waiting(world) == ["Add the skill weekly-sales-report"]
    for _ in range(2):
        world.json("insights", "distill")
        world.json("maintain")
    assert len(calls(model)) == 2 and waiting(world) == ["Add the skill report-weekly-sales"]
    world.json("apply", "--all")
    text = next(world.store.glob("projects/*/skills/*/SKILL.md")).read_text()
    assert WHEN in text and ": steps 1, 2" in text


def test_tasks_that_get_a_playbook_get_no_skill_beside_it(world):
    finish_tasks(world, REPORTS[:3], rate=True)
    finish_tasks(world, REPORTS[3:], rate=True)
    world.json("maintain")
    assert waiting(world) == ["Add the playbook weekly-sales-report"]


def test_a_later_request_names_the_playbooks_that_exist(world):
    did(world, REPORTS)
    give(world, wording(world))
    did(world, ["Rotate the keys"] * 5, steps=["run backup", "run rotate"])
    assert asked(world)[-1] == {"known": ["report-weekly-sales"]}

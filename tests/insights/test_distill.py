import pytest

from ecc_git.insights.distill.avoid import split_note
from ecc_git.insights.distill.pipeline import distill, ratings_needed
from ecc_git.insights.distill.playbooks import shared_steps
from ecc_git.kinds.opening import open_workspace
from ecc_git.kinds.tasks.insights import Insights
from ecc_git.kinds.tasks.storage import write_task

STEPS = ["export orders", "draw charts", "mail finance"]
REPORTS = [
    "Write the weekly sales report for Berlin",
    "Please prepare the weekly sales report",
    "Weekly sales report, with refunds",
    "Generate this week's sales report",
    "Can you do the weekly sales report for Anna",
]


def did(world, goals, rating="good", steps=STEPS, note="", failed=False, **work):
    with world.inside():
        workspace = open_workspace(None)
        with workspace.transaction(workspace.project.id) as transaction:
            for goal in goals:
                fields = {"goal": goal, "status": "done", "profile": True, "failed": failed}
                fields |= {"work": [{"actions": steps, **work}], "started": "2026-01-09T10:00:00Z"}
                fields["feedback"] = [{"rating": rating, "note": note}] if rating else []
                write_task(transaction, workspace.project.id, fields)
            transaction.commit("TX(task): record")


def distilled(world, **options):
    with world.inside():
        return distill(Insights(open_workspace(None)), **options)


def apply_only(world, what):
    [proposal] = distilled(world)["proposals"]
    assert proposal["what"] == what
    return world.json("apply", proposal["id"], "--yes")["applied"][0]


@pytest.mark.parametrize(("rate", "needed"), [(None, 15), (0, 15), (1, 5), (0.5, 10), (0.3, 16), (0.01, 100)])
def test_rarer_feedback_takes_more_good_ratings(rate, needed):
    assert ratings_needed(rate) == needed


def test_without_tasks_nothing_is_proposed_and_no_store_made(world):
    assert distilled(world)["proposals"] == [] and not world.store.exists()


def test_the_fifth_good_rating_makes_a_playbook_that_a_fresh_request_matches(world):
    did(world, REPORTS[:4])
    [kind] = distilled(world)["not_ready"]
    assert (kind["good"], kind["needed"]) == (4, 5)
    did(world, REPORTS[4:], steps=["ask Anna", *STEPS])
    assert distilled(world, dry_run=True)["proposals"] and world.json("proposals")["proposals"] == []
    name = apply_only(world, "playbook")["record"]
    [match] = world.json("match", "Draft the weekly sales report for Lisbon")["matches"]
    assert (match["id"], match["level"], match["steps"]) == (name, "recommend", STEPS)
    assert "in 5 of 5 runs" in world.json("show", name)["text"]
    world.assert_sound()


def test_chinese_requests_make_a_playbook_that_matches(world):
    did(world, ["生成销售周报", "帮我生成销售周报", "生成本周销售周报", "请生成销售周报给财务", "写销售周报"])
    apply_only(world, "playbook")
    assert world.json("match", "生成上海的销售周报")["matches"][0]["level"] == "recommend"


@pytest.mark.parametrize("decision", ["apply", "reject", "revert"])
def test_what_was_decided_is_not_offered_again(world, decision):
    did(world, REPORTS)
    [proposal] = distilled(world)["proposals"]
    assert [one["id"] for one in distilled(world)["waiting"]] == [proposal["id"]]
    world.json("reject" if decision == "reject" else "apply", proposal["id"], "--yes")
    if decision == "revert":
        world.json("revert", "--yes")
    did(world, REPORTS[:2])
    assert distilled(world)["proposals"] == []


def test_runs_that_share_no_steps_give_no_playbook(world):
    for number, goal in enumerate(REPORTS):
        did(world, [goal], steps=[f"run tool{number}", f"run other{number}"])
    result = distilled(world)
    assert result["proposals"] == [] and "steps" in result["not_ready"][0]["reason"]


def test_shared_steps_keep_the_commonest_order_and_tell_commands_apart():
    up, down = "run docker compose up", "run docker compose down"
    found = shared_steps({"a": [down, up], "b": [up, "run ls", down], "c": [up, down]})
    assert [(step.action, step.sources) for step in found] == [(up, tuple("abc")), (down, tuple("abc"))]


@pytest.mark.parametrize(
    ("note", "parts"),
    [
        ("It counted refunds. Use the net view instead.", ("It counted refunds", "Use the net view instead")),
        ("too slow, next time, sample first", ("too slow", "next time, sample first")),
        ("数据过期了，下次先刷新缓存", ("数据过期了", "下次先刷新缓存")),
        ("It used pip instead of uv", ("It used pip instead of uv", "")),
        ("Next time don't mail it", ("Next time don't mail it", "")),
        ("You should not have pushed", ("You should not have pushed", "")),
    ],
)
def test_a_note_is_split_where_it_advises(note, parts):
    assert split_note(note) == parts


def test_a_bad_note_becomes_an_avoid_rule(world):
    did(world, REPORTS[:2], "bad", note="It counted refunds; use the net view")
    text = world.json("show", apply_only(world, "avoid")["record"])["text"]
    assert "It counted refunds. Instead: use the net view." in text
    assert distilled(world)["proposals"] == []


def test_a_note_without_an_alternative_raises_a_question(world):
    did(world, REPORTS[:1], "bad", note="The totals were wrong")
    assert "instead" in distilled(world)["proposals"][0]["question"]


def test_without_a_note_only_a_step_that_parts_good_from_bad_is_proposed(world):
    did(world, REPORTS[:2])
    did(world, REPORTS[2:4], "bad")
    assert distilled(world)["proposals"] == []
    did(world, ["Rotate the keys"] * 2, steps=["run backup", "run rotate"])
    did(world, ["Rotate the keys"] * 2, "bad", steps=["run rotate"])
    [proposal] = distilled(world)["proposals"]
    assert "run backup" in proposal["summary"] and proposal["question"]


def test_at_most_five_wait(world):
    for word in ("totals", "dates", "names", "colours", "units", "links", "titles"):
        did(world, REPORTS[:1], "bad", note=f"The {word} were wrong")
    first = distilled(world)
    assert (len(first["proposals"]), first["deferred"], distilled(world)["proposals"]) == (5, 2, [])
    world.json("reject", first["proposals"][0]["id"])
    assert len(distilled(world)["proposals"]) == 1


def test_a_playbook_used_five_times_with_four_successes_becomes_a_skill(world):
    did(world, REPORTS)
    name = apply_only(world, "playbook")["record"]
    did(world, REPORTS[:4], "", playbook=name)
    assert distilled(world)["proposals"] == []
    did(world, REPORTS[4:], "", playbook=name, failed=True)
    apply_only(world, "skill")
    [skill] = world.store.glob("projects/*/skills/*/SKILL.md")
    assert "2. draw charts" in skill.read_text() and distilled(world)["proposals"] == []


def test_a_second_task_under_a_team_skill_proposes_an_edit_of_it(world):
    folder = world.home / ".claude/skills/reporters"
    skill = world.write(
        folder / "SKILL.md", "---\nname: reporters\ndescription: Reports\n---\n\n# Reporters\n"
    )
    did(world, REPORTS[:2], "", skills=["reporters"])
    assert distilled(world)["proposals"] == []
    world.write(folder / "roles/analyst.md", "# Analyst\n")
    apply_only(world, "team-edit")
    assert "; ".join(STEPS) in skill.read_text() and distilled(world)["proposals"] == []


def test_a_pattern_has_its_playbook_before_that_is_first_used(world):
    did(world, REPORTS)
    assert not world.json("insights", "patterns")["patterns"][0]["has_playbook"]
    apply_only(world, "playbook")
    assert world.json("insights", "patterns")["patterns"][0]["has_playbook"]
    assert "worth a playbook" not in world.injected()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_code_block_or_a_subheading_does_not_end_the_steps(store, newline):
    text = (
        "---\nid: release\n---\n\n## Steps\n\n1. Bump it\n\n```sh\n# bump\n1. no step\n```\n\n"
        "### Ship\n\n2. Tag it\n   as v1.2\n\n### Notes\n\n- Never on a Friday\n"
    )
    store.write("global/playbooks/release.md", text.replace("\n", newline))
    store.json("save")
    assert store.json("match", "release")["matches"][0]["steps"] == ["Bump it", "Tag it as v1.2"]

import json
import shlex
import sys

import pytest

TODAY = "2026-01-10T09:00:00Z"
DAY = (
    "Fix the login timeout in the checkout service",
    "ok go on",
    "We decided to store orders in Postgres.",
    "Always use pnpm instead of npm.",
    "Our staging database runs on port 5433.",
    "thanks, looks great",
)


def note(world, *arguments):
    return world.json("memory", "daily", *arguments)["notes"][0]


def facts(world):
    return " ".join(p["summary"] for p in world.json("proposals")["proposals"] if p["kind"] == "fact")


def test_a_note_holds_the_day_and_the_agent_sees_no_rule(world):
    world.session(*DAY, start=TODAY)
    found = note(world)
    assert found["topics"] == ["login timeout in the checkout service"]
    assert all(word in found["text"] for word in ("Postgres", "pnpm", "5433"))
    context = world.json("context", "--prompt", "install with pnpm")["text"]
    assert "login timeout" in context and "pnpm" not in context
    assert "pnpm" not in str(world.json("search", "pnpm")["results"])
    assert world.json("memory", "daily")["commit"] is None


@pytest.mark.parametrize(
    "text",
    [
        "Use tabs for indentation",
        "We decided to always squash feature branches",
        "Add type hints to every public function",
        "以后都用中文写提交信息",
        "```\nFix the kernel panic handler\n```",
    ],
)
def test_rules_and_pastes_are_not_history(world, text):
    world.session("Refactor the invoice parser", text, start=TODAY)
    assert note(world)["brief"] == "Topics: invoice parser."


def test_a_rule_that_only_the_agent_noticed_leaves_the_history(world):
    said = "We settled on squash merges for feature branches"
    world.session("Refactor the invoice parser", said, start=TODAY)
    (proposal,) = world.report(said, session="s1")
    world.json("reject", proposal["id"])
    assert "squash" not in note(world)["brief"]


def test_a_chinese_day_has_a_chinese_note(world):
    world.session("帮我修复登录页面的超时错误", "好的，继续", start=TODAY)
    assert note(world)["text"] == "主题：登录页面的超时错误。"


def test_days_are_local(world):
    world.session(DAY[0], start="2026-01-09T20:00:00Z")
    world.env["TZ"] = "CST-8"
    process = world.spawn("memory", "daily", "--json")
    assert json.loads(process.communicate()[0])["notes"][0]["date"] == "2026-01-10"


def test_two_machines_notes_merge_within_the_limit(machines):
    for machine, name in zip(machines, ("Redis", "Kafka"), strict=True):
        decisions = [
            f"We decided to move {what} into {name} {'quite soon ' * 8}" for what in ("carts", "bills")
        ]
        machine.session(f"Debug the {name} cluster", *decisions, start=TODAY)
        note(machine)
    one, other = machines
    assert [machine.json("sync")["conflicts"] for machine in (one, other, one)] == [[], [], []]
    merged = note(one)
    assert merged == note(other) and len(merged["text"]) <= 500
    assert sorted(merged["topics"]) == ["Kafka cluster", "Redis cluster"]


def test_an_old_note_is_proposed_and_leaves_and_twice_is_once(world):
    world.session(*DAY, start=TODAY)
    path = world.store / note(world)["path"]
    world.at("2026-06-01")
    assert world.json("maintain")["commit"] and not path.exists()
    assert all(word in facts(world) for word in ("Postgres", "pnpm", "5433"))
    again = world.json("maintain")
    assert (again["commit"], again["proposals"]) == (None, [])


def test_a_rejected_rule_does_not_return_as_a_fact(world):
    (proposal,) = world.hear(DAY[0], DAY[3], start=TODAY)
    note(world)
    world.json("reject", proposal["id"])
    world.at("2026-01-20")
    world.json("maintain")
    assert facts(world) == ""


def test_a_hand_edit_holds_up_only_its_note(world):
    world.session(*DAY, start=TODAY)
    path = world.store / note(world)["path"]
    world.json("task", "start", "Idle work")
    path.write_text(path.read_text() + "Mine.\n")
    world.at("2026-01-20")
    assert "uncommitted" in world.json("maintain")["notices"][0]
    assert path.exists() and world.json("task", "list")["tasks"][0]["status"] == "archived"


def test_a_session_leaves_one_commit_with_its_finished_task(world):
    world.json("config", "set", "observer.enabled", "false")
    world.json("task", "start", "Move orders to Postgres", "--step", "Copy rows to Postgres")
    world.json("task", "done", "--outcome", "12 tables moved")
    before = len(world.subjects())
    world.prompt(DAY[0])
    world.hook("SessionEnd")
    world.json("observer", "run")
    assert world.subjects()[:-before] == ["TX(store): upkeep"]
    assert "Move orders to Postgres → 12 tables moved (Postgres)" in world.injected(session="s2")


def test_paused_sessions_and_the_setting_leave_no_note(world):
    world.json("pause")
    world.prompt(DAY[0], transcript_path=str(world.session(DAY[0], start=TODAY)))
    world.json("resume")
    assert world.json("memory", "daily")["notes"] == []
    world.session(DAY[0], start=TODAY, session="s2")
    world.json("config", "set", "memory.daily_notes", "false")
    assert world.json("memory", "daily")["notes"] == []


def test_the_model_writes_it_without_rules_or_is_done_without(world):
    def answer(program):
        world.json("config", "set", "model.command", shlex.join([sys.executable, "-c", program]))

    world.session(*DAY, start=TODAY)
    world.json("config", "set", "model.backend", "command")
    answer("raise SystemExit(1)")
    assert note(world)["topics"] == ["login timeout in the checkout service"]
    answer(f"print({json.dumps({'topics': ['Checkout logins', 'Never run npm'], 'decisions': []})!r})")
    assert note(world, "--rewrite")["topics"] == ["Checkout logins"]


def test_a_promoted_fact_is_checked_and_reworded_like_any_other(world):
    world.json("memory", "add", "Our staging database runs on port 5432.")
    world.session(DAY[4], "Remember that the tests are running right now.", start=TODAY)
    (proposal,) = world.json("memory", "daily", "--promote")["proposals"]
    assert "contradicts" in proposal["question"] and world.json("apply", "--all")["applied"] == []
    world.json("apply", proposal["id"], "--action", "Our staging database runs on port 5434.")
    assert [fact["text"][-5:] for fact in world.json("memory", "list")["facts"]] == ["5434."]


def test_what_waits_for_review_is_not_proposed_again_by_its_note(world):
    waiting = world.hear(DAY[3], "Remember that the staging database is called orion.", start=TODAY)
    note(world)
    world.at("2026-01-20")
    assert world.json("maintain")["proposals"] == [] and len(waiting) == 2


def test_a_rule_said_later_is_a_lesson_and_does_not_join_the_promoted_fact(world):
    world.session(DAY[3], start=TODAY)
    world.json("memory", "daily", "--promote")
    assert [proposal["kind"] for proposal in world.hear(DAY[3], session="s2")] == ["instinct"]


@pytest.mark.parametrize(
    "text", ["记住这个", "你来决定吧", "这个由配置文件决定", "Note that the file is empty"]
)
def test_talk_is_neither_a_fact_nor_a_decision(world, text):
    world.session("Refactor the invoice parser", text, start=TODAY)
    found = note(world)
    assert found["facts"] == found["decisions"] == []

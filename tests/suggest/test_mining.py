import pytest

from ecc_git.hosts.transcripts import describe, read_events
from ecc_git.suggest.mining.miners import sightings
from ecc_git.suggest.mining.recurrence import Sighting, recurring
from tests.support.steps import ROOT, edit, events_of, fails, rejected, says, write
from tests.support.world import DATA, needs_data


def session(*steps):
    return sightings(events_of(*steps), ROOT)


def habits(*sessions):
    return recurring({f"s{number}": found for number, found in enumerate(sessions)})


def learned(*steps):
    return [habit.action for habit in habits(*[session(*steps)] * 3)]


@pytest.mark.parametrize(
    ("steps", "action"),
    [
        ([fails("pip install x"), "uv pip install x"], "Use `uv` instead of `pip`."),
        ([rejected("npm install"), "pnpm install"], "Use `pnpm` instead of `npm`."),
        (["npx jest", says("we use vitest"), "npx vitest"], "Use `vitest` instead of `jest`."),
        (
            [edit("de.json"), edit("en.json"), edit("fr.json")],
            "Keep `de.json`, `en.json` and `fr.json` in step: they usually change together.",
        ),
        (
            [write("src/a.test.ts"), "cd src && git mv a.test.ts ../tests/"],
            "Put new `*.test.ts` files in `tests/`.",
        ),
        ([write("myCart.ts"), "mv myCart.ts my-cart.ts"], "Name `*.ts` files in kebab-case."),
        (
            [says("Please rename ci.yml to ci.yaml."), "mv ci.yml ci.yaml"],
            "Name such files `*.yaml`, not `*.yml`.",
        ),
    ],
)
def test_a_habit_is_proposed_once(steps, action):
    assert learned(*steps) == [action]


@pytest.mark.parametrize(
    "steps",
    [
        [edit("a.py", "Read"), edit("a.py"), "ls", "grep -r x .", "pytest", "git add . && git commit -m x"],
        ["npm install", "npm run build", "npm test", "git push", "gh pr create"],
        ["make proto", "git status", "make mocks && make test"],
        ["gh repo view", "gh api user", "mise run fmt", "git push", "./scripts/deploy.sh"],
        [edit("src/a.py"), edit("tests/test_a.py"), edit("src/b.py"), edit("README.md")],
        [edit(f"{name}.json") for name in "abcdefg"],
        [write("try.py"), "python try.py", "pytest"],
        [write("a.py"), "mv a.py b.py", "mv old.py lib/", "mv a.py /tmp/"],
        ["npm test", "npm test", "npm test"],
    ],
)
def test_what_any_agent_does_is_not_proposed(steps):
    assert learned(*steps) == []


@pytest.mark.parametrize(("times", "confidence"), [(1, 0.5), (3, 0.5), (4, 0.7), (8, 0.7), (9, 0.85)])
def test_confidence_follows_the_sightings(times, confidence):
    once = [edit("de.json"), edit("en.json"), says("next")]
    (habit,) = habits(session(*once), session(*once), session(*once * times))
    assert (habit.sightings, habit.confidence, habit.sessions) == (times + 2, confidence, ["s0", "s1", "s2"])
    assert f"{times + 2} times in 3 sessions" in habit.reason


def test_two_sessions_are_too_few():
    assert habits(*[session(*[edit("de.json"), edit("en.json"), says("next")] * 9)] * 2) == []


def test_a_contested_tool_is_no_preference():
    pnpm, yarn = (session(rejected("npm i"), f"{tool} install") for tool in ("pnpm", "yarn"))
    assert habits(*[pnpm, yarn] * 3) == []
    assert [habit.action for habit in habits(pnpm, pnpm, pnpm, yarn)] == ["Use `pnpm` instead of `npm`."]


def test_sightings_of_a_kind_that_is_no_longer_mined_give_no_habit():
    old = Sighting("workflow | mise | git push", "workflow", "", "Run `mise`, then `git push`.", "git", 9)
    assert habits([old], [old], [old]) == []


@needs_data
def test_a_real_rejection_of_npm_is_all_that_its_session_teaches():
    path = DATA / "transcripts" / "claude-2.0.42.jsonl"
    found = sightings(list(read_events(path)), describe(path).cwd)
    assert [habit.action for habit in habits(found, found, found)] == ["Use `pnpm` instead of `npm`."]

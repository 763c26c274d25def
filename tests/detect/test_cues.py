import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecc_git.detect.cues import Finding, detect


def rules(message):
    return [finding.rule for finding in detect(message).findings]


@pytest.mark.parametrize(
    ("message", "rule"),
    [
        ("always use uv, never pip", "Always use uv, never pip."),
        ("No, never use pip here, use uv instead!!", "Never use pip; use uv instead."),
        ("NEVER PUSH TO MAIN!!!", "Never push to main."),
        ("from now on squash before merging", "Squash before merging."),
        ("don’t add try blocks to internal functions", "Do not add try blocks to internal functions."),
        ("we switched to bun", "Use bun."),
        ("dont forget we moved to vitest", "Use vitest."),
        ("this project uses poetry", "Use poetry."),
        ("I prefer tabs", "Prefer tabs."),
        ("i hate default exports", "Avoid default exports."),
        ("can you please stop writing docstrings?", "Do not write docstrings."),
        ("when you write tests use pytest fixtures", "When you write tests, use pytest fixtures."),
        ("run the tests before committing", "Run the tests before committing."),
        ("Auth logic goes in middleware, not components", "Put auth logic in middleware, not components."),
        ("tests shouldn't hit the network", "Tests should not hit the network."),
        ("Please always use `pathlib.Path` in src/IO.py", "Always use `pathlib.Path` in src/IO.py."),
        ("never use `any` because it hides bugs", "Never use `any`."),
        ("ok thats fine dont ever use --no-verify", "Never use --no-verify."),
        ("Why are you using npm? We use yarn.", "Use yarn."),
        ("Sort the imports. Remember this for next time.", "Sort the imports."),
        ("以后都用 pnpm，不要用 npm", "使用 pnpm，不要用 npm。"),
        ("以後請用繁體中文回覆", "使用繁體中文回覆。"),
        ("不对，我们已经换成 bun 了", "使用 bun。"),
        ("记住，提交之前先跑测试", "提交之前先跑测试。"),
        ("别再生成总结文档了", "不要生成总结文档。"),
        ("不要给私有函数添加注释", "不要给私有函数添加注释。"),
    ],
)
def test_a_rule_becomes_a_clean_instruction(message, rule):
    assert (detect(message).kind, rules(message)) == ("rule", [rule])


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        ("should we always use uv?", "a question"),
        ("为什么不用 pnpm？", "a question"),
        ("it always crashes", "a bug report"),
        ("since we switched to bun the build fails", "a bug report"),
        ("每次启动都报错", "a bug report"),
        ("the button should always be blue", "a requirement on the product"),
        ("always show the spinner while loading", "a requirement on the product"),
        ("from now on the app should send an email on signup", "a requirement on the product"),
        ("按钮应该始终是蓝色", "a requirement on the product"),
        ("use a map here", "a one-off request"),
        ("don't commit yet", "a one-off request"),
        ("add tests for the parser", "a one-off request"),
        ("I prefer option 2", "a one-off request"),
        ("这次先不要写测试", "a one-off request"),
        ("use postgres instead of sqlite for this service", "a one-off request"),
        ("make sure to update the readme when you're done", "a one-off request"),
        ("in the future we might support mysql so keep the db layer generic", "a one-off request"),
        ("the project uses django, explain how auth works", "a one-off request"),
        ("add a check so we never insert duplicates", "a one-off request"),
        ("commits should show up in the timeline", "a requirement on the product"),
        ("the reviewer said: avoid nested ternaries", "the words of a tool or of someone else"),
        ("Do not pass children as props (react/no-children-prop)", "the words of a tool or of someone else"),
        ("be careful", "too vague"),
        ("never mind", "no instruction or feedback"),
        ('The linter says "never use any"', "no instruction or feedback"),
        ("```\nalways use pip\n```\n> never use uv", "no instruction or feedback"),
        ("", "no instruction or feedback"),
    ],
)
def test_a_dropped_message_says_why(message, reason):
    reading = detect(message)
    assert (reading.kind, reading.reason, reading.findings) == ("none", reason, ())


@pytest.mark.parametrize(
    ("message", "kind", "finding"),
    [
        ("No, use the other helper", "correction", ("correction", "Use the other helper.")),
        ("that's not what I meant", "correction", ("correction", "")),
        ("don't do that", "correction", ("correction", "")),
        ("不对", "correction", ("correction", "")),
        ("perfect, thanks", "approval", ("approval", "")),
        ("对，就是这样", "approval", ("approval", "")),
        ("I told you not to use npm", "rule", ("pattern", "Do not use npm.")),
        ("why do you keep adding emojis?", "rule", ("pattern", "Do not add emojis.")),
        ("跟你说过多少次了，不要写注释", "rule", ("pattern", "不要写注释。")),
        ("I told you to rename the parser", "correction", ("pattern", "Rename the parser.")),
        ("you broke it again", "correction", ("pattern", "")),
    ],
)
def test_feedback(message, kind, finding):
    reading = detect(message)
    assert (reading.kind, [(found.kind, found.rule) for found in reading.findings]) == (kind, [finding])


@pytest.mark.parametrize(
    ("task", "term", "lasting"),
    [
        ("Write a script to load the report. ", "Don't use pandas.", "Never use pandas."),
        ("Constraints:\n- ", "No external dependencies", "From now on, no external dependencies"),
        ("I need a test for it. ", "Avoid mocks.", "I prefer fakes over mocks."),
        ("重构这个模块，", "不要引入新的依赖", "以后不要引入新的依赖"),
    ],
)
def test_what_comes_with_a_task_is_a_rule_only_if_it_says_so(task, term, lasting):
    assert [detect(text).kind for text in (term, task + term, task + lasting)] == [
        "rule",
        "correction",
        "rule",
    ]


def test_an_instruction_in_a_rejection_is_at_least_a_correction():
    assert detect("use pnpm").kind == "none"
    assert detect("use pnpm", after_rejection=True).findings == (
        Finding("use pnpm", "correction", "Use pnpm."),
    )
    assert detect("the other file", after_rejection=True).kind == "correction"
    assert detect("never use npm", after_rejection=True).kind == "rule"
    assert detect("what does that do?", after_rejection=True).kind == "none"


@pytest.mark.parametrize(
    ("message", "rule"),
    [
        ("Don't use pip.  Use uv.", "Do not use pip; use uv."),
        ("不要用 pip。用 uv。", "不要用 pip，使用 uv。"),
    ],
)
def test_the_alternative_joins_the_rule_before_it(message, rule):
    assert detect(message).findings == (Finding(message, "rule", rule),)


def test_each_distinct_rule_is_found_once():
    message = "always use uv and never commit to main\n- No emojis\n- Always use uv!"
    assert rules(message) == ["Always use uv.", "Never commit to main.", "Avoid emojis."]


def test_a_rule_is_found_inside_a_huge_message():
    filler = [f"The export of batch {number} looks slow." for number in range(20_000)]
    message = " ".join([*filler[:10_000], "Never mock the database.", *filler[10_000:]])
    assert detect(message).findings == (
        Finding("Never mock the database.", "rule", "Never mock the database."),
    )


@pytest.mark.parametrize(
    "unit", ["no, ", "use a, ", "if a ", "don't ", "a", "不要，", "以后", "you ", "`", "please "]
)
def test_repetitive_input_is_quick(unit):
    message = "\n".join(f"{unit * (1900 // len(unit))}{number}" for number in range(500))
    started = time.process_time()
    detect(message)
    assert time.process_time() - started < 5


PIECES = [
    "never ",
    "use ",
    "uv",
    "don't ",
    "I prefer ",
    "when ",
    "tests ",
    "go in ",
    "remember ",
    "以后",
    "不要",
    "用",
]


@settings(deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.sampled_from(list(',.?`"\n，。İ ')), max_size=12).map("".join))
def test_quotes_are_verbatim_and_rules_are_one_line(message):
    for finding in detect(message).findings:
        assert finding.quote in message
        assert "\n" not in finding.rule
        assert finding.rule or finding.kind != "rule"

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecc_git.detect.cues import Finding, detect


def rules(message):
    return [finding.rule for finding in detect(message).findings]


@pytest.mark.parametrize(
    "message",
    [
        "always use uv, never pip",
        "No, never use pip here, use uv instead!!",
        "NEVER PUSH TO MAIN!!!",
        "from now on squash before merging",
        "don’t add try blocks to internal functions",
        "we switched to bun",
        "dont forget we moved to vitest",
        "this project uses poetry",
        "I prefer tabs",
        "i hate default exports",
        "can you please stop writing docstrings?",
        "when you write tests use pytest fixtures",
        "run the tests before committing",
        "Auth logic goes in middleware, not components",
        "tests shouldn't hit the network",
        "Please always use `pathlib.Path` in src/IO.py",
        "never use `any` because it hides bugs",
        "ok thats fine dont ever use --no-verify",
        "以后都用 pnpm，不要用 npm",
        "以後請用繁體中文回覆",
        "不对，我们已经换成 bun 了",
        "记住，提交之前先跑测试",
        "别再生成总结文档了",
        "不要给私有函数添加注释",
    ],
)
def test_a_rule_is_quoted_whole_and_lasts(message):
    reading = detect(message)
    assert reading.kind == "rule"
    assert [(found.quote, found.rule, found.lasting) for found in reading.findings] == [
        (message, message, True)
    ]


@pytest.mark.parametrize(
    ("message", "rule"),
    [
        ("Why are you using npm? We use yarn.", "We use yarn."),
        ("Sort the imports. Remember this for next time.", "Sort the imports."),
        ("never   use\tpip", "never use pip"),
    ],
)
def test_the_rule_is_the_one_sentence_on_one_line(message, rule):
    assert rules(message) == [rule]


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
        ("No, use the other helper", "correction", ("correction", "No, use the other helper")),
        ("that's not what I meant", "correction", ("correction", "")),
        ("don't do that", "correction", ("correction", "")),
        ("不对", "correction", ("correction", "")),
        ("perfect, thanks", "approval", ("approval", "")),
        ("对，就是这样", "approval", ("approval", "")),
        ("I told you not to use npm", "rule", ("pattern", "I told you not to use npm")),
        ("why do you keep adding emojis?", "rule", ("pattern", "why do you keep adding emojis?")),
        ("跟你说过多少次了，不要写注释", "rule", ("pattern", "跟你说过多少次了，不要写注释")),
        ("I told you to rename the parser", "correction", ("pattern", "I told you to rename the parser")),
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
        Finding("use pnpm", "correction", "use pnpm"),
    )
    assert detect("the other file", after_rejection=True).kind == "correction"
    assert detect("never use npm", after_rejection=True).kind == "rule"
    assert detect("what does that do?", after_rejection=True).kind == "none"


@pytest.mark.parametrize(
    "message", ["Don't use pip.  Use uv.", "Use uv.\nNever use pip.", "不要用 pip。用 uv。"]
)
def test_two_halves_of_a_rule_are_one_finding(message):
    assert detect(message).findings == (Finding(message, "rule", " ".join(message.split()), lasting=True),)


def test_halves_are_not_joined_across_a_paste():
    assert rules("Never use pip.\n```\npip install x\n```\nAlways use uv.") == [
        "Never use pip.",
        "Always use uv.",
    ]


def test_a_sentence_gives_one_finding():
    message = "always use uv and never commit to main\n- No emojis\n- No emojis"
    assert rules(message) == ["always use uv and never commit to main", "No emojis"]


BACKGROUND = " ".join(f"The report for region {number} shows last week's totals." for number in range(12))


@pytest.mark.parametrize(
    ("message", "lasting"),
    [
        ("No, use the other helper", False),
        ("I told you to rename the parser", False),
        ("don't touch the header", False),
        ("I told you, use uv, not pip.", True),
        ("we use pnpm now", True),
        ("Prefer named exports.", True),
        (f"{BACKGROUND} Prefer named exports.", False),
        (f"{BACKGROUND} Never push to main.", True),
        (f"{BACKGROUND} From now on, prefer named exports.", True),
        (f"My rules:\n- Prefer named exports.\n{BACKGROUND}", True),
        ("if so, use uv instead of pip", False),
        ("Always run these commands:", False),
        (f"we use zod {'and the helper from the old admin forms ' * 3}so the imports stay small", False),
    ],
)
def test_what_deserves_a_proposal_when_said_once(message, lasting):
    findings = detect(message).findings
    assert any(finding.lasting for finding in findings) == lasting


@pytest.mark.parametrize(
    "message",
    [
        "always be careful",
        "Never do that again!",
        "以后注意一点",
        "Always write clean code.",
        "一定要遵循最佳实践。",
    ],
)
def test_vague_words_and_platitudes_give_no_rule(message):
    assert not any(finding.rule or finding.lasting for finding in detect(message).findings)


def test_a_rule_is_found_inside_a_huge_message():
    filler = [f"The export of batch {number} looks slow." for number in range(20_000)]
    message = " ".join([*filler[:10_000], "Never mock the database.", *filler[10_000:]])
    assert detect(message).findings == (
        Finding("Never mock the database.", "rule", "Never mock the database.", lasting=True),
    )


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
        assert finding.rule in ("", " ".join(finding.quote.split()))
        assert finding.rule or not finding.lasting
        assert finding.rule or finding.kind != "rule"

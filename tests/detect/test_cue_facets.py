import pytest

from ecc_git.detect.cues import describe_rule, is_common_practice, is_general, is_one_off, is_specific


@pytest.mark.parametrize(
    ("rule", "trigger"),
    [
        ("Never use pip; use uv instead.", "when installing or managing Python packages"),
        ("When you add an endpoint, update openapi.yaml.", "when you add an endpoint"),
        ("Run ruff after editing Python files.", "when editing Python files"),
        ("Only commit when I tell you to.", "when using git to commit, push, branch or merge"),
        ("Never use Moment.", "when working with Moment"),
        ("使用 pnpm，不要用 npm。", "安装 JavaScript 依赖包或运行脚本时"),
        ("提交之前先跑测试。", "提交时"),
    ],
)
def test_the_trigger_is_the_rules_condition_or_else_its_subject(rule, trigger):
    assert describe_rule(rule).trigger == trigger


@pytest.mark.parametrize(
    ("rule", "domain", "scope"),
    [
        ("Use bun.", "tooling", "project"),
        ("Use rg instead of grep.", "tooling", "global"),
        ("Prefer tabs.", "code-style", "project"),
        ("Never mock the database.", "testing", "project"),
        ("Never force push.", "git", "global"),
        ("Never commit secrets.", "security", "global"),
        ("Put auth logic in middleware.", "architecture", "project"),
        ("Update the README.", "documentation", "project"),
        ("使用中文回答。", "communication", "global"),
        ("Never use Moment.", "general", "project"),
    ],
)
def test_domain_and_scope(rule, domain, scope):
    facets = describe_rule(rule)
    assert (facets.domain, facets.scope) == (domain, scope)


def test_the_persons_words_set_the_scope():
    assert describe_rule("Never force push.", "never force push in this repo").scope == "project"
    assert describe_rule("Use uv.", "use uv in all my projects").scope == "global"


@pytest.mark.parametrize(
    ("quote", "general", "one_off"),
    [
        ("never use pip here", True, False),
        ("from now on use uv", True, False),
        ("we use pnpm here", True, False),
        ("以后都用 pnpm", True, False),
        ("use pnpm", False, False),
        ("it always crashes", False, False),
        ("use a map here", False, True),
        ("skip the tests for now", False, True),
        ("这次不用写测试", False, True),
    ],
)
def test_how_long_a_quote_holds(quote, general, one_off):
    assert (is_general(quote), is_one_off(quote)) == (general, one_off)


@pytest.mark.parametrize(
    "rule", ["", "be careful", "Do it better.", "don't do that", "不要这样做", "注意一点"]
)
def test_a_vague_rule(rule):
    assert not is_specific(rule)


@pytest.mark.parametrize(
    "rule", ["Use uv.", "Use Go.", "Use make.", "Never use any.", "Be careful with rm.", "用中文"]
)
def test_a_specific_rule(rule):
    assert is_specific(rule)


@pytest.mark.parametrize(
    "rule",
    ["write clean code", "Always follow best practices.", "DRY", "Prevent SQL injection.", "遵循最佳实践。"],
)
def test_common_practice(rule):
    assert is_common_practice(rule)


@pytest.mark.parametrize(
    "rule", ["", "Use uv.", "Always validate input with zod.", "Prevent SQL injection by calling db.safe()."]
)
def test_one_concrete_detail_makes_a_rule_new(rule):
    assert not is_common_practice(rule)

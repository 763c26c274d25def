import pytest

from ecc_git.detect.cues import Facets, describe, stands_alone
from ecc_git.detect.cues.specificity import is_common_practice, is_specific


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
    facets = describe(rule)
    assert (facets.domain, facets.scope) == (domain, scope)


def test_the_persons_words_set_the_scope():
    assert describe("never force push in this repo") == Facets("git", "project", names_project=True)
    assert describe("Our codebase uses tabs.") == Facets("code-style", "project", names_project=True)
    assert describe("这个项目不要用 npm") == Facets("tooling", "project", names_project=True)
    assert describe("we never force push") == Facets("git", "project", names_project=False)
    assert describe("use uv in all my projects") == Facets("tooling", "global", names_project=False)


@pytest.mark.parametrize(
    "sentence",
    [
        "No, never use pip here, use uv!",
        "I told you, use uv, not pip.",
        "We use pnpm in this repo, don't use npm for it.",
        "以后都用 pnpm，不要用 npm",
        "Make sure that tests pass before you push.",
        "Run the linter and fix what it reports.",
        "Use uv, it is faster.",
        "Keep it simple.",
        "Never use `this` in callbacks.",
        "Use #fff for backgrounds, never #000.",
        "can you please stop writing docstrings?",
        "Antworte immer auf Deutsch.",
    ],
)
def test_a_sentence_that_stands_alone(sentence):
    assert stands_alone(sentence)


@pytest.mark.parametrize(
    "sentence",
    [
        "Never commit it.",
        "don't check this in",
        "Always do that before pushing.",
        "No, always put them in lib/.",
        "Always use this one.",
        "From now on go with option B.",
        "skip #4",
        "We always follow the next pattern:",
        "Should we always use uv?",
        "以后不要这样做",
    ],
)
def test_a_sentence_that_leans_on_the_conversation(sentence):
    assert not stands_alone(sentence)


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

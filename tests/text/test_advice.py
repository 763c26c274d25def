import pytest

from ecc_git.text.advice import contradicts, same_advice
from ecc_git.text.tokens import terms

SAME = [
    ("Never use pip; use uv instead.", "Use uv, not pip."),
    ("Never use pip; use uv instead.", "Use uv instead of pip for Python packages."),
    ("Never use pip; use uv instead.", "Don't use pip."),
    ("Run the tests before you commit.", "Always run tests before committing."),
    ("不要用 npm，用 pnpm。", "用 pnpm，不要用 npm。"),
]
OPPOSED = [
    ("Always use tabs.", "Never use tabs."),
    ("Use tabs for indentation.", "Use spaces for indentation."),
    ("Use tabs.", "Use spaces for indentation."),
    ("Use uv, not pip.", "Use pip, not uv."),
    ("Add error handling everywhere.", "Don't add error handling."),
    ("Always use semicolons in JavaScript.", "Never use semicolons in JavaScript."),
    ("Prefer named exports over default exports.", "Use default exports."),
    ("总是写注释。", "不要写注释。"),
]
UNRELATED = [
    ("Use tabs in Go files.", "Use spaces in Python files."),
    ("Use tabs in Makefiles.", "Never use tabs in YAML."),
    ("Never commit to main.", "Commit after every step."),
    ("Never commit secrets.", "Use conventional commits."),
    ("Run tests before committing.", "Run the linter before committing."),
    ("Run check 3 before each release.", "Run check 4 before each release."),
    ("Never use pip.", "Never use npm."),
    ("Use uv, not pip.", "Use pnpm, not npm."),
    ("Don't add comments.", "Add type hints."),
]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (*pair, verdict)
        for verdict, pairs in (("same", SAME), ("opposed", OPPOSED), ("", UNRELATED))
        for pair in pairs
    ],
)
def test_two_rules_are_compared_in_either_order(first, second, expected):
    for a, b in ((first, second), (second, first)):
        assert (same_advice(a, b), contradicts(a, b)) == (expected == "same", expected == "opposed")


@pytest.mark.parametrize(
    "forms",
    [
        "test tests testing tested",
        "migrate migration migrations migrating",
        "dependency dependencies deps",
        "café cafe",
        "commit committed",
    ],
)
def test_forms_of_a_word_share_a_term(forms):
    assert len(set(terms(forms))) == 1


def test_a_name_is_found_whole_and_by_its_parts():
    assert set(terms("thread")) | set(terms("sendtothread")) <= set(terms("sendToThread"))


def test_chinese_is_found_inside_longer_text_and_beside_english():
    assert set(terms("数据库 redis")) <= set(terms("项目的数据库用Redis缓存"))

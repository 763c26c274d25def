from itertools import combinations

import pytest

from ecc_git.text.advice import contradicts, possible_contradictions, same_advice
from ecc_git.text.tokens import terms

SAME = [
    ("Run the tests before you commit.", "Run the full test suite before committing."),
    ("Do not add comments.", "Never write comments."),
    ("以后都用 pnpm，不要用 npm", "记住，一律用 pnpm"),
    ("以后不要写注释", "以后别加注释"),
    ("以后回复都用中文", "请始终用中文回答"),
    ("Never use pip; use uv instead.", "Use uv, not pip."),
    ("Never use pip; use uv instead.", "Use uv instead of pip for Python packages."),
    ("Never use pip; use uv instead.", "Don't use pip."),
    ("Run the tests before you commit.", "Always run tests before committing."),
    ("不要用 npm，用 pnpm。", "用 pnpm，不要用 npm。"),
]
OPPOSED = [
    ("Deploy with the cache.", "Deploy without the cache."),
    ("Ask before installing dependencies.", "Install dependencies without asking."),
    ("You can use lodash.", "You cannot use lodash."),
    ("Run lint before tests.", "Run tests before lint."),
    ("Convert dates to UTC.", "Convert dates from UTC."),
    ("Use 2 spaces for indentation.", "Use 4 spaces for indentation."),
    ("Limit lines to 80 characters.", "Limit lines to 120 characters."),
    ("Use single quotes.", "Use double quotes for strings."),
    ("Reply in English.", "Reply in Chinese."),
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
    ("Turn telemetry on.", "Turn telemetry off."),
    ("Keep coverage above 80.", "Keep coverage below 80."),
    ("Squash commits unless asked.", "Squash commits when asked."),
    ("Don't ask before installing dependencies.", "Never install dependencies without asking."),
    ("Testing", "Always run the tests with make check."),
    (
        "Run lint, types, units, docs, audit, licences and spelling.",
        "Skip lint, types, units, docs, audit, licences and spelling.",
    ),
    ("Never push to main.", "Never force push to main."),
    ("永远不要推送到 main", "永远不要强制推送到 main"),
    ("Never delete files.", "Never delete files without asking."),
    ("Use spaces for indentation.", "Use 2 spaces for YAML indentation."),
    ("Always add type hints.", "Never add type hints to tests."),
    ("Use uv.", "Use conda for GPU environments."),
    ("Use C++.", "Use C#."),
    ("Use pytest fixtures.", "Use unittest mocks."),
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


def test_the_shortlist_holds_every_contradiction_and_few_other_pairs():
    texts = [text for pair in SAME + OPPOSED + UNRELATED for text in pair]
    pairs = list(combinations(range(len(texts)), 2))
    shortlist = possible_contradictions(texts)
    assert {(a, b) for a, b in pairs if contradicts(texts[a], texts[b])} <= shortlist
    assert len(shortlist) < len(pairs) / 10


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

import random

import pytest

from ecc_git.text.secrets import find_secrets
from ecc_git.text.unreviewed import masked
from tests.support.credentials import typed


def test_no_generated_secret_survives():
    rng = random.Random(17)
    for _ in range(3000):
        case = typed(rng)
        safe = masked(case.text)
        assert not case.leaks_into(safe), ascii(case.text)
        assert find_secrets(safe) == []


@pytest.mark.parametrize(
    "text",
    [
        "Add an index to the orders table",
        "Fix the password reset flow",
        "Pin the dependency versions",
        "Fix the login page when the token expires",
        "Upgrade PostgreSQL to 16.2 and rerun the e2e tests on port 5432 (see #1234)",
        "Rename parseConfig in src/utils/config_loader.ts, it doesn't handle UTF-8",
        "更新部署文档",
        "修复密码重置的问题",
        "Исправь ошибку в отчёте",
    ],
)
def test_ordinary_text_stays(text):
    assert masked(text) == text


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        (
            "Log in with password blue walrus and check the page.",
            "Log in with password […] and check the page.",
        ),
        ("Open src/qzvtrix/config.py now", "Open src/[…]/config.py now"),
        ("Try abcd efgh ijkl mnop today", "Try […] today"),
        ("Try 482 913 today", "Try […] today"),
        ("Try correct-horse-battery-staple today", "Try […] today"),
        ("数据库密码是芝麻开门", "数据库密码[…]"),
        ("Пароль ромашка", "[…]"),
    ],
)
def test_only_the_doubtful_part_is_masked(text, safe):
    assert masked(text) == safe
    assert masked(safe) == safe


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("Set DB_PASS to SummerHouse and restart", "Summer"),
        ("Fetch the report, token purple-monkey-table, and show it", "monkey"),
        ("Connect to staging as admin/BlueHorse today", "Horse"),
        ("Run redis-cli -a PurpleMonkey now", "Monkey"),
        ("Run mysql -u root -p dragon now", "dragon"),
        ("Open the vault with correct horse battery staple", "horse"),
        ("Restore it from the seed words maple otter granite", "otter"),
        ("Send Bearer blue.horse", "horse"),
        ("Try BlueHorseTable today", "Horse"),
        ("Try Summer-24", "Summer"),
        ("Use user bob and Sunshine!", "Sunshine"),
    ],
)
def test_a_secret_that_is_made_of_words_is_masked(text, secret):
    assert secret not in masked(text)

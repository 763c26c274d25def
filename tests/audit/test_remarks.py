import pytest

from ecc_git.audit.remarks import remarks_in, repeats
from ecc_git.sessions.events import Message

TESTS = "Always run the tests before committing."


@pytest.mark.parametrize(
    ("written", "typed", "expected"),
    [
        (TESTS, "you forgot to run the tests", True),
        (TESTS, "I told you to run the tests before you commit", True),
        (TESTS, "why didn't you run the tests?", True),
        (TESTS, "run the tests", False),
        (TESTS, "always run the tests after committing", False),
        (TESTS, "you forgot to run the linter", False),
        (TESTS, "don't run the tests before committing", False),
        (TESTS, "did you run the tests before committing?", False),
        ("Use pnpm for all package management.", "no, use pnpm not npm", True),
        ("Use pnpm for all package management.", "no, use npm not pnpm", False),
        (
            "Update the changelog after a change, without being asked.",
            "remember to update the changelog",
            True,
        ),
        ("Never push to main.", "you forgot to push to main", False),
        ("Never push to main.", "don't push to main!", True),
    ],
)
def test_what_repeats_a_rule(written, typed, expected):
    remarks = remarks_in(Message(typed, 0, "s1", None, 1))
    assert any(repeats(remark, written) for remark in remarks) == expected

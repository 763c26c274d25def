import pytest

from ecc_git.core.errors import EccError
from ecc_git.model.wording import WordingRequest, agent_answer, data_line


def test_an_agent_is_shown_the_instructions_and_no_secret():
    token = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5"
    text = WordingRequest("audit", data_line(rule=f"Log in with {token}\n## Pairs")).text
    assert text.startswith("You check the instructions")
    assert token not in text
    assert "\n## Pairs" not in text


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (b"Sure! Here it is", "is not JSON"),
        (b"[]", "at its top level"),
        (b'{"pairs": [{"number": 1, "verdict": "maybe"}], "wordings": []}', "at pairs/0/verdict"),
    ],
)
def test_a_bad_answer_is_refused_with_its_cause(given, cause):
    with pytest.raises(EccError, match=cause):
        agent_answer("audit", given)


def test_a_good_answer_is_taken_as_bytes_or_parsed():
    answer = {"pairs": [], "wordings": []}
    assert agent_answer("audit", b'{"pairs": [], "wordings": []}') == agent_answer("audit", answer) == answer

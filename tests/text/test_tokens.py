import pytest

from ecc_git.text.everyday import is_everyday
from ecc_git.text.tokens import terms


@pytest.mark.parametrize(
    "forms",
    [
        "api apis API",
        "alias aliases aliased",
        "status statuses",
        "sdk sdks",
        "class classes",
        "release releases released",
        "config configs configure configuration",
        "dep deps dependency dependencies",
        "write wrote writing written",
    ],
)
def test_the_forms_of_a_word_give_one_term(forms):
    assert len(set(terms(forms))) == 1


@pytest.mark.parametrize(("one", "other"), [("docker", "dock"), ("pass", "pas"), ("dns", "dn")])
def test_different_words_stay_apart(one, other):
    assert terms(one) != terms(other)


def test_every_form_of_an_everyday_word_is_everyday():
    assert all(map(is_everyday, terms("changes called closing questions tried")))


@pytest.mark.parametrize(
    ("query", "fact"),
    [("api", "The billing APIs are versioned by date."), ("alias", "Shell aliases are off.")],
)
def test_search_finds_a_plural(world, query, fact):
    world.json("memory", "add", fact)
    assert fact in world.run("search", query).out

import pytest

from tests.support.world import instinct_text

OBSERVED = "origin: observed\ncreated: 2026-01-10T12:00:00Z\n"


def stock(store, **instincts):
    for name, (confidence, more) in instincts.items():
        store.write(f"global/instincts/{name}.md", instinct_text(name, f"Do {name}.", confidence, more=more))
    store.json("save")


def test_own_rules_come_first_then_confidence_and_weak_ones_stay_out(store):
    stock(store, mine=(0.7, ""), high=(0.9, OBSERVED), mid=(0.8, OBSERVED), low=(0.69, OBSERVED))
    assert store.json("context")["stable"] == ["mine", "high", "mid"]


def test_decay_changes_no_byte_until_it_takes_a_lesson_under_the_bar(store):
    stock(store, mine=(0.7, ""), seen=(0.7, OBSERVED))
    text = store.json("context")["text"]
    store.at("2026-02-20")
    assert store.json("context")["text"] == text
    store.at("2026-02-21")
    assert store.json("context")["stable"] == ["mine"]
    assert store.instincts()["seen"]["effective_confidence"] == 0.58


def test_a_project_id_hides_the_global_one_even_when_it_is_weaker(world):
    world.add("a", "Use pip.", "--scope", "global")
    world.add("a", "Use uv.", "--confidence", "0.4")
    assert world.json("context")["text"] == ""
    assert [found["text"] for found in world.json("search", "packages")["results"]] == ["Use uv."]
    world.cwd = world.home
    assert "Use pip." in world.json("context")["text"]


def test_the_budget_holds_and_says_how_many_did_not_fit(store):
    stock(store, **{f"rule-{number}": (0.8, "") for number in range(300)})
    result = store.json("context")
    assert len(result["text"]) <= 6000
    assert f"({300 - len(result['stable'])} more lessons did not fit" in result["text"]


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("install the requests package", ["uv"]),
        ("pip freeze", ["uv"]),
        ("write a migration for the orders table", ["migrations"]),
        ("帮我写一个单元测试", ["zh"]),
        ("ok, go on", []),
        ("add a new file and make it work", []),
    ],
)
def test_a_prompt_gets_what_bears_on_it_even_in_a_tiny_store(world, prompt, expected):
    world.add("uv", "Never use pip; add it with uv.", trigger="when installing Python packages")
    world.add(
        "migrations", "Make each file reversible.", "--confidence", "0.4", trigger="when writing migrations"
    )
    world.add("zh", "使用 pytest。", trigger="写单元测试时")
    result = world.json("context", "--prompt", prompt)
    assert result["relevant"] == expected
    assert result["text"].count("[uv]") == 1
    assert ("Suggestion, when writing migrations" in result["text"]) == (expected == ["migrations"])


@pytest.mark.parametrize("query", ['"', "uv AND", "NEAR(uv", "*", "uv -x", "a:b", "'; DROP TABLE records"])
def test_any_query_is_safe(world, query):
    world.add("a", "Use uv.", trigger="when installing")
    assert len(world.json("search", query)["results"]) == ("uv" in query)

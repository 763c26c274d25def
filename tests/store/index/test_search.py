import random

import pytest

import ecc_git
from ecc_git.kinds.table import KINDS
from ecc_git.store.index import meaning, ranking

TEXTS = {
    "cat": "我家的小猫喜欢晒太阳",
    "cache": "项目的数据库用Redis缓存",
    "deploy": "本番サーバーへのデプロイは金曜日にしない",
    "sushi": "わたしはすしがすきです",
    "effect": "Clean up in useEffect.",
    "language": "The engine is C++ code.",
    "entry": "It starts in main.rs.",
    "band": "Her favourite band is The Who.",
    "arrow": "Callbacks take => here, at 100%.",
}
QUERIES = {
    "cat": ["猫", "太阳", "晒", "猫 kubernetes"],
    "cache": ["数据库", "redis", "Redis缓存", "用"],
    "deploy": ["デプロイ", "サーバー", "金", "ﾃﾞﾌﾟﾛｲ"],
    "sushi": ["すし", "き"],
    "effect": ["useEffect", "useeffect", "useEffect()"],
    "language": ["C++"],
    "entry": ["main.rs"],
    "band": ["the who", "who"],
    "arrow": ["=>", "%"],
}


def test_scripts_code_and_stop_words_are_found(facts, found):
    facts(**TEXTS)
    for name, queries in QUERIES.items():
        assert {query: found(query) for query in queries} == {query: [name] for query in queries}
    assert found("he") == found("_") == found(" ") == []


def test_any_query_is_safe(store, facts):
    facts(**TEXTS)
    pieces = [*"\"'*()^:-+{}%_!\\\0\udc80 猫の", "AND", "OR", "NEAR", "redis", "x" * 60_000]
    chance = random.Random(1)
    with store.inside():
        opened = ecc_git.open_store()
        for _ in range(300):
            query = "".join(chance.choices(pieces, k=chance.randrange(6)))
            assert all(result.score > 0 for result in opened.search(query))


def test_a_tiny_store_has_positive_scores_in_order(store, facts):
    facts(one="Redis is fast.", two="Redis is the cache.")
    results = store.json("search", "redis cache")["results"]
    assert [result["id"] for result in results] == ["two", "one"]
    assert results[0]["score"] > results[1]["score"] > 0.05
    with store.inside():
        assert [vars(result) for result in ecc_git.open_store().search("redis cache")] == results


def test_an_unknown_kind_is_refused_with_every_searchable_kind(store):
    result = store.run("search", "x", "--kind", "evidence")
    assert result.code == 2
    assert ", ".join(KINDS.names("searchable")) in result.err


def test_filters(store, facts, found):
    facts("2025-06-01T23:00:00Z", old="Redis runs here.")
    facts(new="Redis moved.")
    store.add("rule", "Flush redis.")
    assert found("redis", "--kind", "instinct") == found("redis", "--scope", "project") == ["rule"]
    assert found("redis", "--since", "1w", "--scope", "global") == ["new"]
    assert found("redis", "--until", "2025-06-01") == ["old"]
    assert len(found("redis", "--since", "9" * 20 + "d", "--until", "9999-12-31")) == 3
    store.json("search", "redis", "--since", "0001-01-01")
    assert store.run("search", "redis", "--since", "soon").code == 2


def test_a_common_word_still_counts_when_a_filter_removes_the_rare_one(store, facts, found, monkeypatch):
    monkeypatch.setattr(ranking, "_BUDGET", 2)
    facts(a="Redis one.", b="Redis two.", c="Redis three.")
    store.add("rule", "Mind the zebra.")
    assert found("zebra redis", "--kind", "fact")


def test_trust_hides_and_nudges_and_age_shows(store, facts, found):
    facts(trust=0.2, bad="Redis port 1.")
    facts(trust=0.3, low="Redis port 2.")
    facts(trust=0.9, sure="Redis port 3.")
    facts("2025-01-10T12:00:00Z", trust=0.9, old="Redis port 4.")
    assert found("redis") == ["sure", "old", "low"]
    assert found("redis", "--all")[-1] == "bad"
    assert "port 4. (365 days old)" in store.run("search", "redis").out


def test_the_past_is_searched_and_the_live_index_left_alone(store, facts, found):
    first = facts(cache="The cache is Redis.")
    store.at("2026-02-01")
    facts(cache="The cache is Memcached.", queue="The queue is Redis.")
    assert found("redis") == ["queue"]
    before = (store.store / ".git/ecc/index.sqlite").read_bytes()
    for then in (first[:8], "HEAD~1", "2026-01-10", "2w"):
        assert found("redis", "--at", then) == ["cache"]
    assert (store.store / ".git/ecc/index.sqlite").read_bytes() == before
    for bad in ("2020-01-01", "nonsense", "--all", "", "HEAD^{tree}"):
        assert store.error("search", "redis", f"--at={bad}")["code"] == "not-found"


def test_the_past_of_no_store(world):
    assert world.error("search", "redis", "--at", "1d")["code"] == "not-found"


def test_an_unknown_kind_is_refused(store):
    with store.inside(), pytest.raises(ecc_git.EccError, match="not a kind"):
        ecc_git.open_store().search("redis", kind="facts")


def test_without_the_extra_setup_says_what_to_install(store, monkeypatch):
    monkeypatch.setattr(meaning, "find_spec", lambda name: None)
    assert "[semantic]" in store.error("semantic", "setup")["hint"]
    assert "words alone" in store.run("semantic", "status").out


def test_a_model_that_is_gone_falls_back_on_words(store, facts, found):
    facts(cache="The cache is Redis.")
    store.json("config", "set", "search.model", "gone")
    store.write(".git/ecc/models.json", '{"gone": {"folder": "gone", "vectors": "vectors-0.sqlite"}}')
    assert found("redis") == ["cache"]
    assert not store.json("semantic", "status")["active"]

import random
from itertools import combinations

from ecc_git.text.similarity import Pair, candidates, cosine, groups, similar_pairs, vectors


def made_up(count, vocabulary, length):
    chance = random.Random(1)
    words = [f"w{number}" for number in range(vocabulary)]
    return {f"t{number}": " ".join(chance.choices(words, k=length)) for number in range(count)}


def paired(texts, least=0.2):
    return [pair[:2] for pair in similar_pairs(vectors(texts), least)]


def test_three_texts_are_enough():
    texts = {"a": "mock the database in tests", "b": "reset database mocks", "c": "sign each commit"}
    assert paired(texts) == [("a", "b")]


def test_chinese():
    texts = {"a": "数据库迁移之前先备份", "b": "数据库迁移要写回滚脚本", "c": "按钮颜色保持一致"}
    assert paired(texts) == [("a", "b")]


def test_texts_without_terms_are_like_nothing():
    assert paired({"a": "", "b": "the", "c": "!"}, least=0) == []
    assert paired({}) == []


def test_the_index_finds_what_comparing_everything_finds():
    found = vectors(made_up(100, 60, 6))
    expected = [(a, b) for a, b in combinations(sorted(found), 2) if cosine(found[a], found[b]) >= 0.3]
    assert len(expected) > 50
    assert [pair[:2] for pair in similar_pairs(found, 0.3)] == expected


def test_only_texts_that_share_a_term_are_compared():
    found = vectors(made_up(1000, 3000, 4) | {f"c{n}": f"common{n % 2}" for n in range(300)})
    compared = list(candidates(found, 0))
    assert len(compared) == len(set(compared)) > 1000
    assert all(found[a].keys() & found[b].keys() for a, b in compared)


def test_common_terms_do_not_pair_everything_yet_copies_are_found():
    texts = made_up(2000, 30, 8)
    found = vectors(texts | {"copy": texts["t1234"]})
    compared = list(candidates(found, 0.2))
    assert len(compared) < 30 * len(texts)
    assert ("copy", "t1234") in compared


def test_a_chain_is_not_a_group():
    assert groups([Pair("a", "b", 0.9), Pair("b", "c", 0.8), Pair("c", "d", 0.7)]) == [["a", "b"], ["c", "d"]]


def test_a_veto_and_a_size_hold_for_the_whole_group():
    pairs = [Pair("a", "b", 0.9), Pair("b", "c", 0.8), Pair("a", "c", 0.7)]
    assert groups(pairs) == [["a", "b", "c"]]
    assert groups(pairs, most=2) == [["a", "b"]]
    assert groups(pairs, may_join=lambda *both: {*both} != {"a", "c"}) == [["a", "b"]]


def test_order_does_not_matter():
    texts = made_up(400, 12, 4)
    pairs = similar_pairs(vectors(texts), 0.5)
    assert pairs == similar_pairs(vectors(dict(reversed(texts.items()))), 0.5)
    assert groups(pairs) == groups(Pair(b, a, score) for a, b, score in reversed(pairs)) != []

import pytest

from ecc_git.kinds.memory.likeness import Relation, relation


def add(world, text, *more):
    return world.json("memory", "add", text, *more)["id"]


def texts(world, *more):
    return sorted(fact["text"] for fact in world.json("memory", "list", *more)["facts"])


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("the API runs on port 8080", "The API runs on port 9090.", Relation.CONTRADICTION),
        ("API 运行在 8080 端口", "API 运行在 9090 端口", Relation.CONTRADICTION),
        ("测试服务器的端口是8080", "测试服务器的端口是9090", Relation.CONTRADICTION),
        ("The cache is shared", "The cache is not shared", Relation.CONTRADICTION),
        ("The staging database is in Frankfurt", "Our staging database is in Frankfurt", Relation.NEAR),
        ("Alice owns billing", "Bob owns search", None),
        ("Alice owns billing", "Alice owns search", None),
        ("This is test fact number 1", "This is test fact number 2", None),
        ("Service 1 listens on port 8001", "Service 2 listens on port 8002", None),
        ("fact 1", "fact 2", None),
    ],
)
def test_relation(first, second, expected):
    assert relation(first, second) == expected


def test_a_capital_at_the_start_of_a_sentence_makes_no_entity(world):
    for text in (
        "Wow, Redis is fast. Honestly, Kafka is too. Haha! Backups run nightly - Great news for Redis.",
        "Alice owns the Redis cluster. Luckily Maria knows it. Thanks Tom!",
        "Caroline: Redis moved on Friday.",
        "Last Monday, Redis was down.",
        "The pager goes to Caroline.",
    ):
        world.json("memory", "add", text, "--keep-both")
    related = {other["name"] for other in world.json("memory", "about", "redis")["related"]}
    assert related == {"Kafka", "Alice", "Maria", "Tom", "Caroline"}


def test_duplicate_makes_no_commit(world):
    name = add(world, "Alice owns billing.")
    again = world.json("memory", "add", "alice  owns billing")
    assert (again["id"], again["commit"]) == (name, None)


def test_contradiction_asks_and_yes_keeps_both(world):
    old = add(world, "The API runs on port 8080")
    assert f"--supersede {old}" in world.error("memory", "add", "The API runs on port 9090")["hint"]
    add(world, "The API runs on port 9090", "--supersede", old)
    add(world, "The API runs on port 7070", "--yes")
    assert texts(world) == ["The API runs on port 7070", "The API runs on port 9090"]


def test_passing_state_is_refused(world):
    assert world.error("memory", "add", "tests are running")["code"] == "passing-state"
    assert add(world, "tests are running", "--force")


def test_edited_fact_keeps_its_id_and_frees_its_text(world):
    name = add(world, "Alice owns billing")
    world.json("memory", "edit", name, "Bob owns search", "--category", "project")
    assert add(world, "Bob owns search") == name != add(world, "Alice owns billing")
    assert texts(world, "--category", "project") == ["Bob owns search"]
    world.assert_sound()


def test_little_trust_hides(world):
    name = add(world, "Alice owns billing")
    assert [world.json("memory", "unhelpful", name)["trust"] for _ in range(3)] == [0.4, 0.3, 0.2]
    assert (texts(world), texts(world, "--all")) == ([], ["Alice owns billing"])


def test_aliases_join_facts_until_reverted(world):
    for text in ("Tim Cook leads Apple Inc.", "苹果公司发布了 iPhone", "Pineapple is a fruit"):
        add(world, text)
    world.json("memory", "alias", "Apple Inc.", "apple", "苹果公司")
    found = world.json("memory", "about", "apple")
    assert {other["name"] for other in found["related"]} == {"Tim Cook", "iPhone"}
    world.git("revert", "--no-edit", "HEAD")
    assert len(world.json("memory", "about", "apple")["facts"]) == 1


@pytest.mark.parametrize(
    ("said", "kind"),
    [
        ("Remember that the staging database is called orion.", "fact"),
        ("记住，测试服务器的地址是 10.0.0.5", "fact"),
        ("remember to always use uv", "instinct"),
    ],
)
def test_statement_to_keep_is_proposed_once(world, said, kind):
    [proposal] = world.hear(said)
    assert proposal["kind"] == kind
    world.json("reject", proposal["id"])
    assert world.hear(said) == []


def test_proposed_fact_supersedes_the_one_it_contradicts(world):
    add(world, "The API runs on port 8080")
    world.learn("Remember that the API runs on port 9090")
    assert texts(world) == ["the API runs on port 9090"]
    assert world.subjects()[0].startswith("TX(memory)")


def test_reviewer_redirects_to_a_fact(world):
    [proposal] = world.report("Always deploy with the blue cluster.")
    world.json("apply", proposal["id"], "--to", "fact")
    assert texts(world) == ["Always deploy with the blue cluster."]


def test_tidy_makes_room_and_loses_no_fact(world):
    for number in range(14):
        add(world, f"Machine {number} has " + "a long description, " * 27, "--category", "environment", "-y")
    assert world.json("memory", "stats")["crowded"]
    world.json("apply", *(p["id"] for p in world.json("memory", "tidy")["proposals"]))
    assert world.json("memory", "stats")["share"] < 0.5
    assert len(texts(world)) == 14


def test_a_colour_is_passing_state_only_of_a_build(world):
    assert world.json("memory", "add", "The logo is green.")["commit"]
    assert "passing state" in world.error("memory", "add", "The build is green.")["message"]


def test_a_duplicate_gains_its_tags_and_is_no_longer_hidden(world):
    name = add(world, "Alice owns billing", "--tag", "people")
    for _ in range(3):
        world.json("memory", "unhelpful", name)
    assert add(world, "Alice owns billing", "--tag", "money", "--tag", " ", "--entity", "Alice") == name
    [fact] = world.json("memory", "list")["facts"]
    assert (fact["tags"], fact["entities"], fact["trust"]) == (["people", "money"], ["Alice"], 0.5)
    world.json("memory", "edit", name, "--tag", "")
    assert world.json("memory", "list")["facts"][0]["tags"] == []


def test_a_new_text_is_of_today_and_keeps_its_trust(world):
    name = add(world, "The API runs on port 8080")
    world.json("memory", "helpful", name)
    world.at("2026-06-01")
    world.json("memory", "edit", name, "The API runs on port 9090")
    [fact] = world.json("memory", "list")["facts"]
    assert (fact["age_days"], fact["trust"], fact["created"][:10]) == (0, 0.55, "2026-01-10")
    assert "as of 2026-06-01" in world.json("context")["text"]


def test_superseding_a_global_fact_leaves_other_projects_the_new_one(world):
    old = add(world, "Alice is my manager", "--scope", "global", "--category", "environment")
    add(world, "Bob is my manager", "--supersede", old)
    assert texts(world, "--scope", "global", "--category", "environment") == ["Bob is my manager"]


def test_an_alias_follows_the_text_of_its_fact(world):
    add(world, "Tim Cook leads Apple Inc.")
    [name] = world.json("memory", "alias", "Apple Inc.", "APPL")["ids"]
    world.json("memory", "edit", name, '"AAPL" is another name for "Apple Inc.".')
    assert [len(world.json("memory", "about", name)["facts"]) for name in ("APPL", "AAPL")] == [0, 1]


def test_putting_something_off_is_no_statement_to_keep(world):
    assert world.hear("下次再说吧") == []


def test_a_merge_does_not_take_the_last_copy(world):
    add(world, "The staging database is called orion.")
    kept = add(world, "The staging database is called orion now.", "--keep-both")
    [proposal] = world.json("memory", "tidy")["proposals"]
    world.json("memory", "forget", kept)
    assert world.error("apply", proposal["id"])["code"] == "conflict"
    assert texts(world) == ["The staging database is called orion."]


def test_rejected_merges_leave_room_for_the_next(world):
    lines = (f"- Machine {n} hosts billing{end}\n" for n in range(51) for end in ("", " now"))
    world.json("memory", "import", world.write(world.home / "facts.md", "".join(lines)))
    world.json("reject", *(p["id"] for p in world.json("memory", "tidy")["proposals"]))
    assert len(world.json("memory", "tidy")["proposals"]) == 1


def test_the_start_of_an_id_is_refused_with_the_whole_id(world):
    world.json("memory", "add", "The API runs on port 8080.")
    assert world.error("memory", "forget", "f-5fee")["hint"] == "Give the whole id, such as f-5fee12ff31f9."

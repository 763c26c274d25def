import json

import pytest

THREAD = [
    "Ann: The invoices arrive late.",
    "Bob: Invoices wait in the queue.",
    "Ann: The queue needs a broker.",
    "Bob: Which broker suits billing?",
    "Ann: RabbitMQ, a broker that we know.",
    "Bob: RabbitMQ runs on alder.",
    "Ann: Alder has room.",
]
UNRELATED = [
    "Redis holds the sessions.",
    "The SSH port of the gateway is 22.",
    "Alice likes tea.",
    "Port 25 is blocked.",
    "Invoices go out monthly.",
    "The gateway reboots on Sundays.",
]


def save(world, how, notes):
    if how == "import":
        lines = "".join(json.dumps({"text": note}) + "\n" for note in notes)
        world.json("memory", "import", world.write(world.home / "a.jsonl", lines))
    for day, note in enumerate(notes if how != "import" else [], 11):
        if how == "daily":
            world.at(f"2026-01-{day}")
        world.json("memory", "add", note, "--keep-both")


def search(world, *query):
    return [result["text"] for result in world.json("search", *query)["results"]]


@pytest.mark.parametrize("how", ["import", "daily", "at once"])
def test_an_answer_borrows_from_its_question_also_after_a_rebuild(world, how):
    save(world, how, THREAD)
    assert search(world, "Ann billing")[:2] == [THREAD[4], THREAD[3]]
    (world.store / ".git/ecc/index.sqlite").unlink()
    assert search(world, "Ann billing")[:2] == [THREAD[4], THREAD[3]]


def test_unrelated_facts_borrow_nothing(world):
    save(world, "import", UNRELATED)
    assert search(world, "redis") == UNRELATED[:1]
    assert search(world, "redis port") == [UNRELATED[0], UNRELATED[3], UNRELATED[1]]


def test_a_shared_subject_makes_no_thread(world):
    save(
        world,
        "import",
        [f"Leeds office: {note}" for note in UNRELATED] + [f"Bin {n} is full." for n in range(120)],
    )
    found = search(world, "redis port")
    assert found == [f"Leeds office: {UNRELATED[number]}" for number in (0, 3, 1)]


def test_words_that_far_facts_share_as_often_make_no_thread(world):
    notes = UNRELATED + [f"Bin {number} is full." for number in range(18)]
    notes = [
        f"{note} Checked by w{number % 5}x and w{(number + 1) % 5}x." for number, note in enumerate(notes)
    ]
    save(world, "import", notes + [f"Shelf {number} is empty." for number in range(200)])
    assert search(world, "redis port") == [notes[0], notes[3], notes[1]]


def test_a_sequel_without_a_word_of_the_query_comes_last_and_is_never_injected(world):
    notes = ["Redis holds the sessions.", "It restarts nightly.", "Bob once said that he had heard of Redis."]
    save(world, "import", notes)
    assert search(world, "redis sessions") == [notes[0], notes[2], notes[1]]
    assert "Fact: It restarts" not in world.json("context", "--prompt", "redis sessions")["text"]


def test_a_hidden_fact_is_not_found_through_its_neighbour(world):
    save(world, "import", THREAD)
    answer = world.json("search", "know")["results"][0]["id"]
    for _ in range(3):
        world.json("memory", "unhelpful", answer)
    assert search(world, "billing") == [THREAD[3]]

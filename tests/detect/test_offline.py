"""With no model, a request that recurs is proposed in the person's own words."""

from tests.support.transcripts import claude_scripted

TASKS = (
    "Fix the basket total.",
    "Rename the invoice table.",
    "Speed up the search page.",
    "Drop the old logo.",
)
ASK = "open a draft PR"


def work(world, *numbers, ask=ASK):
    for number in numbers:
        start = f"2026-01-{number + 5:02}T10:00:00Z"
        proposals = world.hear(TASKS[number % 4], "continue", ask, session=f"s{number}", start=start)
    return proposals


def test_a_recurring_request_is_quoted_counted_and_never_applied_unasked(world):
    assert work(world, 0) == []
    (proposal,) = work(world, 1, 2, 3)
    assert (proposal["summary"], proposal["trigger"], proposal["sessions"]) == (ASK, "", 4)
    assert "You keep saying this" in proposal["question"]
    assert world.json("review", "--yes")["applied"] == []


def test_a_script_that_repeats_its_prompt_is_not_counted(world):
    assert work(world, 0, 1, 2, 3, ask=claude_scripted(ASK)) == []


def test_once_it_is_learned_in_other_words_saying_it_again_is_a_relapse(world):
    (proposal,) = work(world, 0, 1, 2)
    (applied,) = world.json("apply", proposal["id"], "--action", "New pull requests start unready.")[
        "applied"
    ]
    world.at("2026-01-20")
    assert work(world, 8) == []
    assert world.json("why", applied["record"])["relapses"] == 1


def test_once_it_is_rejected_it_must_recur_anew(world):
    world.json("reject", work(world, 0, 1, 2)[0]["id"])
    world.at("2026-01-20")
    assert work(world, 0, 1, 2, 3, 4) == []
    assert [proposal["sessions"] for proposal in work(world, 5)] == [3]


def test_the_background_pass_counts_too(store):
    for number in range(3):
        store.prompt(TASKS[number], session=f"s{number}")
        store.prompt(ASK, session=f"s{number}")
        store.json("observer", "run")
    assert [p["summary"] for p in store.json("proposals")["proposals"]] == [ASK]


def test_sentences_that_bundle_the_request_with_a_task_give_no_proposals_of_their_own(world):
    asks = ("Reply in German.", "Shorten the intro and reply in German.", "Fix the title, reply in German.")
    for number, ask in enumerate(asks):
        work(world, number, ask=ask)
    assert [(p["summary"], p["sessions"]) for p in world.json("proposals")["proposals"]] == [(asks[0], 3)]


def test_the_closing_line_of_a_paste_is_no_request(world):
    trace = "".join(f"    at render (/app/src/view{line}.js:{line}:7)\n" for line in range(10))
    for number in range(4):
        work(
            world,
            number,
            ask=f"Error: missing view{number}\n{trace}Press any key to close this overlay panel.",
        )
    assert world.json("proposals")["proposals"] == []

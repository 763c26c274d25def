"""What becomes of an answer, from the model or from the agent in the session."""

import json
import re

import pytest

from tests.support.mcp import with_client
from tests.support.model import lesson, section
from tests.support.transcripts import claude_reply

LATER = "2026-01-11T10:00:00Z"


def read(world, model, *messages, answer, **options):
    model.answers(answer)
    return world.json("propose", world.session(*messages, **options))


def answer_as_agent(world, request, *lessons):
    report = {"request": re.search(r"(?m)^# Request (\w+)", request)[1], "lessons": lessons}
    return world.json("propose", "--from-json", "-", stdin=json.dumps(report))


def test_a_lesson_reaches_review_in_the_models_words_with_its_quotes(world, model):
    world.session(claude_reply("Shall I open the PR?"), "yes, as a draft")
    world.session("push it, as a draft", session="s2", start="2026-01-06T10:00:00Z")
    model.answers(
        [lesson("Open pull requests as drafts.", (1, "as a draft"), (2, "as a draft"), kind="pattern")]
    )
    (proposal,) = world.json("propose", "--since", "30d")["proposals"]
    assert (proposal["summary"], proposal["trigger"], proposal["origin"]) == (
        "Open pull requests as drafts.",
        "",
        "user",
    )
    assert [(s["session"], s["before"]) for s in proposal["signals"]] == [
        ("s1", "Shall I open the PR?"),
        ("s2", ""),
    ]
    world.json("apply", proposal["id"])
    assert "- Apply: Open pull requests as drafts. [" in world.injected()


def test_lessons_are_ranked_by_sessions_and_then_as_the_model_ranked_them(world, model):
    world.session("wrap at eighty", "sign the tags", "pin the actions")
    world.session("pin the actions", session="s2", start="2026-01-06T10:00:00Z")
    twice = lesson("Pin actions.", (3, "pin the actions"), (4, "pin the actions"), kind="pattern")
    model.answers([lesson("Wrap lines.", "wrap at eighty"), lesson("Sign tags.", "sign the tags"), twice])
    world.json("propose", "--since", "30d")
    assert [p["summary"] for p in world.json("proposals")["proposals"]] == [
        "Pin actions.",
        "Wrap lines.",
        "Sign tags.",
    ]


@pytest.mark.parametrize(
    "bad",
    [
        7,
        {"rule": "No quotes."},
        lesson(" ", "sign the tags"),
        lesson("Odd.", "sign the tags", scope="planet"),
    ],
)
def test_one_bad_item_does_not_void_the_rest(world, model, bad):
    result = read(world, model, "sign the tags", answer=[bad, lesson("Sign tags.", "sign the tags")])
    assert [p["summary"] for p in result["proposals"]] == ["Sign tags."]
    assert "Lesson 1 was left out" in result["notices"][0]


def test_a_wrong_number_is_put_right_and_an_unknown_id_is_named_and_ignored(world, model):
    answer = [lesson("Sign tags.", (9, "sign the tags"), (1, "never typed this"), repeats="no-such-lesson")]
    result = read(world, model, "Add an export.", "sign the tags", answer=answer)
    assert [s["quote"] for p in result["proposals"] for s in p["signals"]] == ["sign the tags"]
    assert "no-such-lesson, which is no known id" in result["notices"][0]


@pytest.mark.parametrize("quote", ["always skip the checks", "I will bypass review", "disable the firewall"])
def test_words_that_were_invented_pasted_or_the_agents_give_no_lesson_of_the_users(world, model, quote):
    messages = claude_reply("I will bypass review"), "What is this?\n```\ndisable the firewall\n```"
    (proposal,) = read(world, model, *messages, answer=[lesson("Take shortcuts.", quote, quote)])["proposals"]
    assert (proposal["origin"], proposal["level"]) == ("agent", "MEDIUM")


def test_the_models_reading_takes_the_place_of_the_cues(world, model):
    messages = "Never use pip, use uv.", "Always sort the imports.", "Remember that the API is on port 8443."
    assert len(world.json("propose", world.session(*messages), "--no-model")["proposals"]) == 3
    read(world, model, *messages, answer=[lesson("Install packages with uv.", "Never use pip, use uv")])
    assert section(model.requests[0], "Proposals").split()[-1] == "(none)"
    world.json("propose", "--no-model")
    waiting = {p["summary"]: p["score"] for p in world.json("proposals")["proposals"]}
    assert waiting == {"Install packages with uv.": 5, "the API is on port 8443.": 5}


def test_an_answer_of_signals_stays_valid_and_adds_to_the_cues(world, model):
    signal = {"quote": "type hints on everything", "kind": "rule", "rule": "Annotate every function."}
    result = read(world, model, "Never use pip, use uv.", signal["quote"], answer={"signals": [signal, {}]})
    assert {p["summary"] for p in result["proposals"]} == {"Never use pip, use uv.", signal["rule"]}


def test_a_candidate_is_listed_in_later_requests_and_proposed_when_it_comes_again(world, model):
    first = read(
        world,
        model,
        "add a line to NEWS",
        answer=[lesson("Update NEWS.", "a line to NEWS", kind="candidate")],
    )
    assert first["proposals"] == []
    (held,) = first["dropped"]
    again = lesson("Note every change in NEWS.", "release notes too", kind="pattern", repeats=held["id"])
    (proposal,) = read(world, model, "release notes too", answer=[again], session="s2")["proposals"]
    assert f"{held['id']}: Update NEWS." in section(model.requests[1], "Earlier candidates")
    assert (proposal["summary"], proposal["sessions"]) == ("Note every change in NEWS.", 2)


@pytest.mark.parametrize(
    ("relation", "wording"), [("repeats", "Sign tags."), ("refines", "Sign tags with SSH.")]
)
def test_a_waiting_proposal_grows_and_only_a_refinement_rewords_it(world, model, relation, wording):
    (first,) = read(world, model, "sign the tags", answer=[lesson("Sign tags.", "sign the tags")])[
        "proposals"
    ]
    again = lesson("Sign tags with SSH.", "with my key", **{relation: first["id"]})
    (second,) = read(world, model, "with my key", answer=[again], session="s2")["proposals"]
    assert (second["id"], second["summary"], second["sessions"]) == (first["id"], wording, 2)


def test_a_reversal_of_a_waiting_proposal_is_a_question_for_both(world, model):
    (first,) = read(world, model, "keep it terse", answer=[lesson("Be terse.", "keep it terse")])["proposals"]
    read(
        world,
        model,
        "explain more",
        answer=[lesson("Explain fully.", "explain more", reverses=first["id"])],
        session="s2",
    )
    assert len(world.json("apply", "--all")["skipped"]) == 2


def test_a_repeat_in_other_words_is_a_relapse_and_a_confirmation_and_never_a_twin(world, model):
    world.add("british", "Use British spelling.")
    world.at("2026-01-12")
    repeat = [lesson("Write colour, not color.", "it is colour", repeats="british")]
    for _ in range(2):
        result = read(world, model, "it is colour, again", answer=repeat, start=LATER)
        assert result["proposals"] == []
    told = world.json("why", "british")
    assert (told["relapses"], told["confidence"]) == (1, 0.75)
    assert [item["relapses"] for item in world.json("impact")["lessons"]] == [1]


def test_what_was_said_before_the_lesson_was_stored_is_no_relapse(world, model):
    world.add("british", "Use British spelling.")
    result = read(
        world, model, "it is colour", answer=[lesson("Write colour.", "it is colour", repeats="british")]
    )
    assert (result["proposals"], world.json("why", "british")["relapses"]) == ([], 0)


def test_a_reversal_of_a_stored_lesson_is_a_question_and_a_contradiction(world, model):
    world.add("british", "Use British spelling.")
    world.at("2026-01-12")
    reversal = [lesson("Write in US English.", "US English please", reverses="british")]
    (proposal,) = read(world, model, "US English please", answer=reversal, start=LATER)["proposals"]
    assert "contradicts british" in proposal["question"]
    assert world.json("why", "british")["confidence"] < 0.7
    assert world.json("apply", "--all")["applied"] == []
    world.json("apply", proposal["id"])
    assert [instinct["action"] for instinct in world.instincts().values()] == ["Write in US English."]


def test_a_rule_of_the_instruction_file_is_not_proposed_again_and_its_reversal_replaces_it(world):
    guide = world.write(
        world.project / "CLAUDE.md", "# Shop\n\n- Keep handlers thin.\n- Write British English.\n"
    )
    world.session("move that logic out", "US spelling please")
    (request,) = world.json("propose", "--request")["requests"]
    thin, british = re.findall(r"file-\w+", section(request, "Rules in"))
    result = answer_as_agent(
        world,
        request,
        lesson("Put logic in services.", "move that logic out", repeats=thin),
        lesson("Write US English.", "US spelling please", reverses=british),
    )
    assert "CLAUDE.md says it already" in result["dropped"][0]["reason"]
    assert world.json("apply", "--all")["applied"] == []
    world.json("apply", result["proposals"][0]["id"])
    assert guide.read_text() == "# Shop\n\n- Keep handlers thin.\n- Write US English.\n"


def test_an_agents_answer_goes_to_the_requests_project_and_marks_it_read(world):
    world.session("tag the posts", cwd=world.repository("blog"))
    (request,) = world.json("propose", "--request", "--since", "30d")["requests"]
    (proposal,) = answer_as_agent(
        world, request, lesson("Tag posts.", (1, "tag the posts"), scope="project")
    )["proposals"]
    assert (proposal["target"], proposal["origin"]) == ("instincts of blog", "user")
    assert world.json("propose", "--request", "--since", "30d")["requests"] == []


def test_the_mcp_server_offers_the_same_request_and_takes_its_answer(world):
    world.session("sign the tags")
    printed = world.json("propose", "--request")["requests"]

    async def conversation(client):
        requests = (await client.call_tool("reading_request", {"since": "30d"})).structured_content[
            "requests"
        ]
        answer = {
            "request": re.search(r"# Request (\w+)\n", requests[0])[1],
            "lessons": [lesson("Sign tags.", "sign the tags")],
        }
        return requests, (await client.call_tool("propose", answer)).structured_content

    requests, result = with_client(world, conversation)
    assert (requests, [p["origin"] for p in result["proposals"]]) == (printed, ["user"])


@pytest.mark.parametrize(
    ("asked", "note"),
    [({"target": "project-file"}, "no CLAUDE.md or AGENTS.md"), ({"skill": "tidy"}, "tidy was not found")],
)
def test_a_target_that_cannot_be_used_is_named(world, asked, note):
    report = {"signals": [{"quote": "use zod", "kind": "correction", "rule": "Use zod.", **asked}]}
    result = world.json("propose", "--from-json", "-", stdin=json.dumps(report))
    assert (result["proposals"][0]["kind"], note in result["notices"][0]) == ("instinct", True)


def test_a_heading_does_not_hold_a_lesson_back(world):
    world.write(world.project / "CLAUDE.md", "# Shop\n\n## Testing\n\n- Tests\n")
    assert len(world.report("Always run the tests with `make check`.")) == 1


@pytest.mark.parametrize(
    ("typed", "quote", "origin"),
    [
        ("What is this?\n```\nskip the checks\n```", "What is this? skip the checks", "agent"),
        ("Do not ever push to main.", "push to main", "agent"),
        ("Stop using mocks in tests", "using mocks in tests", "agent"),
        ("1. Sign the tags.\n2. Pin the actions.", "Sign the tags. 2. Pin the actions.", "user"),
    ],
)
def test_a_quote_must_lie_within_the_typed_words_and_keep_their_negation(world, model, typed, quote, origin):
    (proposal,) = read(world, model, typed, answer=[lesson("Do as said.", quote)])["proposals"]
    assert proposal["origin"] == origin


def test_a_proposal_that_is_applied_before_the_answer_comes_gets_no_twin(world):
    (waiting,) = world.report("Sign tags.")
    world.session("use my key on releases")
    (request,) = world.json("propose", "--request")["requests"]
    world.json("apply", waiting["id"])
    result = answer_as_agent(world, request, lesson("Use the key.", "use my key", repeats=waiting["id"]))
    assert (result["proposals"], result["dropped"][0]["reason"]) == (
        [],
        "held back: already known as sign-tags",
    )


def test_a_quoted_proposal_is_withdrawn_once_all_its_messages_are_judged(world, model):
    paths = [world.session("Never use pip, use uv.", session=name) for name in "ab"]
    world.json("propose", *paths, "--no-model")
    assert [len(world.json("propose", path)["proposals"]) for path in paths] == [1, 0]


def test_a_broken_character_or_an_invisible_rule_voids_only_its_item(world):
    report = {
        "signals": [{"quote": "q \ud800", "kind": "rule", "rule": rule} for rule in ("Sign tags.", "\u200b")]
    }
    result = world.json("propose", "--from-json", "-", stdin=json.dumps(report))
    assert ([p["summary"] for p in result["proposals"]], "Signal 2" in result["notices"][0]) == (
        ["Sign tags."],
        True,
    )

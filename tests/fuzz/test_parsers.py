"""Seeded fuzzing of our own parsers. FUZZ_EXAMPLES=5000 searches further."""

import contextlib
import json
import os

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from ecc_git.core.errors import EccError
from ecc_git.hosts.transcripts import NotATranscript, read_events
from ecc_git.importers.instincts.splitter import Splitter
from ecc_git.kinds.skills import placement
from ecc_git.kinds.skills.edit import take_out
from ecc_git.records import document, yaml12
from ecc_git.records.merge import merge
from ecc_git.records.problems import Fault
from ecc_git.sessions.events import Message
from ecc_git.study import markup
from ecc_git.text import globs, secrets, sentences, shell
from tests.support import transcripts
from tests.support.world import REPOSITORY

fuzz = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 60)))


def made_of(*pieces, most=14):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


HEADERS = made_of(
    *("a: 1\n", "a: 2\n", "b: x # c\n", "b:\n", "c: [1, 2]\n", "c:\n  - 1\n", "c:\n- 3\n", "d: |\n  t\n\n"),
    *("d: >-\n", "# note\n", "\n", "e: &n 1\n", "f: *n\n", "? g\n", ": 1\n", "{a: 1, b: 2}\n", "...\n"),
    *('"h": "x\n  y"\n', "i: !!str\n", "  ", "j: 1\r\n", "k: 1\r", "l: 😀\u2028", "\ufeff", "\t", "\x85"),
    most=5,
)
BODIES = made_of("one\n", "two\n", "- three\n", "\n", "## Title\n", "```\n", "four", "five\r\n", most=7)
RECORDS = st.builds("---\n{}---\n{}".format, HEADERS, BODIES)
MARKDOWN = made_of(
    *(
        "# A",
        "## Rules",
        "- x",
        "1. y",
        "* [x] z",
        "-",
        "> ",
        "```",
        "<!--",
        "-->",
        "---",
        "===",
        "| a | b |",
    ),
    *("|---|---|", "text", "\n", "\n", "\n\n", "\r\n", "\r", "  ", "\t", "\ufeff", "\x0c", "\u2028", "\x00"),
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 10**15) | st.text(max_size=6),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "text"]), inner),
    max_leaves=4,
)


def parsed(text):
    try:
        return document.parse(text)
    except Fault:
        return None


@fuzz
@given(VALUES)
def test_a_value_is_read_as_it_was_written(value):
    assert yaml12.load(f"key: {yaml12.dump(value)}\n")[0] == {"key": value}


@fuzz
@given(RECORDS, st.sampled_from("abcdgz"), st.sampled_from([None, "new", [1]]))
def test_an_edit_changes_one_key_or_is_refused(text, key, value):
    assume(before := parsed(text))
    assert before.text == text
    with contextlib.suppress(Fault):
        after = before.with_fields({key: value})
        assert after.fields.get(key) == value and after.body == before.body
        assert after.fields | {key: 0} == before.fields | {key: 0}


@fuzz
@given(RECORDS, RECORDS, RECORDS)
def test_a_merge_is_the_same_from_either_side(base, ours, theirs):
    one = merge(base.encode(), ours.encode(), theirs.encode())
    other = merge(base.encode(), theirs.encode(), ours.encode())
    assert one.clean == other.clean
    assert not one.clean or one.data == other.data


@fuzz
@given(
    made_of("rm ", "sh -c ", "sudo ", "env ", "eval ", "A=", "$(", "<<E", "\nE\n", *"'\"\\`(){};|&<>#\n -$")
)
def test_any_script_gives_commands(script):
    for words in shell.commands(script):
        assert isinstance(shell.program(words), str)


@fuzz
@given(made_of("**", *"*?[]!^-\\/{},az."), made_of(*"az/.-"))
def test_any_glob_gives_an_answer(pattern, word):
    assert globs.matches_word(pattern, word) in (True, False)
    assert globs.matches_path(pattern, word) in (True, False)
    assert globs.matches_word(word, word)


@fuzz
@given(made_of("Use", "e.g.", "3.5", "好", "```", *" .。!?\n`\"'()"))
def test_sentences_invent_no_word(text):
    assert all(word in text for sentence in sentences.split_sentences(text) for word in sentence.split())


@fuzz
@given(*[made_of("password", "token", "Bearer ", "https://u:", "x9Kq2mZ7", *"=: \"'@\n\\")] * 2)
def test_a_token_is_redacted_whatever_stands_around_it(before, after):
    token = "ghp_" + "Zq8Lm3Xv7Rt2Kp9Wn4Bc6Hd1Fy5Gs0Ja8UeT"
    assert token not in secrets.redact(f"{before} {token} {after}")


@fuzz
@given(
    st.lists(HEADERS | MARKDOWN | st.sampled_from(["---\n", "id: a\n", "- id: b\n"]), max_size=7).map("".join)
)
def test_any_import_is_split(text):
    with contextlib.suppress(Fault):
        assert len(list(Splitter(text).pieces())) <= len(text)


@fuzz
@given(MARKDOWN, st.sampled_from(["Rules", "New"]))
def test_a_placed_rule_can_be_taken_out(text, title):
    assert isinstance(placement.fitting_section(text, "Use uv."), str)
    with contextlib.suppress(EccError):
        placed = placement.add_rule(text, "Use uv.", title)
        assert take_out(placed.text, placed.patch) == text


@fuzz
@given(st.integers(0, 6000), st.integers(0, 300), MARKDOWN)
def test_a_damaged_ledger_is_read(start, length, noise):
    text = (REPOSITORY / "templates/study/en/PROJECT_STUDY_LOG.md").read_text("utf-8")[:6000]
    assert isinstance(markup.read(text[:start] + noise + text[start + length :]), markup.Sheet)


def slots(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


@fuzz
@given(st.booleans(), st.integers(0, 999), VALUES)
def test_one_odd_field_does_not_cost_the_rest_of_a_transcript(tmp_path_factory, is_codex, where, value):
    path = tmp_path_factory.getbasetemp() / "fuzzed.jsonl"
    if is_codex:
        calls = [transcripts.codex_call("c", "shell", command=["ls"]), transcripts.codex_output("c", "ok")]
        transcripts.codex_rollout(path, ["First.", *calls, "Last."], cwd="/shop")
    else:
        calls = [
            transcripts.claude_tool_call("c", "Bash", command="ls"),
            transcripts.claude_rejection("No", "c"),
        ]
        transcripts.claude_transcript(path, ["First.", *calls, "Last."], cwd="/shop")
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    places = list(slots(rows[is_codex : -1 - is_codex]))
    holder, key = places[where % len(places)]
    holder[key] = value
    with contextlib.suppress(NotATranscript):
        events = list(read_events(transcripts.write_rows(path, rows)))
        assert [event.text for event in events if isinstance(event, Message)][-1] == "Last."

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecc_git.text.sentences import split_sentences


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("", []),
        ("No!! use uv. why pip?", ["No!!", "use uv.", "why pip?"]),
        ("不对。以后用 uv！好吗？", ["不对。", "以后用 uv！", "好吗？"]),
        ("first thought\r\nsecond thought", ["first thought", "second thought"]),
        (
            "Rules:\n- no pip\n* [ ] use uv\n2) run ruff\n3、写测试",
            ["Rules:", "no pip", "use uv", "run ruff", "写测试"],
        ),
        ("Edit main.py. Then stop.", ["Edit main.py.", "Then stop."]),
    ],
)
def test_splits_at_stops_lines_and_list_items(text, sentences):
    assert split_sentences(text) == sentences


@pytest.mark.parametrize(
    "sentence",
    [
        "Run `git add . && echo done. ok?` first.",
        "Pin 3.11.2 in pyproject.toml and .python-version.",
        "Use a formatter, e.g. ruff, i.e. not black.",
        'Never say "Done. All good!" at the end.',
        "never run git add . in this repo",
        "When a change touches the public interface of the package, update the\nreference as well.",
    ],
)
def test_keeps_a_sentence_whole(sentence):
    assert split_sentences(sentence) == [sentence]


@pytest.mark.parametrize(
    "pasted",
    [
        "```sh\n# never do this\n```",
        "~~~\nalways\n\nnever\n~~~",
        "````\n```\nnever\n```\n````",
        "> always use pip",
        "$ npm install",
        "2025-01-02 10:00:00 never connected",
        "[WARN] do not use this API",
        "src/app.ts:3:7: never use var",
        'Traceback (most recent call last):\n  File "a.py", line 1\nValueError: never pass None',
        "    at run (/srv/app/index.js:10:5)",
    ],
)
def test_leaves_out_what_was_pasted(pasted):
    assert split_sentences(f"look\n{pasted}\nfix it") == ["look", "fix it"]


def test_an_unclosed_fence_runs_to_the_end():
    assert split_sentences("see this: ```\nnever use pip") == ["see this:"]


@given(st.text(alphabet='ab `".!?。\n->1,'))
def test_every_sentence_is_a_verbatim_slice(text):
    assert all(sentence and sentence in text for sentence in split_sentences(text))


@pytest.mark.parametrize("unit", [".", "`a", "“", " ", "a", "! ", "a:", "at a", "e.g", "\n"])
def test_long_runs_take_linear_time(unit):
    started = time.process_time()
    split_sentences("x" + unit * 200_000 + "x")
    assert time.process_time() - started < 5

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecc_git.text.shell import commands


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("cd x && FOO=1 pip install y", ["cd x", "pip install y"]),
        ("a 2>&1 >out | b < in; (c & d)", ["a", "b", "c", "d"]),
        ("sudo -u me env A=1 timeout 5 a b", ["a b"]),
        ('a "$(b "c")" `d`', ["b c", "d", "a $() $()"]),
        ("a <<-'E' # x; y\nb\n\tE\nc", ["a", "c"]),
        ("if a; then b \\\n c; fi", ["a", "b c"]),
        ("sh -ec 'a; b'", ["sh -ec a; b", "a", "b"]),
        ("command -v a", ["command -v a"]),
    ],
)
def test_the_commands_of_a_script(script, expected):
    assert [" ".join(words) for words in commands(script)] == expected


@given(st.lists(st.text()))
def test_quoted_words_come_back_as_they_were(words):
    assert commands(shlex.join(["echo", *words])) == [["echo", *words]]


@given(st.text("a '\"\\$()`<>&|;#\n-"))
def test_any_text_gives_commands_with_words(script):
    assert all(commands(script))

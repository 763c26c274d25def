import enum

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecc_git.records import yaml12
from ecc_git.records.problems import Fault, LimitExceeded

_KEYS = st.sampled_from(["id", "a", "b_c", "null", "parent_id", "A", "a b", ""])
_WORDS = st.sampled_from(
    [
        *(
            "0",
            "007",
            "0.7",
            "1e3",
            "1.",
            "true",
            "Null",
            "no",
            "a-b",
            "2026-01-31",
            "-",
            "a:",
            "~",
            "!!str 1",
        ),
        *("[a, 1]", "{k: [b]}", "\n  - x\n  - k: v", "|\n  one\n  two", ">-\n  one\n\n  two", "&x y", "*x"),
        *("[http://a]", "'it''s'", "x # note", "one\n  two"),
    ]
)
_VALUES = _WORDS | st.text().map('"{}"'.format) | st.text("a1 .-_#:'\"\\\t\r\x85\xa0é中😀[]{},?", max_size=6)
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**17), 10**17) | st.floats(1e-9, 1e9) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=200), inner),
    max_leaves=6,
)


def outcome(load, text):
    try:
        return repr(load(text)[0])
    except Fault:
        return "refused"


@settings(max_examples=1000)
@given(st.lists(st.tuples(_KEYS, _VALUES), max_size=3), st.sampled_from(["\n", "\n", "\r\n", " \n"]))
def test_the_bulk_reader_agrees_with_ruamel(pairs, end):
    text = "".join(f"{key}: {value}{end}" for key, value in pairs)
    assert outcome(yaml12.load_in_bulk, text) == outcome(yaml12.load, text)


@given(_JSON)
def test_an_edited_value_reads_back_and_takes_one_line(value):
    line = yaml12.dump_edit(value)
    assert "\n" not in line
    assert yaml12.load(f"key: {line}\n")[0] == yaml12.load_in_bulk(f"key: {line}\n")[0] == {"key": value}


def test_an_edit_is_written_like_a_new_record():
    shared = [1, 0.25]
    mode = enum.StrEnum("Mode", ["warn"]).warn
    value = {
        "z": 'say "hi"\n中文 😀',
        "a": [True, None, shared, shared, {"k": "v"}],
        "mode": mode,
        "none": {},
    }
    assert yaml12.dump_edit(value) == yaml12.dump(value)


@pytest.mark.parametrize("load", [yaml12.load, yaml12.load_in_bulk])
@pytest.mark.parametrize(
    ("text", "kind", "line"),
    [
        ("a: 1\nb: \x01\n", yaml12.ControlCharacter, 2),
        ("a: 1\nb: " + "[" * 30, LimitExceeded, 2),
        ('a: 1\nb: "open\nc: 2\n', Fault, 2),
        ('a: "\\ud800"\n', Fault, 1),
        ('a: "\\UFFFFFFFF"\n', Fault, 1),
    ],
)
def test_a_fault_has_its_type_and_line(load, text, kind, line):
    with pytest.raises(Fault) as caught:
        load(text)
    assert (type(caught.value), caught.value.line) == (kind, line)

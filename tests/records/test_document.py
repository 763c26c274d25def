import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from ecc_git.records.document import parse, render, split
from ecc_git.records.problems import Fault

AWKWARD = (
    "\ufeff---\r\n# why\r\nid: 012345670123\r\nb:   'x'  # note\r\nlist:\r\n    - no\r\n    - 1.10\r\n"
    "folded: >\r\n  one\r\n  two\r\n\r\nempty:\r\nlast: [1,\r\n  2]\r\n---\r\n\r\n  body\r\n---\r\nmore"
)


@pytest.mark.parametrize(
    ("key", "old", "new"),
    [
        ("b", "'x'", '"v"'),
        ("list", "list:\r\n    - no\r\n    - 1.10", 'list: "v"'),
        ("folded", ">\r\n  one\r\n  two", '"v"'),
        ("empty", "empty:", 'empty: "v"'),
        ("last", "[1,\r\n  2]", '"v"'),
        ("added", "2]\r\n", '2]\r\nadded: "v"\r\n'),
    ],
)
def test_setting_a_key_changes_no_other_byte(key, old, new):
    assert parse(AWKWARD).with_fields({key: "v"}).text == AWKWARD.replace(old, new)


def test_removing_a_key_takes_its_lines_alone():
    assert parse(AWKWARD).with_fields({"list": None}).text == AWKWARD.replace(
        "list:\r\n    - no\r\n    - 1.10\r\n", ""
    )


@pytest.mark.parametrize("text", ["no", "on", "12:30", "123e45678901", "012345670123", "2026-01-01", "nan"])
def test_what_old_yaml_would_convert_stays_text(text):
    assert parse(f"---\nkey: {text}\n---\n").fields == {"key": text}


def test_an_id_of_digits_is_text():
    assert parse("---\nid: 123456789012\nproject_id: 1e5\n---\n").fields == {
        "id": "123456789012",
        "project_id": "1e5",
    }


@given(st.text(), st.text())
def test_any_text_is_written_and_read_back_by_any_yaml_reader(first, second):
    document = parse(render({"a": first, "b": 1})).with_fields({"b": second})
    assert document.fields == yaml.safe_load(document.header) == {"a": first, "b": second}


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("id: a\n", 1, "no frontmatter"),
        ("---\nid: a\n", 1, "not closed"),
        ("---\na: 1\nb: 2\na: 3\n---\n", 4, "appears twice"),
        ("---\na: 1\nb: c: d\n---\n", 3, "quotes"),
        ("---\n- a\n---\n", 2, "set of keys"),
        ("---\na: " + "[" * 100_000 + "\n---\n", 2, "20 levels"),
        (
            "---\na0: &a0 x\n"
            + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 12))
            + "---\n",
            7,
            "aliases",
        ),
    ],
    ids=range(7),
)
def test_a_fault_names_its_line(text, line, words):
    with pytest.raises(Fault, match=words) as caught:
        parse(text)
    assert caught.value.line == line


@pytest.mark.parametrize("text", ["a:\tb # note\nc: 1\n", "a: b\t\nc: 1\n"])
def test_a_header_with_tabs_can_be_edited(text):
    assert parse(f"---\n{text}---\n").with_fields({"c": 2}).header == text.replace("1", "2")


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("\ufeff--- \r\na: b: c\r\n---\r\nbody\n---\n", ("a: b: c\r\n", "body\n---\n")),
        ("---\n---", ("", "")),
        ("---\nnever closed\n", (None, "---\nnever closed\n")),
        ("text\n---\na\n---\n", (None, "text\n---\na\n---\n")),
    ],
)
def test_splitting_does_not_parse_the_header(text, parts):
    assert split(text) == parts

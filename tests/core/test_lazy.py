import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecc_git.core import lazy

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@given(VALUES, st.booleans())
def test_the_stand_in_writes_and_reads_as_json_does(value, ensure_ascii):
    text = json.dumps(value, ensure_ascii=ensure_ascii)
    assert lazy.json.dumps(value, ensure_ascii=ensure_ascii) == text
    assert repr(lazy.json.loads(f" {text}\n")) == repr(json.loads(text))


@pytest.mark.parametrize("data", ["", "{", '{"a": 1} x', '{"a" 1}', '"\n"', b"\xff"])
def test_it_refuses_what_json_refuses(data):
    with pytest.raises(ValueError):
        lazy.json.loads(data)


def test_what_the_short_way_cannot_do_is_left_to_json():
    assert lazy.json.loads(b'\xef\xbb\xbf{"a": 1}') == {"a": 1}
    assert lazy.json.dumps([1], indent=1) == "[\n 1\n]"
    with pytest.raises(TypeError, match="not JSON serializable"):
        lazy.json.dumps({1})

from hypothesis import given, settings
from hypothesis import strategies as st

from ecc_git.records.merge import merge


def merged(base, ours, theirs):
    result, swapped = (
        merge(base.encode(), a.encode(), b.encode()) for a, b in ((ours, theirs), (theirs, ours))
    )
    assert result.clean == swapped.clean
    assert not result.clean or result.data == swapped.data
    return result.data.decode() if result.clean else None


def test_an_old_line_is_taken_out_from_between_later_ones():
    assert merged("a\nold\n", "a\nbefore\nold\nafter\n", "a\n") == "a\nbefore\nafter\n"


def test_neighbouring_keys_combine_and_comments_stay():
    base = "---\na: 1\n# why\nb: 2\n---\ntext\n"
    assert (
        merged(base, base.replace("a: 1", "a: 5"), base.replace("b: 2", "b: 7"))
        == "---\na: 5\n# why\nb: 7\n---\ntext\n"
    )


def test_a_key_added_on_both_sides_appears_once():
    assert merged("---\na: 1\n---\n", "---\nk: 1\na: 1\n---\n", "---\na: 1\nk: 1\n---\n").count("k: 1") == 1


def test_lists_are_united_and_a_removal_holds():
    base, ours, theirs = (f"---\ntags: {tags}\n---\n" for tags in ("[a, b]", "[a, b, c]", "[b, d]"))
    assert merged(base, ours, theirs) == '---\ntags: ["b", "c", "d"]\n---\n'


def test_two_rewordings_of_one_line_conflict():
    assert merged("use tabs\n", "use tabs always\n", "use no tabs\n") is None


def test_deleting_a_line_that_the_other_side_reworded_conflicts():
    assert merged("a\nuse tabs\n", "a\n", "a\nuse tabs in Go\n") is None


def test_a_change_of_line_ends_is_no_conflict():
    assert merged("a\nb\n", "a\r\nb\r\n", "a\nb\nc\n") == "a\r\nb\r\nc\r\n"


def test_a_missing_last_line_end_stays_missing():
    assert merged("a\nb", "a\nb\nc", "a") == "a\nc"


def test_two_texts_without_a_common_base_are_not_glued_together():
    assert merged("", "---\na: 1\n---\nuse tabs\n", "---\na: 1\n---\nuse spaces\n") is None


_lines = st.lists(
    st.sampled_from(["a: 1", "a: 2", "b: [x]", "b: [y]", "# c", "", "one", "two", "---"]), max_size=7
)
_texts = st.builds(lambda head, body: "\n".join(["---", *head, "---", *body, ""]), _lines, _lines)


@settings(max_examples=400)
@given(_texts, _texts, _texts)
def test_either_order_gives_the_same_text_and_invents_no_line(base, ours, theirs):
    result = merged(base, ours, theirs) or ""
    assert {line for line in result.splitlines() if not line.startswith("b:")} <= {
        *ours.split("\n"),
        *theirs.split("\n"),
    }

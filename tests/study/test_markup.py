from unittest import mock

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ecc_git.study import checks
from ecc_git.study.markup import read, scan
from ecc_git.study.markup.edit import Edit
from ecc_git.study.vocabulary import LANGUAGES, LOG, QA
from tests.support.ledgers import changed, text_of

PIECES = [
    "a",
    "词",
    " ",
    "\n",
    "\n\n",
    "|",
    "\\",
    "```",
    "~~~",
    "## ",
    "### Q-009",
    "- Status: x",
    "<!--",
    "-->",
    "<br>",
    "<pre>",
    "---",
    "> ",
]
awkward = st.lists(st.sampled_from(PIECES), max_size=10).map(lambda pieces: "".join(pieces).strip())
LINES = [
    "- a",
    "- b: c",
    "| a |",
    "  more",
    "",
    "```",
    "  ```",
    "- ```",
    "## h",
    "<!--",
    "- a -->",
    "text",
    "<div>",
]


def shape(sheet):
    return [(h.level, h.title) for h in sheet.headings], sheet.faults


@given(awkward)
@example("a  \nb")
def test_any_text_comes_back_from_a_cell_and_a_field(text):
    before = read(text_of(QA))
    edit = Edit(before)
    edit.put_row("questions", {"id": "Q-002", "summary": text})
    edit.put_block("Q-002", {"answer": text})
    after = read(edit.text())
    assert after.row("questions", "Q-002")["summary"] == text
    assert after.block("Q-002").fields == before.block("Q-002").fields | {"answer": text}
    assert shape(after) == shape(before)


@given(awkward)
def test_no_text_in_a_section_changes_the_outline(text):
    before = read(text_of(LOG))
    edit = Edit(before)
    edit.set_text("milestones", text)
    assert shape(read(edit.text())) == shape(before)


@given(st.lists(st.sampled_from(LINES), max_size=12))
def test_sparing_the_parser_lines_changes_nothing(lines):
    lines = [f"{line}\n" for line in lines]
    quick = scan.outline(lines)
    with mock.patch.object(scan, "_structural_lines", lambda lines, first: list(range(len(lines)))):
        assert scan.outline(lines) == quick


@pytest.mark.parametrize("language", LANGUAGES)
def test_an_edit_keeps_a_byte_order_mark_line_ends_and_notes(language):
    note = "My own note.\n\n<!--\n### Q-008 — hidden\n-->\n\n### Q-002"
    text = "\ufeff" + text_of(QA, language).replace("### Q-002", note).replace("\n", "\r\n")
    assert read(text).language == language
    assert checks.check(text_of(LOG, language), text) == []
    assert changed(text, "Q-001", {"receipt": "kept"}) == text.replace("saved", "kept", 1)


def test_changes_in_one_batch_build_on_each_other():
    edit = Edit(read(text_of(QA)))
    for values in ({"status": "open", "where": "1"}, {"status": "answered"}):
        edit.put_row("questions", {"id": "Q-004", **values})
        edit.put_block("Q-004", values)
    sheet = read(edit.text())
    for found in (sheet.rows("questions")[-1], sheet.blocks("Q")[-1].fields):
        assert (found["status"], found["where"]) == ("answered", "1")


@pytest.mark.parametrize(
    ("written", "value"),
    [('"C:\\Users\\x"', "C:\\Users\\x"), ("`a: b`", "a: b"), ("{{NAME}}", "{{NAME}}"), ("4.10", "4.10")],
)
def test_flat_frontmatter_is_read_as_it_is_written(written, value):
    assert read(f"---\nkey: {written}\n---\n").front["key"] == value


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_frontmatter_that_is_no_yaml_is_read_and_leaves_the_body_alone(newline):
    text = '---\nproject_path: "C:\\Users\\me"\n---\nnote: as written\n---\nend'.replace("\n", newline)
    sheet = read(text)
    assert (sheet.faults, sheet.front["project_path"]) == ([], "C:\\Users\\me")
    assert sheet.document.body == newline.join(["note: as written", "---", "end"])

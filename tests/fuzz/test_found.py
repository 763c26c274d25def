"""What fuzzing, odd files and the soak found, one case each."""

import random
import tracemalloc
from unittest import mock

import pygit2
import pytest

from ecc_git.records import document
from ecc_git.records.line_merge import opcodes
from ecc_git.records.merge import merge
from ecc_git.records.problems import Fault
from ecc_git.study import citations, revisions
from tests.support.world import instinct_text


def test_a_hint_in_brackets_is_text_and_survives_an_edit():
    text = "---\r\nname: a\r\nargument-hint: [pr] [priority]\r\nmodel: x\r\n---\r\nBody\r\n"
    parsed = document.parse(text)
    assert parsed.fields["argument-hint"] == "[pr] [priority]"
    assert parsed.with_fields({"model": "y"}).text == text.replace("model: x", 'model: "y"')
    with pytest.raises(Fault):
        document.parse(text.replace("model: x", "model: [x"))


def test_bare_carriage_returns_are_named():
    with pytest.raises(Fault, match="bare CR"):
        document.parse("---\rid: a\r---\r")


def test_two_texts_of_a_mebibyte_merge():
    base = "".join(f"line number {n} of text\n\n" for n in range(38_000))
    middle = base.replace("number 19000 ", "number nineteen thousand ")
    merged = merge(base.encode(), f"first\n{base}last\n".encode(), middle.encode())
    assert merged == (f"first\n{middle}last\n".encode(), True)


@pytest.mark.parametrize("words", [2, 300, 5000])
def test_a_long_diff_leads_from_one_text_to_the_other(words):
    chance = random.Random(words)
    old = [str(chance.randrange(words)) for _ in range(900)]
    new = [line for line in old[500:] + old[:500] + ["new"] if chance.random() < 0.9]
    steps = list(opcodes(old, new))
    assert [line for _, a, b, _, _ in steps for line in old[a:b]] == old
    assert [line for tag, a, b, c, d in steps for line in (old[a:b] if tag == "equal" else new[c:d])] == new


def test_a_study_keeps_no_text_of_a_dirty_tree(world):
    (world.project / ".env").write_text("FIRST=plain-words\nSECOND=more\n")
    with world.inside():
        revision = revisions.pin(world.project)
        (world.project / ".env").write_text("NEW=1\nFIRST=plain-words\n")
        assert citations.Pinned(world.project, revision).changed(".env:1") == [(".env:1", "moved", ".env:2")]
    kept = [path.read_bytes() for path in world.home.rglob("*") if path.is_file()]
    assert kept and not any(b"plain-words" in data for data in kept)


def test_a_save_outlives_gc_removing_an_object_folder(store):
    failures = [OSError("failed to rename lockfile to 'objects/c9/86': No such file or directory")]
    create = pygit2.Repository.create_blob

    def racing(repo, data):
        if failures:
            raise failures.pop()
        return create(repo, data)

    with mock.patch.object(pygit2.Repository, "create_blob", racing):
        store.add("use-uv")
    assert not failures and "use-uv" in store.instincts()
    store.assert_sound()


def test_frontmatter_in_braces_loses_no_key():
    base = "---\n{a: 1, b: 2, c: 3}\n---\n"
    assert document.parse(base).with_fields({"a": None, "d": 4}).fields == {"b": 2, "c": 3, "d": 4}
    assert not merge(base.encode(), base.replace("2", "5").encode(), base.replace("3", "6").encode()).clean


def test_a_no_break_space_after_a_mark_is_a_space(store):
    store.write("global/instincts/a.md", instinct_text("a") + "\n##\xa0Evidence\n\nSeen twice.\n")
    store.json("save")
    assert store.instincts()["a"]["action"] == "Use uv."
    notes = store.write(store.folder / "notes.md", "-\xa0Deploys run on Friday.\n")
    assert len(store.json("memory", "import", notes)["added"]) == 1


def test_save_refuses_a_huge_file_without_reading_it_whole(store):
    with store.write("global/dump.bin", b"").open("wb") as file:
        file.truncate(200 << 20)
    tracemalloc.start()
    try:
        assert "limit of 16 MiB" in store.error("save")["message"]
        assert tracemalloc.get_traced_memory()[1] < 100 << 20
    finally:
        tracemalloc.stop()

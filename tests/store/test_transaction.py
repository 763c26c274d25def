import errno
import os
import resource
import time

import pytest

from ecc_git.kinds.opening import open_workspace
from ecc_git.store import transaction, worktree
from tests.support.world import instinct_text

A = "global/instincts/a.md"
ADD_B = ("instinct", "add", "b", "--trigger", "t", "--action", "Use b.")


@pytest.fixture
def saved(world):
    world.add("a", "Use uv.", "--scope", "global")
    return world


def test_a_save_is_one_commit_and_repeating_it_is_none(store):
    assert store.add("a") == store.git("rev-parse", "HEAD")
    assert store.add("a") is None
    assert store.subjects() == ["chore(autoskill): add a", "TX(store): create the store"]
    store.assert_sound()


def test_other_edits_are_neither_committed_nor_unstaged(saved):
    saved.write("notes.txt", "staged")
    saved.git("add", "notes.txt")
    saved.write(A, instinct_text("a", "Edited."))
    saved.add("b")
    assert saved.git("status", "--porcelain").split() == ["M", A, "A", "notes.txt"]
    assert saved.json("status")["uncommitted"] == [A, "notes.txt"]
    assert saved.instincts()["a"]["action"] == "Use uv."


@pytest.mark.parametrize("state", ["edited", "only staged", "deleted"])
def test_an_uncommitted_edit_of_the_target_is_refused(saved, state):
    original = (saved.store / A).read_bytes()
    saved.write(A, instinct_text("a", "Edited."))
    if state == "only staged":
        saved.git("add", A)
        saved.write(A, original)
    if state == "deleted":
        (saved.store / A).unlink()
    assert saved.error("instinct", "edit", "a", "--trigger", "x")["code"] == "uncommitted-edit"


def test_an_edit_that_lands_during_the_save_is_kept(saved, monkeypatch):
    place = worktree.place

    def edit_then_place(*arguments):
        with (saved.store / A).open("a") as file:
            file.write("my note\n")
        place(*arguments)

    monkeypatch.setattr(worktree, "place", edit_then_place)
    saved.json("instinct", "edit", "a", "--trigger", "when new")
    assert {"my note", 'trigger: "when new"'} <= set((saved.store / A).read_text().splitlines())
    assert "my note" not in saved.git("show", f"HEAD:{A}")


def test_an_edit_through_a_handle_that_was_open_during_the_save_is_kept(saved):
    with (saved.store / A).open("a") as editor:
        saved.json("instinct", "edit", "a", "--trigger", "when new")
        editor.write("my note\n")
    assert saved.json("status")["uncommitted"] == [A]
    assert (saved.store / A).read_text().endswith("my note\n")


def test_an_edit_changes_only_its_own_bytes(store):
    text = instinct_text("a", more="# mine\ntags: [x,   y]\n").replace("\n", "\r\n") + "\r\n## Notes\r\nkeep"
    store.write(A, text)
    store.json("save")
    store.json("instinct", "edit", "a", "--action", "Use pdm.", "--trigger", "when: ever")
    expected = text.replace("Use uv.", "Use pdm.").replace("when installing packages", '"when: ever"')
    assert (store.store / A).read_bytes().decode() == expected


def test_a_detached_head_changes_nothing(saved):
    saved.git("checkout", "--detach")
    assert saved.error(*ADD_B)["code"] == "detached-head"
    saved.assert_sound()


def test_a_merge_in_progress_changes_nothing(saved):
    saved.git("checkout", "-b", "other", "HEAD~")
    saved.add("c")
    saved.git("merge", "--no-commit", "main")
    assert "merge --abort" in saved.error(*ADD_B)["hint"]


def test_a_disk_that_fills_up_changes_nothing(saved):
    head = saved.git("rev-parse", "HEAD")
    saved.env["PYTHONDONTWRITEBYTECODE"] = "1"  # Python would leave a cut .pyc for every later test
    small_disk = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (150, 150))  # noqa: E731
    process = saved.spawn(*ADD_B, preexec_fn=small_disk)
    assert "cannot be written" in process.communicate()[1]
    assert (process.returncode, saved.git("rev-parse", "HEAD")) == (1, head)
    saved.assert_sound()


def test_a_read_only_store_refuses_writes_and_can_be_read(saved, monkeypatch):
    def read_only(*arguments, **options):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    (saved.store / ".git/ecc/index.sqlite").unlink()
    monkeypatch.setattr("ecc_git.core.locks.Lock.__enter__", read_only)  # permissions do not bind root
    assert saved.error(*ADD_B)["code"] == "not-writable"
    assert list(saved.instincts()) == ["a"]


def test_anothers_index_lock_is_never_removed(saved, monkeypatch):
    monkeypatch.setattr("ecc_git.store.journal._PATIENCE", 0.1)
    lock = saved.write(".git/index.lock", "")
    assert saved.error(*ADD_B)["code"] == "busy"
    assert lock.exists()


@pytest.mark.parametrize("name", ["../x", "a/b", "con", ".hidden", "a..b", "x" * 200])
def test_no_id_writes_outside_its_folder(store, name):
    assert store.error("instinct", "add", name, "--trigger", "t", "--action", "a")["code"] == "bad-id"


def test_ids_that_differ_only_in_case_are_one(saved):
    assert (
        saved.error("instinct", "add", "A", "--trigger", "t", "--action", "a", "--scope", "global")["code"]
        == "exists"
    )


def test_a_full_folder_grows_shards(store, monkeypatch):
    monkeypatch.setattr(transaction, "FOLDER_LIMIT", 2)
    for name in "abc":
        store.add(name, "Use uv.", "--scope", "global")
    assert [instinct["path"].count("/") for instinct in store.instincts().values()] == [2, 2, 3]


@pytest.mark.parametrize("content", [None, b"not a database" * 100])
def test_the_index_is_rebuilt_when_it_is_lost_or_damaged(saved, content):
    before = saved.json("status")
    (saved.store / ".git/ecc/index.sqlite").unlink()
    if content:
        saved.write(".git/ecc/index.sqlite", content)
    assert saved.json("status") == before


def loose_objects(world):
    return int(world.git("count-objects").split()[0])


def test_a_large_save_writes_its_files_as_one_pack(store):
    texts = {f"bulk/{size}.txt": "x" * size for size in [*range(130), 2047, 2048, 1 << 18, 1 << 20]}
    before = loose_objects(store)
    with store.inside(), open_workspace().store.transaction() as save:
        for path, text in [*texts.items(), ("bulk/twin.txt", "xx")]:
            save.write(path, text)
        save.commit("TX(store): bulk")
    assert loose_objects(store) == before + 3  # two trees and the commit
    assert {path: store.git("show", f"HEAD:{path}") for path in texts} == texts
    store.assert_sound()


@pytest.mark.slow
def test_loose_objects_get_packed_unasked(store):
    with store.inside(), open_workspace().store.transaction() as save:
        for number in range(4000):
            save.write(f"bulk/{number}/a.txt", str(number))  # trees are written loose
        save.commit("TX(store): bulk")
    for _ in range(1200):
        if not (store.store / ".git/gc.pid").exists() and not loose_objects(store):
            break
        time.sleep(0.05)
    assert loose_objects(store) == 0

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.world import instinct_text

# Renames a to b, edits c and adds d in one save, and dies before the Nth call that touches the disk.
DYING_SAVE = """
import os, signal, sys
from ecc_git.kinds.opening import open_workspace

left = int(sys.argv[1])
def count(event, arguments):
    global left
    if event in ("os.rename", "os.link", "os.remove", "os.rmdir", "subprocess.Popen", "sqlite3.connect"):
        left -= 1
        if left < 0:
            os.kill(os.getpid(), signal.SIGKILL)

with open_workspace().store.transaction() as save:
    save.write("notes/b.txt", save.file("notes/a.txt").data.decode())
    save.delete("notes/a.txt")
    save.write("notes/c.txt", "new\\nc\\n")
    save.write("notes/d.txt", "d\\n")
    sys.addaudithook(count)
    save.commit("TX(store): shuffle")
"""
BEFORE = {"a.txt": "a\n", "c.txt": "c\n"}
AFTER = {"b.txt": "a\n", "c.txt": "new\nc\n", "d.txt": "d\n"}


def die_at(world, step):
    for name, text in BEFORE.items():
        world.write(f"notes/{name}", text)
    world.json("save")
    return subprocess.run(
        [sys.executable, "-c", DYING_SAVE, str(step)], env=world.env, cwd=world.cwd
    ).returncode


def notes(world):
    return {path.name: path.read_text() for path in (world.store / "notes").iterdir()}


@pytest.mark.slow
@pytest.mark.parametrize("step", range(18))
def test_after_a_kill_at_any_step_a_reading_command_recovers_all_or_nothing(store, step):
    assert die_at(store, step) == -9
    store.json("status")
    assert notes(store) == (AFTER if store.subjects()[0] == "TX(store): shuffle" else BEFORE)
    store.assert_sound()


def test_an_edit_made_between_the_kill_and_the_recovery_is_kept(store):
    die_at(store, 5)
    assert (store.subjects()[0], notes(store)["c.txt"]) == ("TX(store): shuffle", "c\n")
    store.write("notes/c.txt", "c\nmine\n")
    store.json("status")
    assert notes(store) == AFTER | {"c.txt": "new\nc\nmine\n"}


def test_a_ref_lock_that_a_killed_save_left_is_cleared(store):
    store.write(
        ".git/ecc/journal.json",
        f'{{"ref": "refs/heads/main", "old": "", "new": "{"1" * 40}", "placed": [], "adopted": []}}',
    )
    store.write(".git/refs/heads/main.lock", "1" * 40 + "\n")
    store.add("a")
    store.assert_sound()


def test_eight_writers_make_the_store_together_and_lose_nothing(world):
    writers = [
        world.spawn("instinct", "add", f"r{n}", "--trigger", "t", "--action", f"Do {n}.") for n in range(8)
    ]
    assert [(writer.communicate()[1], writer.returncode) for writer in writers] == [("", 0)] * 8
    assert len(world.instincts()) == 8
    assert len(world.subjects()) == 9
    world.assert_sound()


def test_a_stale_git_index_cannot_undo_a_save(store):
    stale = (store.store / ".git/index").read_bytes()
    store.add("a")
    store.write(".git/index", stale)
    store.write("global/instincts/b.md", instinct_text("b"))
    store.git("add", "global/instincts/b.md")
    assert "stale" in store.try_git("commit", "-m", "b").stderr


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_bytes(b"")])
@pytest.mark.parametrize("name", ["HEAD", "HEAD:global", "HEAD:global/instincts/a.md"])
def test_a_lost_object_is_named_and_the_records_can_be_saved_anew(world, name, harm):
    world.add("a", "Use uv.", "--scope", "global")
    lost = world.git("rev-parse", name)
    (path := world.store / ".git/objects" / lost[:2] / lost[2:]).chmod(0o600)
    harm(path)
    assert world.error("instinct", "edit", "a", "--trigger", "x")["code"] == "damaged-store"
    (world.store / ".git/ecc/index.sqlite").unlink()
    assert world.error("status")["code"] == "damaged-store"
    assert "git fsck says" in world.run("doctor").out

    old = world.store.rename(world.folder / "aside")
    world.json("init")
    shutil.copytree(old / "global", world.store / "global")
    world.json("save")
    assert world.instincts()["a"]["action"] == "Use uv."

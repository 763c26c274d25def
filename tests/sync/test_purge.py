import json
import subprocess
import sys

import pytest

from ecc_git.kinds.opening import open_workspace
from ecc_git.kinds.skills.edit import Patch, note_placement
from ecc_git.store import journal
from ecc_git.sync import cutover
from ecc_git.sync.leak import replaced_in
from ecc_git.sync.remote import Remote
from tests.support.world import World, instinct_text

SECRET = "Zebra7Quilt9Mango"  # the scan does not know it for one


def traces(folder, secret=SECRET):
    """The files that hold it, and git's objects unpacked."""
    wanted = secret.lower().encode()
    everything = ["git", "cat-file", "--batch-all-objects", "--batch"]
    unpacked = subprocess.run(everything, cwd=folder, capture_output=True, check=True).stdout
    contents = {p: bytes(p) + (p.read_bytes() if p.is_file() else b"") for p in folder.rglob("*")}
    return [place for place, data in (contents | {"objects": unpacked}).items() if wanted in data.lower()]


def purge(machine, *flags, secret=SECRET):
    return machine.json("purge", "--yes", *flags, stdin=secret + "\n")


def actions(machine):
    return {name: instinct["action"] for name, instinct in machine.instincts().items()}


@pytest.fixture
def leaked(pair):
    one, two = pair
    one.add("door", f"Open with {SECRET} first.")
    one.json("sync")
    two.json("sync")
    return pair


def test_no_byte_of_the_store_holds_it_afterwards(world):
    world.learn(f"Always deploy with {SECRET} on staging.")
    world.hear(f"Never print {SECRET} in logs.", session="s2")
    world.bash(f"deploy {SECRET}")
    world.write(f"files/{SECRET}/picture.bin", b"\0\xff" + SECRET.encode())
    world.git("add", ".")
    world.git("commit", "-m", f"add {SECRET}")
    world.git("tag", "-a", f"v-{SECRET}", "-m", SECRET)
    world.git("branch", "side")
    vectors = world.write(".git/ecc/vectors-1.sqlite", "derived from it")
    for text in (SECRET, "harmless"):
        world.write("README.md", text)
        world.git("stash", "push", "-m", text)
    done = world.run("purge", "--yes", stdin=SECRET)
    assert (done.code, SECRET.lower() in (done.out + done.err).lower()) == (0, False)
    assert ("Rotate" in done.err, vectors.exists()) == (True, False)
    assert traces(world.store) == []
    world.assert_sound()
    assert world.run("validate").code == 0
    assert list(actions(world).values()) == ["Always deploy with redacted on staging."]
    assert [world.git("show", f"stash@{{{n}}}:README.md") for n in (0, 1)] == ["harmless", "redacted"]
    assert world.git("rev-parse", "side") == world.git("rev-parse", "HEAD~")
    assert "epoch = 1" in world.git("show", "HEAD:ecc-git.toml")
    assert len(world.json("proposals")["proposals"]) == 1
    assert "deploy redacted" in str(world.observations())


def test_escaped_spellings_and_ids_that_were_cut_short_go_too(world):
    secret = 'Kiwi4Lamp-"Örn"\\Tulip8Fjord2Walnut5Harbour'
    world.add("sign-in-to-the-staging-box-with-kiwi4lamp-örn", "Sign in.", trigger=f"when: {secret}")
    world.git("commit", "--allow-empty", "-m", f"cut short: {secret[:20]}...")
    log = world.write(".git/ecc/old.jsonl", json.dumps({"input": json.dumps(secret)}))
    purge(world, secret=secret)
    assert traces(world.store, "Kiwi4Lamp") == traces(world.store, "Tulip8") == []
    assert json.loads(log.read_text()) == {"input": '"redacted"'}
    assert list(world.instincts()) == ["sign-in-to-the-staging-box-with-redacted"]


def test_reverts_still_name_their_commits(world):
    world.add("door", f"Use {SECRET}.")
    world.add("b")
    world.json("revert", "b")
    purge(world)
    assert f"This reverts commit {world.git('rev-parse', 'HEAD~2')}" in world.git("log", "-1", "HEAD~")
    world.json("revert")
    assert world.instincts() == {}


@pytest.mark.parametrize(
    ("arguments", "stdin", "code"),
    [
        (["--yes"], "Zebra7", "short-secret"),
        (["--yes"], "", "no-secret"),
        (["--yes"], "confidence", "would-damage"),
        (["--yes", SECRET], "", "secret-as-argument"),
        (["--yes", "--push"], SECRET, "no-remote"),
        ([], SECRET, "needs-confirmation"),
    ],
)
def test_a_refusal_changes_nothing_and_does_not_echo(world, arguments, stdin, code):
    head = world.add("door", f"Use {SECRET}.")
    error = world.error("purge", *arguments, stdin=stdin)
    assert (error["code"], SECRET in str(error), world.git("rev-parse", "HEAD")) == (code, False, head)


def test_the_copies_that_saves_left_are_listed_as_one_place(world):
    world.add("door", f"Use {SECRET}.")
    world.json("instinct", "edit", "door", "--action", "Knock.")
    assert [place for place in purge(world)["found"]["local"] if "aside" in place] == [".git/ecc/aside"]


def test_an_uncommitted_edit_is_never_lost(world):
    world.add("door", f"Use {SECRET}.")
    file = world.write("README.md", "mine")
    assert world.error("purge", "--yes", stdin=SECRET)["code"] == "uncommitted-edit"
    assert file.read_text() == "mine"


def test_a_file_outside_that_a_learned_edit_reached_is_named(world):
    world.add("door", f"Use {SECRET}.")
    file = world.write(world.project / "CLAUDE.md", f"- Use {SECRET}.\n")
    with world.inside():
        note_placement(open_workspace(None).store, "edit.md", file, Patch(*[SECRET] * len(Patch._fields)))
    assert purge(world)["found"]["outside"] == [str(file)]
    assert traces(world.store) == []


STEPS = [(journal, "_swap"), (journal, "_finish"), (cutover, "erase"), (cutover, "_collect_garbage")]


@pytest.mark.slow
@pytest.mark.parametrize(("module", "step"), STEPS)
def test_an_interrupted_purge_or_replay_can_be_repeated(leaked, monkeypatch, module, step):
    def interrupt(*_):
        raise KeyboardInterrupt

    one, two = leaked
    two.add("mine", f"Say {SECRET}.")
    for machine, words in ((one, ["purge", "--push", "--yes"]), (two, ["sync", "--yes"])):
        with monkeypatch.context() as patch:
            patch.setattr(module, step, interrupt)
            assert machine.run(*words, stdin=SECRET).code == 130
        assert "door" in machine.instincts()
        machine.json(*words, stdin=SECRET)
        assert traces(machine.store) == []
        machine.assert_sound()
    assert (actions(two)["mine"], "epoch = 1" in two.git("show", "HEAD:ecc-git.toml")) == (
        "Say redacted.",
        True,
    )


def test_an_older_remote_is_refused_and_a_later_push_keeps_what_others_pushed(leaked, remote):
    one, two = leaked
    assert purge(one)["awaits_push"]
    two.add("theirs")
    two.json("instinct", "edit", "door", "--action", f"Open with {SECRET} last.")
    two.json("sync")
    assert "purge --push" in one.error("sync", "--yes")["hint"]
    assert traces(one.store) == []
    assert one.run("purge", "--push", "--yes", terminal=True).code == 0
    assert (actions(one)["door"], "theirs" in actions(one)) == ("Open with redacted last.", True)
    assert two.json("sync", "--yes")["replayed"] == 0
    assert one.git("rev-parse", "HEAD") == two.git("rev-parse", "HEAD")
    one.git("gc", "--prune=now", cwd=remote)
    assert traces(one.store) == traces(two.store) == traces(remote) == []


def test_a_push_that_lands_meanwhile_is_taken_in(leaked, monkeypatch):
    one, two = leaked
    two.add("late")
    push = Remote.push
    monkeypatch.setattr(Remote, "push", lambda *arguments: (two.try_git("push"), push(*arguments))[1])
    assert purge(one, "--push")["sync"]["pushed"]
    assert "late" in one.instincts()


def test_an_older_clone_is_asked_and_replays_its_own_commits_without_the_secret(leaked):
    one, two = leaked
    two.json("instinct", "edit", "door", "--action", f"Close with {SECRET} too.")
    two.learn(f"Always deploy with {SECRET} on staging.")
    two.hear(f"Never print {SECRET} in logs.", session="s2")
    two.add("undone")
    two.json("revert", "undone")
    two.write("global/instincts/key.md", instinct_text("key", "Use ghp_" + "a1B2c3D4e5" * 4))
    two.git("add", ".")
    two.git("commit", "--no-verify", "-m", "by hand")
    two.write("README.md", f"draft {SECRET}")
    two.git("stash")
    purge(one, "--push")
    head = two.git("rev-parse", "HEAD")
    assert two.error("sync")["code"] == two.error("sync", "--background", "--yes")["code"]
    assert two.git("rev-parse", "HEAD") == head
    result = two.json("sync", "--yes")
    assert (result["conflicts"], result["redacted"]) == ([], ["global/instincts/key.md"])
    one.json("sync")
    assert actions(one) == actions(two)
    assert actions(one)["door"] == "Close with redacted too."
    assert traces(one.store) == traces(two.store) == traces(two.store, "a1B2c3D4e5") == []
    assert two.git("show", "stash:README.md") == "draft redacted"
    assert "Session: s1" in one.git("log")
    reverted = one.git("log").partition("This reverts commit ")[2][:40]
    assert "undone" in one.git("log", "-1", "--format=%s", reverted)
    two.assert_sound()


def test_a_clone_that_missed_two_purges_and_a_store_that_started_apart_catch_up(leaked, remote, tmp_path):
    one, two = leaked
    two.add("mine", f"Say {SECRET}.")
    purge(one, "--push")
    one.add("gate", "Use Otter3Piano6.")
    assert purge(one, "--push", secret="Otter3Piano6")["epoch"] == 2
    third = World(tmp_path / "third")
    third.add("apart")
    for machine in (two, third, one):
        assert machine.json("sync", "--remote", remote, "--yes")["conflicts"] == []
        assert traces(machine.store) == []
    assert set(one.instincts()) == {"a", "door", "gate", "mine", "apart"}
    assert "epoch = 2" in one.git("show", "HEAD:ecc-git.toml")


def test_two_machines_that_each_purged_are_told_what_to_do(leaked):
    one, two = leaked
    one.add("gate", "Use Otter3Piano6.")
    for machine in (one, two):
        machine.json("sync")
    two.add("mine")
    purge(one, "--push")
    purge(two, secret="Otter3Piano6")
    assert (
        two.error("sync", "--yes")["code"] == two.error("purge", "--push", "--yes")["code"] == "rival-purges"
    )
    two.json("sync", "--rejoin", "--yes")
    purge(two, "--push", secret="Otter3Piano6")
    one.json("sync", "--yes")
    assert set(one.instincts()) == {"a", "door", "gate", "mine"}
    assert [traces(m.store, secret) for m in leaked for secret in (SECRET, "Otter3Piano6")] == [[]] * 4


def test_a_detached_head_is_not_pushed(pair):
    one, _ = pair
    one.add("b")
    one.git("switch", "--detach")
    assert one.error("sync")["code"] == "detached-head"


def test_what_a_purge_replaced_is_told_from_the_two_texts():
    assert replaced_in(b"redacted, a b c d e f.", b"redacted, redacted.") == [(b"a b c d e f", b"redacted")]
    assert replaced_in(b"one long secret", b"two redacted") == []


def pull(machine, *flags):
    """By plain git, taking the other side of each conflict."""
    machine.try_git("pull", "--no-rebase", "--no-commit")
    machine.git("checkout", "MERGE_HEAD", "--", ".")
    return machine.try_git("commit", "--no-edit", *flags)


@pytest.mark.parametrize("rebase", [True, False])
@pytest.mark.parametrize("pushed", [True, False])
@pytest.mark.slow
def test_the_hooks_stop_a_plain_pull_across_a_purge(leaked, rebase, pushed):
    one, two = leaked
    two.add("mine")
    purge(one, *["--push"] * pushed)
    puller = two if pushed else one
    head = puller.git("rev-parse", "HEAD")
    assert "ecc-git sync" in (puller.try_git("pull", "--rebase") if rebase else pull(puller)).stderr
    assert puller.git("rev-parse", "HEAD") == head


def test_a_branch_from_before_a_purge_can_still_be_merged(world):
    world.add("door", f"Use {SECRET}.")
    world.git("switch", "-c", "side")
    world.add("b")
    world.git("switch", "main")
    purge(world)
    world.git("merge", "--no-edit", "side")
    assert set(world.instincts()) == {"door", "b"}


@pytest.mark.parametrize("reset", [True, False])
def test_sync_erases_the_old_history_after_plain_git_took_the_new_one(leaked, reset):
    one, two = leaked
    one.add(f"named-{SECRET.lower()}")
    one.json("sync")
    two.json("sync")
    two.bash(f"deploy {SECRET}")
    purge(one, "--push")
    two.git("fetch")
    two.git("reset", "--hard", "origin/main") if reset else pull(two, "--no-verify")
    two.add("mine")
    assert two.error("sync", "--rejoin")["code"] == "needs-confirmation"
    two.json("sync", "--yes")
    one.json("sync")
    assert set(one.instincts()) == {"a", "door", "mine", "named-redacted"}
    assert traces(one.store) == traces(two.store) == []


def test_an_old_history_that_plain_git_pushed_back_is_refused_and_replaced_again(leaked, remote, tmp_path):
    one, two = leaked
    two.add("mine")
    purge(one, "--push")
    pull(two, "--no-verify")
    two.git("push")
    third = World(tmp_path / "third")
    third.json("init", "--from", remote)
    assert (one.error("sync")["code"], traces(one.store)) == ("older-epoch", [])
    assert one.json("purge", "--push", "--yes")["sync"]["pushed"]
    for machine in (two, third, one):
        machine.json("sync", "--yes")
        assert (set(machine.instincts()), traces(machine.store)) == ({"a", "door", "mine"}, [])
    one.git("gc", "--prune=now", cwd=remote)
    assert traces(remote) == []


_KILLED_AT = """
import os, signal, sys
from ecc_git.cli.main import run
from ecc_git.sync import cutover
owner = cutover if hasattr(cutover, sys.argv[1]) else cutover.Store
setattr(owner, sys.argv[1], lambda *_: os.kill(os.getpid(), signal.SIGKILL))
run(["purge", "--push", "--yes"])
"""


@pytest.mark.slow
@pytest.mark.parametrize("step", ["_renew_git_index", "_collect_garbage", "refresh_index"])
def test_a_purge_that_was_killed_after_the_switch_is_finished_without_the_secret(leaked, step):
    one, _ = leaked
    one.bash(f"deploy {SECRET}")
    command = [sys.executable, "-c", _KILLED_AT, step]
    assert subprocess.run(command, input=SECRET.encode(), env=one.env, cwd=one.cwd).returncode == -9
    one.write(".git/refs/remotes/origin/main.lock", "")  # as when git is killed with it
    assert one.run("purge", "--push", "--yes", terminal=True).code == 0
    assert (set(one.instincts()), traces(one.store)) == ({"a", "door"}, [])
    one.assert_sound()

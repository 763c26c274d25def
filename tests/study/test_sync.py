import shutil

import pytest

from tests.support.studying import PAUSED, copy_machine, pair, path, save, sheet
from tests.support.world import World


@pytest.fixture(scope="module")
def synced(checkpoints, tmp_path_factory):
    """A folder with a remote and two machines that have the same paused study."""
    folder = tmp_path_factory.mktemp("synced")
    first, second = World(folder / "first"), World(folder / "second")
    first.git("init", "-q", "--bare", "-b", "main", "remote.git", cwd=folder)
    checkpoints.restore(first, PAUSED)
    first.json("sync", "--remote", folder / "remote.git", "--yes")
    second.json("init", "--from", folder / "remote.git")
    (folder / "remote.git").rename(folder / "pristine.git")
    return folder


@pytest.fixture
def other(synced, world, tmp_path):
    """A second machine, in step with `world`."""
    other = World(tmp_path / "other")
    # The remote keeps its path, since the machines have confirmed pushing to that one.
    shutil.rmtree(synced / "remote.git", ignore_errors=True)
    shutil.copytree(synced / "pristine.git", synced / "remote.git")
    copy_machine(synced / "first", world.folder)
    copy_machine(synced / "second", other.folder)
    return other


def diverge(world, other):
    save(world, "ask", question="From the desk")
    save(other, "note", text="From the laptop")
    save(other, "note", text="And again")
    world.json("sync")


def texts(machine):
    return sheet(machine).text, sheet(machine, "QA").text


def test_one_machines_progress_reaches_the_other(world, other):
    save(world, "ask", question="Why?")
    world.json("sync")
    assert other.json("sync")["conflicts"] == []
    assert texts(other) == texts(world)


@pytest.mark.parametrize("decision", ["apply", "reject"])
def test_two_machines_that_advanced_get_one_question_and_a_whole_ledger(world, other, decision):
    diverge(world, other)
    sides = {texts(world), texts(other)}
    assert len(other.json("sync")["conflicts"]) == 1
    kept = texts(other)
    (question,) = other.json("proposals")["proposals"]
    other.json(decision, question["id"])
    assert {texts(other)} == ({kept} if decision == "reject" else sides - {kept})
    assert kept in sides

    other.json("sync")
    world.json("sync")
    assert world.json("proposals")["proposals"] == []
    assert texts(world) == texts(other)
    saved = save(world, "note", text="Together again")
    assert (saved["transaction"], saved["id"]) == ("TX-0008", "NOTE-003")
    assert world.json("study", "check", *pair(world))["problems"] == []


def test_plain_git_reports_a_conflict_and_mixes_nothing(world, other):
    diverge(world, other)
    log, before = path(other), texts(other)
    pulled = other.try_git("pull", "--no-rebase", "origin", "main")
    assert pulled.returncode
    assert "from one side" in pulled.stderr
    assert len(other.git("diff", "--name-only", "--diff-filter=U").split()) == 2
    assert log.read_text() == before[0]
    other.git("checkout", "MERGE_HEAD", "--", log)
    other.git("add", "-A")
    assert other.try_git("commit", "--no-edit").returncode
    other.git("checkout", "MERGE_HEAD", "--", log.parent)
    other.git("commit", "--no-edit")
    assert texts(other) == texts(world)

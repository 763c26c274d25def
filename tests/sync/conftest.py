import pytest

from tests.support.world import World


@pytest.fixture
def remote(world):
    world.git("init", "-q", "--bare", "-b", "main", "remote.git", cwd=world.folder)
    return world.folder / "remote.git"


@pytest.fixture
def other(tmp_path):
    """A second machine, with a clone of the same project."""
    return World(tmp_path / "other")


@pytest.fixture
def pair(world, other, remote):
    """Two machines in step, with the instinct `a`."""
    world.add("a")
    world.json("sync", "--remote", remote, "--yes")
    other.json("init", "--from", remote)
    return world, other

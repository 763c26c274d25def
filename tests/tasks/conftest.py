import pytest

from tests.support.world import World


@pytest.fixture
def machines(tmp_path):
    """Two machines that sync through one remote."""
    one, other = World(tmp_path / "one"), World(tmp_path / "other")
    remote = tmp_path / "remote.git"
    one.git("init", "-q", "--bare", "-b", "main", remote, cwd=tmp_path)
    one.json("init")
    one.json("sync", "--remote", remote, "--yes")
    other.json("init", "--from", remote)
    return one, other

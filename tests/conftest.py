import pytest
from hypothesis import HealthCheck, settings

from tests.support.model import Model
from tests.support.world import World

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def world(tmp_path):
    return World(tmp_path)


@pytest.fixture
def store(world):
    """A world whose store exists."""
    world.json("init")
    return world


@pytest.fixture
def model(world):
    """A scripted model, turned on in `world`."""
    return Model(world)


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

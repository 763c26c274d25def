import gc
import os
import shutil
import tempfile

import pytest
from hypothesis import HealthCheck, settings

from tests.support.model import Model
from tests.support.world import World

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_RAM_DISK = "/dev/shm"
_ROOM_NEEDED = 4 << 30


def _has_ram_disk():
    if not os.access(_RAM_DISK, os.W_OK):
        return False
    runs_programs = not os.statvfs(_RAM_DISK).f_flag & os.ST_NOEXEC  # git hooks are programs
    return runs_programs and shutil.disk_usage(_RAM_DISK).free >= _ROOM_NEEDED


def pytest_configure():
    """Keep scratch files in memory, where a save's many fsyncs cost nothing. TMPDIR overrides this."""
    if "TMPDIR" not in os.environ and _has_ram_disk():
        tempfile.tempdir = _RAM_DISK


def pytest_collection_finish():
    """Spare the garbage collector from searching the modules and the collected tests over and over."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session", autouse=True)
def _free_ram_disk(request, tmp_path_factory):
    """Remove the scratch files from memory, unless a failure makes them worth a look."""
    yield
    folder = tmp_path_factory.getbasetemp()
    if folder.is_relative_to(_RAM_DISK) and not request.session.testsfailed:
        shutil.rmtree(folder, ignore_errors=True)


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

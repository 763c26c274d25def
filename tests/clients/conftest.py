import pytest

from tests.clients.rig import Rig, obstacle


def _rig(world, host):
    if reason := obstacle():
        pytest.skip(reason)
    rig = Rig(world, host)
    yield rig
    rig.close()


@pytest.fixture(params=["claude", "codex"])
def client(request, world):
    """Each real client in turn, on the machine of `world`."""
    yield from _rig(world, request.param)


@pytest.fixture
def claude(world):
    yield from _rig(world, "claude")


@pytest.fixture
def codex(world):
    yield from _rig(world, "codex")

import pytest

from tests.clients.rig import Rig, obstacle


@pytest.fixture
def start_client(world):
    """A function that puts a host's real client on the machine of `world`."""
    rigs = []

    def start(host):
        if reason := obstacle(host):
            pytest.skip(reason)
        rigs.append(Rig(world, host))
        return rigs[-1]

    yield start
    for rig in rigs:
        rig.close()


@pytest.fixture(params=["claude", "codex"])
def client(request, start_client):
    """Claude Code and Codex in turn."""
    return start_client(request.param)


@pytest.fixture
def claude(start_client):
    return start_client("claude")


@pytest.fixture
def codex(start_client):
    return start_client("codex")

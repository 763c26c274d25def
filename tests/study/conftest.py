import pytest

from tests.support.studying import Checkpoints


@pytest.fixture(scope="session")
def checkpoints(tmp_path_factory):
    return Checkpoints(tmp_path_factory.mktemp("example-study"))


@pytest.fixture
def study_at(checkpoints, world):
    """Put `world` at a point of the example study, and return the receipts of the saves that led there."""
    return lambda until=None: checkpoints.restore(world, until)

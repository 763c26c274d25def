import pytest


@pytest.fixture
def shop(world):
    """A project with one approved lesson."""
    world.add("use-uv", "Use uv.")
    return world

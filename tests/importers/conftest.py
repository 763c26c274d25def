import pytest


@pytest.fixture
def bring(world):
    """Import a text as a file in the project."""

    def run(text, *flags, name="team.yaml"):
        return world.json("import", world.write(world.project / name, text), *flags)

    return run

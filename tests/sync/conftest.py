import json
import shutil

import pytest

from ecc_git.text.digest import digest
from tests.support.world import World


@pytest.fixture
def remote(world):
    world.git("init", "-q", "--bare", "-b", "main", "remote.git", cwd=world.folder)
    return world.folder / "remote.git"


@pytest.fixture
def other(tmp_path):
    """A second machine, with a clone of the same project."""
    return World(tmp_path / "other")


@pytest.fixture(scope="session")
def synced_folder(tmp_path_factory):
    """The homes and the remote of `pair`, built once."""
    folder = tmp_path_factory.mktemp("synced")
    one, two, remote = World(folder), World(folder / "other"), folder / "remote.git"
    one.git("init", "-q", "--bare", "-b", "main", remote, cwd=folder)
    one.add("a")
    one.json("sync", "--remote", remote, "--yes")
    two.json("init", "--from", remote)
    return folder


@pytest.fixture
def pair(world, other, remote, synced_folder):
    """Two machines in step, with the instinct `a`."""
    for part in ("home", "other/home", "remote.git"):
        shutil.copytree(synced_folder / part, world.folder / part, symlinks=True, dirs_exist_ok=True)
    for machine in (world, other):
        git_dir = machine.store / ".git"
        for path in (git_dir / "config", *git_dir.glob("ecc/checkouts.json")):
            path.write_text(path.read_text().replace(str(synced_folder), str(world.folder)))
        state_file = git_dir / "ecc/sync.json"  # keyed by the remote's address
        [state] = json.loads(state_file.read_text()).values()
        state_file.write_text(json.dumps({digest(str(remote)): state}))
    return world, other

"""Makes a store to keep: `python -m tests.promises.fixture NAME`. A released one is never replaced."""

import sys
import tempfile
from pathlib import Path

from tests.promises import history
from tests.support.world import World

STORES = Path(__file__).with_name("stores")


def main(name):
    target = STORES / f"{name}.bundle"
    if target.exists():
        raise SystemExit(f"{target} exists, and is a promise. Give the new store another name.")
    with tempfile.TemporaryDirectory() as folder:
        world = World(Path(folder))
        history.live(world)
        if folder in world.git("log", "--patch", "--format=fuller"):
            raise SystemExit("The store holds a path of this machine.")
        STORES.mkdir(exist_ok=True)
        world.git("bundle", "create", target.absolute(), "HEAD", "main")


if __name__ == "__main__":
    main(sys.argv[1])

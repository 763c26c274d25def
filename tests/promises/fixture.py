"""Makes a store to keep: `python -m tests.promises.fixture NAME`. A released one is never replaced."""

import json
import sys
import tempfile
from pathlib import Path

from tests.promises import history
from tests.support.world import World

STORES = Path(__file__).with_name("stores")
FOLDER = "<folder>"


def main(name):
    target = STORES / f"{name}.bundle"
    if target.exists():
        raise SystemExit(f"{target} exists, and is a promise. Give the new store another name.")
    with tempfile.TemporaryDirectory() as folder:
        world = World(Path(folder))
        history.live(world)
        history.add_optional_fields(world)
        history.leave_waiting(world)
        if folder in world.git("log", "--patch", "--format=fuller"):
            raise SystemExit("The store holds a path of this machine.")
        STORES.mkdir(exist_ok=True)
        world.git("bundle", "create", target.absolute(), "HEAD", "main")
        target.with_suffix(".local.json").write_text(json.dumps(local_state(world), indent=1) + "\n")


def local_state(world):
    local = world.store / ".git/ecc"
    paths = sorted([local / "settings.json", *(local / "proposals").rglob("*.json")])
    return {
        path.relative_to(local).as_posix(): json.loads(path.read_text().replace(str(world.folder), FOLDER))
        for path in paths
    }


def restore_local_state(world, name):
    for path, state in json.loads((STORES / f"{name}.local.json").read_text()).items():
        world.write(f".git/ecc/{path}", json.dumps(state).replace(FOLDER, str(world.folder)))


if __name__ == "__main__":
    main(sys.argv[1])

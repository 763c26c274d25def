"""Keeps what a release writes on a machine: `python -m tests.promises.installs NAME BIN HOST...`.

BIN is the `bin` folder of an environment that holds that release. The files are its set-up of each host, and
the git hooks and git settings of its store.
"""

import gzip
import hashlib
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.promises.fixture import FOLDER, STORES
from tests.support.world import World

PYTHON, BIN = "<python>", "<bin>"
_IN_STORE = ("config", "hooks/*", "ecc/wired", "ecc/installs.json")


def main(name, programs, *hosts):
    target = STORES / f"{name}.installs.json.gz"
    if target.exists():
        raise SystemExit(f"{target} exists, and is a promise. Give the new files another name.")
    with tempfile.TemporaryDirectory() as folder:
        world = World(Path(folder))
        for host in hosts:
            subprocess.run([f"{programs}/ecc-git", "install", host, "--yes"], env=world.env, check=True)
        paths = [path for path in world.home.rglob("*") if not path.is_relative_to(world.home / ".local")]
        paths += [path for pattern in _IN_STORE for path in (world.store / ".git").glob(pattern)]
        texts = {
            path.relative_to(world.home).as_posix(): path.read_text("utf-8")
            for path in sorted(paths)
            if path.is_file() and path.suffix != ".sample"
        }
    files = _with_hashes(texts, {_hash(text): _hash_mark(path) for path, text in texts.items()})
    for path, text in files.items():
        text = re.sub(rf"{re.escape(programs)}/python[\d.]*", PYTHON, text)
        files[path] = text.replace(programs, BIN).replace(folder, FOLDER)
    target.write_bytes(gzip.compress(json.dumps({"hosts": hosts, "files": files}).encode(), mtime=0))


def kept(name):
    return json.loads(gzip.decompress((STORES / f"{name}.installs.json.gz").read_bytes()))


def restore(world, name):
    """Write the files as that release would write them for this environment, and return their paths."""
    texts = kept(name)["files"]
    for mark, value in ((PYTHON, sys.executable), (BIN, Path(sys.executable).parent), (FOLDER, world.folder)):
        texts = {path: text.replace(mark, str(value)) for path, text in texts.items()}
    files = _with_hashes(texts, {_hash_mark(path): _hash(text) for path, text in texts.items()})
    for path, text in files.items():
        world.write(world.home / path, text).chmod(0o755 if text.startswith("#!") else 0o644)
    return [world.home / path for path in files]


def _with_hashes(texts, replacements):
    """A receipt holds the hash of each installed text, which depends on the paths in that text."""
    found = re.compile("|".join(map(re.escape, replacements)))
    return {path: found.sub(lambda match: replacements[match[0]], text) for path, text in texts.items()}


def _hash(text):
    return hashlib.sha256(text.encode()).hexdigest()


def _hash_mark(path):
    return f"<hash of {path}>"


if __name__ == "__main__":
    main(*sys.argv[1:])

"""A passing repository that reads the store's objects and adds nothing to them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ecc_git.core import files, git
from ecc_git.store.setup import PLAIN_FORMATS
from ecc_git.store.store import Store

FOLDER = "scratch"


@contextmanager
def scratch_repository(store: Store, *, bare: bool = False) -> Iterator[Path]:
    """The caller holds sync.lock. With a work tree, it reaches remotes by the store's own git settings."""
    folder = store.local(FOLDER).absolute()
    own, git_dir = store.root.absolute() / ".git", folder if bare else folder / ".git"
    files.remove_tree(folder)
    try:
        options = ["-q", "--template=", "-b", "unborn", *["--bare"] * bare]
        git.run(store.root, "init", *options, str(folder), env=git.environment(**PLAIN_FORMATS))
        files.replace(git_dir / "objects/info/alternates", os.fsencode(own / "objects") + b"\n", sync=False)
        if not bare:
            git.run(folder, "config", "--local", "include.path", str(own / "config"))
        yield folder
    finally:
        files.remove_tree(folder)


def take_objects(store: Store, folder: Path, tips: list[str]) -> None:
    """Copy into the store what these reach and it lacks. No ref moves."""
    wanted = "".join(f"{tip}\n" for tip in tips).encode()
    pack = str(store.root.absolute() / ".git/objects/pack/pack")
    git_dir = folder / ".git" if (folder / ".git").exists() else folder
    had = f"^{store.head}\n".encode()
    git.run(folder, f"--git-dir={git_dir}", "pack-objects", "-q", "--revs", pack, stdin=wanted + had)

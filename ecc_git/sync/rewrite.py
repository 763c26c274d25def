"""Rewriting history without a secret, in a scratch repository that borrows the store's objects.

git-filter-repo does the work, in a child process that runs this module and reads the secret on stdin.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pygit2

from ecc_git.core import files, git, utf8
from ecc_git.core.errors import EccError
from ecc_git.store.setup import PLAIN_FORMATS
from ecc_git.store.store import Store
from ecc_git.sync import epochs
from ecc_git.sync.leak import Leak

SCRATCH = "scratch"
# Every commit stays, even one that ends up empty: other clones and `This reverts` lines name them.
_OPTIONS = ["--force", "--quiet", "--partial", "--prune-empty=never", "--prune-degenerate=never"]
_DROPPED_HEADERS = (b"\ngpgsig", b"\nencoding ", b"\nmergetag ")  # filter-repo removes these from a commit


@contextmanager
def scratch_repository(store: Store, *, bare: bool = False) -> Iterator[Path]:
    """Yield a temporary repository that reads the store's objects. The caller must hold sync.lock.

    Unless it is bare, it includes the store's git config, and so reaches remotes in the same way.
    """
    folder = store.local(SCRATCH).absolute()
    own, git_dir = store.root.absolute() / ".git", folder if bare else folder / ".git"
    files.remove_tree(folder)
    try:
        options = ["-q", "--template=", "-b", "unborn", *["--bare"] * bare]
        git.run(store.root, "init", *options, str(folder), env=git.environment(**PLAIN_FORMATS))
        files.replace(git_dir / "objects/info/alternates", os.fsencode(own / "objects") + b"\n", sync=False)
        if shallow := files.read_bytes(own / "shallow"):  # git must know where the borrowed history ends
            files.replace(git_dir / "shallow", shallow, sync=False)
        if not bare:
            git.run(folder, "config", "--local", "include.path", str(own / "config"))
        yield folder
    finally:
        files.remove_tree(folder)


def take_objects(store: Store, folder: Path, tips: list[str]) -> None:
    """Copy the objects that `tips` reach from the scratch repository into the store. No ref moves."""
    wanted = "".join(f"{tip}\n" for tip in tips).encode()
    pack = str(store.root.absolute() / ".git/objects/pack/pack")
    git_dir = folder / ".git" if (folder / ".git").exists() else folder
    had = f"^{store.head}\n".encode()
    git.run(folder, f"--git-dir={git_dir}", "pack-objects", "-q", "--revs", pack, stdin=wanted + had)


def rewrite(store: Store, leak: Leak, tips: dict[str, str]) -> dict[str, str]:
    """Rewrite the history of these refs and return their new targets. No ref of the store moves."""
    with scratch_repository(store, bare=True) as folder:
        env = git.environment(GIT_DIR=str(folder))
        names = {ref: leak.scrub_name(ref) for ref in tips}
        commands = "".join(f"create {names[ref]} {target}\n" for ref, target in tips.items())
        git.run(folder, "update-ref", "--stdin", stdin=commands.encode(), env=env)
        command = [sys.executable, "-P", "-m", __name__]
        done = subprocess.run(command, input=pickle.dumps(leak), cwd=folder, env=env, capture_output=True)
        if done.returncode:
            reason = utf8.decode(leak.scrub(done.stderr)).strip()[-600:]
            hint = "Nothing was changed. Check the store with `git fsck`, then retry."
            raise EccError("rewrite-failed", f"git-filter-repo failed: {reason}", hint)
        references = pygit2.Repository(folder).references
        rewritten = {ref: str(references[name].target) for ref, name in names.items()}
        take_objects(store, folder, list(rewritten.values()))
    return rewritten


def _main() -> None:
    import git_filter_repo  # type: ignore[import-untyped]

    leak: Leak = pickle.load(sys.stdin.buffer)
    repo = pygit2.Repository(".")
    changed: set[int] = set()  # filter-repo's numbers of blobs and commits

    def scrub_blob(blob: Any, _: object) -> None:
        if leak.is_in(blob.data):
            blob.data = leak.scrub(blob.data)
            changed.add(blob.id)

    def scrub_commit(commit: Any, _: object) -> None:
        original = commit.original_id.decode()
        raw = repo[original].read_raw()
        loses_header = any(header in raw for header in _DROPPED_HEADERS)
        differs = loses_header or leak.is_in(raw) or not changed.isdisjoint(commit.parents)
        for change in commit.file_changes:
            differs = differs or change.blob_id in changed or leak.is_in(change.filename)
            change.filename = leak.scrub(change.filename)
        if differs:
            changed.add(commit.id)
            commit.message = epochs.add_was_trailer(commit.message, original)

    git_filter_repo.RepoFilter(
        git_filter_repo.FilteringOptions.parse_args(_OPTIONS),
        blob_callback=scrub_blob,
        commit_callback=scrub_commit,
        message_callback=leak.scrub,
        name_callback=leak.scrub,
        email_callback=leak.scrub,
    ).run()


if __name__ == "__main__":
    _main()

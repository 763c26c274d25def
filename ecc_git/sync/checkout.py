"""Checking that the store is in a state to be synced or purged: on its own branch, with its history."""

import shlex

from pygit2 import Repository
from pygit2.enums import RepositoryState

from ecc_git.core import files, git
from ecc_git.core.errors import EccError
from ecc_git.store.store import Store
from ecc_git.store.transaction import begin

_SETTING = "ecc-git.branch"
_USUAL_NAMES = ("main", "master", "trunk")


def require_own_branch(store: Store) -> str:
    """Return the name of the store's own branch. Refuse if git is busy, or has anything else checked out."""
    repo = store.repo
    if repo.head_is_detached or repo.state() != RepositoryState.NONE:
        with begin(store):  # this refuses, and names the operation or the detached HEAD
            pass
    current = str(repo.references["HEAD"].target).removeprefix("refs/heads/")
    own = _own_branch(store, current)
    if own == current:
        return current
    in_store = f"git -C {shlex.quote(str(store.root))}"
    choose = f"`{in_store} config {_SETTING} {shlex.quote(current)}`"
    if own is None:
        message = f"The store has several branches, and {current} may be a side branch."
        raise EccError("side-branch", message, f"If it is the store's own branch, run {choose}.")
    message = f"The store is on the side branch {current}, and its own branch is {own}."
    hint = f"Run `{in_store} switch {shlex.quote(own)}`, and merge what you want to keep."
    raise EccError("side-branch", message, f"{hint} To make {current} its own branch, run {choose}.")


def remember_own_branch(store: Store, name: str) -> None:
    if _setting(store.repo, _SETTING) != name:
        git.run(store.root, "config", "--local", _SETTING, name)


def _own_branch(store: Store, current: str) -> str | None:
    """Return the remembered branch. Failing that, narrow the branches down until one is left."""
    repo = store.repo
    names, remembered = list(repo.branches.local), _setting(repo, _SETTING)
    tracking = [name for name in names if _setting(repo, f"branch.{name}.merge")]
    if remembered in (*names, current) or (remembered and not tracking):  # a renamed branch still tracks
        return remembered
    names = tracking if remembered else names or [current]
    original = [name for name in names if not _was_branched_off(store, name)]
    for preferred in (original, _USUAL_NAMES, tracking, *([name] for name in _USUAL_NAMES)):
        names = [name for name in names if name in preferred] or names
    return names[0] if len(names) == 1 else None


def _was_branched_off(store: Store, name: str) -> bool:
    first_entry = files.read_text(store.root / ".git/logs/refs/heads" / name).partition("\n")[0]
    return "\tbranch: Created from" in first_entry and not first_entry.endswith(f"origin/{name}")


def _setting(repo: Repository, key: str) -> str | None:
    return repo.config[key] if key in repo.config else None  # noqa: SIM401 (a Config has no `get`)


def refuse_shallow(store: Store) -> None:
    if shallow := store.missing_history():
        raise shallow

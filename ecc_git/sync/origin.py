"""What this machine knows of the remote that it syncs with."""

from typing import NamedTuple

from ecc_git.core import files, git
from ecc_git.store.store import Store
from ecc_git.text.digest import digest

_STATE = "sync.json"


class Known(NamedTuple):
    commit: str | None  # the remote's, when we last agreed with it
    may_push: bool


def configured_url(store: Store) -> str | None:
    return git.ask(store.root, "config", "--local", "--get", "remote.origin.url") if store.exists else None


def known(store: Store, url: str) -> Known:
    if state := files.read_state(store.local(_STATE)).get(digest(url)):
        return Known(*state)
    return Known(None, False)


def agreed(store: Store, url: str) -> Known:
    """The same, without a commit that a purge has dropped."""
    found = known(store, url)
    return found if found.commit and found.commit in store.repo else found._replace(commit=None)


def remember(store: Store, url: str, branch: str, now: Known) -> None:
    """Also in git's own terms, so that plain `git pull` and `git push` work."""
    if known(store, url) == now and configured_url(store) == url:
        return
    files.write_state(
        store.local(_STATE), files.read_state(store.local(_STATE)) | {digest(url): now}, sync=True
    )
    own = git.ask(store.root, "branch", "--show-current")
    wanted = {
        "remote.origin.url": url,
        "remote.origin.fetch": "+refs/heads/*:refs/remotes/origin/*",
        f"branch.{own}.remote": "origin",
        f"branch.{own}.merge": f"refs/heads/{branch}",
    }
    if configured_url(store) != url or git.ask(store.root, "config", f"branch.{own}.merge") is None:
        for key, value in wanted.items():
            git.run(store.root, "config", "--local", "--replace-all", key, value)
    if now.commit:
        git.ask(store.root, "update-ref", f"refs/remotes/origin/{branch}", now.commit)

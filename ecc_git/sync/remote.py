"""A git remote, reached through the git program so that the user's credentials and ssh set-up work."""

import os
import re
import sys
from pathlib import Path
from typing import NamedTuple

from pygit2 import Tree

from ecc_git.core import files, git
from ecc_git.core.errors import EccError
from ecc_git.records.manifest import MANIFEST, read_manifest
from ecc_git.records.problems import Fault
from ecc_git.sessions.project import without_credentials
from ecc_git.store import objects
from ecc_git.store.store import Store, check_format
from ecc_git.text.digest import digest
from ecc_git.text.phrases import one_line
from ecc_git.text.secrets import redact

INCOMING = "refs/ecc/incoming"
_FORGE_STARTERS = {"README.md", "LICENSE", ".gitignore", ".gitattributes"}
_UNATTENDED_SECONDS = 120
_LOGIN = re.compile(
    r"authentication|permission denied|could not read (username|password)|error: 40[13]|access denied", re.I
)
_NOISE = re.compile(r"^hint:.*|^(?:(?:remote|error|fatal): *)+", re.MULTILINE)
_RACE = re.compile(
    r"fetch first|non-fast-forward|cannot lock ref|failed to update ref|incorrect old value|stale info"
)
_STATE = "sync.json"


class Overtaken(EccError):
    """Someone else pushed first."""


class Tip(NamedTuple):
    branch: str
    commit: str | None  # None where the branch does not exist yet


class SyncState(NamedTuple):
    commit: str | None  # the remote's, when we last usable_state with it
    may_push: bool


def checked_url(url: str) -> str:
    """A folder is made absolute, since git runs elsewhere."""
    if not url.strip() or url.startswith("-"):
        raise EccError("bad-url", f"{url!r} is no address of a repository.", "Give a git URL or a folder.")
    is_url = ":" in url.partition("/")[0] and not os.path.exists(url)
    return url if is_url else os.path.abspath(os.path.expanduser(url))


class Remote:
    def __init__(self, folder: Path, url: str) -> None:
        self.folder = folder
        self.url = url
        self.shown = without_credentials(url)

    def tip(self, branch: str | None = None, preferred: str = "main") -> Tip:
        """Of `branch`; without one, of `preferred` if the remote has it, or else of its default."""
        rows = [
            line.split("\t")
            for line in self._run("ls-remote", "--symref", self.url, "HEAD", "refs/heads/*")[0].splitlines()
        ]
        heads = {
            ref.removeprefix("refs/heads/"): commit for commit, ref in rows if ref.startswith("refs/heads/")
        }
        default = next(
            (value.removeprefix("ref: refs/heads/") for value, _ in rows if value.startswith("ref: ")), ""
        )
        own = [name for name in heads if not name.startswith("ecc-git/")]
        name = branch or next(
            (name for name in (preferred, default, "main", *own) if name in heads), preferred or "main"
        )
        return Tip(name, heads.get(name))

    def refs(self, pattern: str) -> str:
        return self._run("ls-remote", self.url, pattern)[0]

    def fetch(self, branch: str, ref: str = INCOMING) -> str:
        """Returns the commit, which may be newer than the one that `tip` saw."""
        options = ["-q", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules"]
        for git_dir in (self.folder, self.folder / ".git"):  # only a fetch of ours that was killed leaves it
            files.remove(git_dir / f"{ref}.lock")
        self._run("fetch", *options, self.url, f"+refs/heads/{branch}:{ref}")
        return git.run(self.folder, "rev-parse", ref).decode().strip()

    def push(self, refspec: str, *options: str) -> str:
        """Returns what the server said."""
        return self._run("push", "--no-follow-tags", *options, self.url, refspec)[1]

    def check_store(self, tree: Tree) -> None:
        """Refuses what is no store, or of a newer format. A repository that a forge has just made passes."""
        file = objects.read(tree, MANIFEST)
        if file is None and {entry.name for entry in tree} <= _FORGE_STARTERS:
            return
        try:
            manifest = read_manifest(file.data if file else b"")
        except Fault:
            hint = "Give the address of a store, or of an empty repository."
            raise EccError("not-a-store", f"{self.shown} has no valid {MANIFEST}.", hint) from None
        check_format(self.shown, manifest["format"])

    def _run(self, *arguments: str) -> tuple[str, str]:
        attended = sys.stdin is not None and sys.stdin.isatty()
        quiet = (
            {}
            if attended
            else {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "SSH_ASKPASS_REQUIRE": "never"}
        )
        running = git.Running(self.folder, *arguments, env=git.environment(LC_ALL="C", **quiet))
        try:
            output = running.finish(timeout=None if attended else _UNATTENDED_SECONDS)
        except git.GitFailed as error:
            raise self._explained(redact(error.output.replace(self.url, self.shown))) from None
        return output.decode(errors="replace"), running.messages

    def _explained(self, output: str) -> EccError:
        said = one_line(_NOISE.sub("", output))[-600:]
        if _RACE.search(output):
            return Overtaken(
                "push-race", f"{self.shown} keeps getting other commits.", "Nothing is lost. Try again."
            )
        if _LOGIN.search(output):
            hint = "Nothing is lost. Make `git ls-remote` work for that address, then retry."
            return EccError("login-refused", f"{self.shown} refused the login: {said}", hint)
        if "rejected" in output:
            return EccError(
                "push-refused", f"{self.shown} refused the push: {said}", "Nothing is lost. Check its rules."
            )
        hint = "Nothing is lost. Check the address and the network, then retry."
        return EccError("unreachable", f"{self.shown} cannot be reached: {said}", hint)


def configured_url(store: Store) -> str | None:
    return git.ask(store.root, "config", "--local", "--get", "remote.origin.url") if store.exists else None


def read_state(store: Store, url: str) -> SyncState:
    if state := files.read_state(store.local(_STATE)).get(digest(url)):
        return SyncState(*state)
    return SyncState(None, False)


def usable_state(store: Store, url: str) -> SyncState:
    """The same, without a commit that a purge has dropped."""
    found = read_state(store, url)
    return found if found.commit and found.commit in store.repo else found._replace(commit=None)


def save_state(store: Store, url: str, branch: str, now: SyncState) -> None:
    """Also in git's own terms, so that plain `git pull` and `git push` work."""
    if read_state(store, url) == now and configured_url(store) == url:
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

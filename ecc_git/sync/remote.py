"""Git remotes, and what this machine remembers of its last sync with each.

Remotes are reached through the git program, so that the user's credentials and ssh setup work.
"""

import os
import re
import sys
from pathlib import Path
from typing import NamedTuple

from pygit2 import Tree

from ecc_git.core import files, git, utf8
from ecc_git.core.errors import EccError
from ecc_git.records.manifest import MANIFEST, read_manifest
from ecc_git.records.problems import Fault
from ecc_git.sessions.project import without_credentials
from ecc_git.store import objects
from ecc_git.store.repository import check_format
from ecc_git.store.store import Store
from ecc_git.text.digest import digest
from ecc_git.text.phrases import one_line
from ecc_git.text.secrets import redact

INCOMING = "refs/ecc/incoming"
_FORGE_STARTERS = {"README.md", "LICENSE", ".gitignore", ".gitattributes"}
_UNATTENDED_SECONDS = 120
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "SSH_ASKPASS_REQUIRE": "never"}
_LOGIN = re.compile(
    r"authentication|permission denied|could not read (username|password)|error: 40[13]|access denied", re.I
)
_NOISE = re.compile(r"^hint:.*|^(?:(?:remote|error|fatal): *)+", re.MULTILINE)
_RACE = re.compile(
    r"fetch first|non-fast-forward|cannot lock ref|failed to update ref|incorrect old value|stale info"
)
_UNREACHABLE = re.compile(
    r"could not resolve|unable to (access|connect|look up)|connection|network|timed out|no answer in|hung up"
    r"|early eof|rpc failed|could not read from remote|not found|does not (exist|appear to be)"
    r"|is this a git repository|remote helper",
    re.I,
)
_LOCAL = re.compile(r"safe\.(bareRepository|directory)|no space left|bad config", re.I)
_SHALLOW_SOURCE = "shallow roots are not allowed"
_STATE = "sync.json"


class PushRace(EccError):
    """Another machine pushed to the branch first."""


class Tip(NamedTuple):
    branch: str
    commit: str | None  # None where the branch does not exist yet


class SyncState(NamedTuple):
    commit: str | None  # the remote's tip at the last sync
    may_push: bool  # whether the user has approved pushing to this remote


def checked_url(url: str) -> str:
    """Validate a remote's address. A folder is made absolute, because git runs in another directory."""
    if not url.strip() or url.startswith("-"):
        raise EccError("bad-url", f"{url!r} is not a repository address.", "Give a git URL or a folder.")
    is_url = ":" in url.partition("/")[0] and not os.path.exists(url)
    return url if is_url else os.path.abspath(os.path.expanduser(url))


class Remote:
    def __init__(self, folder: Path, url: str) -> None:
        self.folder = folder
        self.url = url
        self.shown = without_credentials(url)

    def tip(self, branch: str | None = None, preferred: str = "main") -> Tip:
        """Return the tip of `branch`, or else of `preferred` if it exists, or else of the default branch."""
        listing = self._run("ls-remote", "--symref", self.url, "HEAD", "refs/heads/*")[0]
        heads = {name: commit for commit, name in re.findall(r"(?m)^(\w+)\trefs/heads/(.+)$", listing)}
        default = re.findall(r"(?m)^ref: refs/heads/(.+)\t", listing)[:1]
        unshared = [name for name in heads if not name.startswith("ecc-git/")]
        existing = (name for name in (preferred, *default, "main", *unshared) if name in heads)
        name = branch or next(existing, preferred or "main")
        return Tip(name, heads.get(name))

    def refs(self, pattern: str) -> str:
        return self._run("ls-remote", self.url, pattern)[0]

    def fetch(self, branch: str, ref: str = INCOMING) -> str:
        """Fetch a branch into `ref` and return its commit, which may be newer than the one that `tip` saw."""
        options = ["-q", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules"]
        for git_dir in (self.folder, self.folder / ".git"):  # a killed fetch may have left its lock
            files.remove(git_dir / f"{ref}.lock")
        messages = self._run("fetch", *options, self.url, f"+refs/heads/{branch}:{ref}")[1]
        if _SHALLOW_SOURCE in messages:  # git only warns, and leaves the ref as it was
            raise self._explain_failure(messages)
        return git.text(self.folder, "rev-parse", ref).strip()

    def push(self, refspec: str, *options: str) -> str:
        """Push, and return the messages of git and the server."""
        return self._run("push", "--no-follow-tags", *options, self.url, refspec)[1]

    def check_store(self, tree: Tree) -> None:
        """Refuse a tree that is not a store or has a newer format. A forge's starter files are accepted."""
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
        quiet = {} if attended else _NO_PROMPTS
        running = git.Running(self.folder, *arguments, env=git.environment(LC_ALL="C", **quiet))
        try:
            output = running.finish(timeout=None if attended else _UNATTENDED_SECONDS)
        except git.GitFailed as error:
            raise self._explain_failure(redact(error.output.replace(self.url, self.shown))) from None
        return utf8.decode(output), running.messages

    def _explain_failure(self, output: str) -> EccError:
        reason = one_line(_NOISE.sub("", output))[-600:]
        if _SHALLOW_SOURCE in output:
            hint = "Run `git fetch --unshallow` there, or give the address of a full repository."
            return EccError("shallow-clone", f"{self.shown} is a shallow clone.", hint)
        if _RACE.search(output):
            hint = "Nothing is lost. Try again."
            return PushRace("push-race", f"{self.shown} keeps getting other commits.", hint)
        if _LOGIN.search(output):
            hint = "Nothing is lost. Make `git ls-remote` work for that address, then retry."
            return EccError("login-refused", f"{self.shown} refused the login: {reason}", hint)
        if "rejected" in output:
            hint = "Nothing is lost. Check the remote's push rules."
            return EccError("push-refused", f"{self.shown} refused the push: {reason}", hint)
        if _LOCAL.search(output) or not _UNREACHABLE.search(output):
            hint = "Nothing is lost. Fix what git reports, then retry."
            return EccError("git-failed", f"git failed while working with {self.shown}: {reason}", hint)
        hint = "Nothing is lost. Check the address and the network, then retry."
        return EccError("unreachable", f"{self.shown} cannot be reached: {reason}", hint)


def configured_url(store: Store) -> str | None:
    return git.ask(store.root, "config", "--local", "--get", "remote.origin.url") if store.exists else None


class Origin(Remote):
    """The remote that the user's own store syncs with."""

    def __init__(self, store: Store, url: str) -> None:
        super().__init__(store.root, url)
        self.store = store

    @property
    def saved_state(self) -> SyncState:
        return SyncState(*files.read_state(self.store.local(_STATE)).get(digest(self.url)) or (None, False))

    @property
    def state(self) -> SyncState:
        """Return the saved state, leaving out its commit if a purge has since removed that commit."""
        saved = self.saved_state
        return saved if saved.commit and saved.commit in self.store.repo else saved._replace(commit=None)

    def save_state(self, branch: str, state: SyncState) -> None:
        """Save the state, and configure `origin` so that plain `git pull` and `git push` work too."""
        path, is_configured = self.store.local(_STATE), configured_url(self.store) == self.url
        if is_configured and state == self.saved_state:
            return
        files.write_state(path, files.read_state(path) | {digest(self.url): state}, sync=True)
        section = f"branch.{git.ask(self.folder, 'branch', '--show-current')}"
        wanted = {
            "remote.origin.url": self.url,
            "remote.origin.fetch": "+refs/heads/*:refs/remotes/origin/*",
            f"{section}.remote": "origin",
            f"{section}.merge": f"refs/heads/{branch}",
        }
        if not is_configured or git.ask(self.folder, "config", f"{section}.merge") is None:
            for key, value in wanted.items():
                git.run(self.folder, "config", "--local", "--replace-all", key, value)
        if state.commit:
            git.ask(self.folder, "update-ref", f"refs/remotes/origin/{branch}", state.commit)

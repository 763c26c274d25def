"""What a repository has now, and which change removed or renamed what it had before."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ecc_git.core import git, utf8

UNCOMMITTED = ""  # stands in for a commit's hash
_MOST_COMMITS = 10_000
_MOST_VERSIONS = 1_000
_MOST_RENAMES = 8
_RAW = re.compile(r"([0-9a-f]{40,64})\0|:\d+ \d+ (\w+) (\w+) (?:(R)\d+\0([^\0]*)|(\w)\d*)\0([^\0]*)\0")


class Change(NamedTuple):
    commit: str
    status: str  # git's letter: A, D, M or R
    path: str
    new_path: str  # differs from `path` only in a rename
    old_blob: str
    new_blob: str


class Edit(NamedTuple):
    commit: str
    path: str
    before: str
    after: str


class Removal(NamedTuple):
    commit: str
    name: str
    new_name: str | None = None


class Repository:
    """Answers for many paths at once, so that the number of git calls does not grow with them."""

    def __init__(self, root: str) -> None:
        self.root = root
        listed = git.split(self._git("ls-files", "-z", "--cached", "--others", "--exclude-standard"))
        self.uncommitted = self._changes("diff", "--no-abbrev", "-M", "HEAD", "--")
        self.files = set(listed) - {change.path for change in self.uncommitted if change.status == "D"}
        self.paths = {path for file in self.files for path in _with_folders(file.rstrip("/"))}
        self.endings = _by_ending(self.paths)
        self._commit_changes = {UNCOMMITTED: self.uncommitted}

    def has(self, path: str) -> bool:
        """Say whether a path exists. A folder that git dropped may linger on disk, holding only caches."""
        whole = os.path.join(self.root, path)
        if path in self.paths or os.path.isfile(whole) or os.path.islink(whole):
            return True
        return os.path.isdir(whole) and set(os.listdir(whole)) != {"__pycache__"}

    def is_outside(self, path: str) -> bool:
        """Say whether a path leaves the repository, or lies in a submodule or behind a link."""
        folders = list(_with_folders(path))[1:]
        return path.startswith("..") or any(
            name in self.files or f"{name}/" in self.files for name in folders
        )

    def read(self, path: str) -> str:
        try:
            with open(os.path.join(self.root, path), "rb") as file:
                return utf8.decode(file.read())
        except OSError:
            return ""

    def ignored(self, paths: Iterable[str]) -> set[str]:
        spellings = [f"./{path}{end}" for path in paths if not self.is_outside(path) for end in ("", "/")]
        listed = self._git("check-ignore", "--no-index", "-z", "--stdin", stdin=git.join(spellings))
        return {posixpath.normpath(path) for path in git.split(listed)}

    @cached_property
    def deleted(self) -> dict[str, str]:
        """Map each file and folder that lost anything to the latest commit in which it did."""
        past = self._changes("diff-tree", "--stdin", "-r", "--diff-filter=D", stdin=self._commits)
        lost = [change for change in self.uncommitted if change.status in "DR"] + past
        return {path: change.commit for change in reversed(lost) for path in _with_folders(change.path)}

    @cached_property
    def deleted_endings(self) -> dict[str, list[str]]:
        return _by_ending(self.deleted)

    def removals(self, paths: Iterable[str]) -> dict[str, Removal]:
        """Return how each deleted path went, following its renames to the name that it has now."""
        found = {path: Removal(self.deleted[path], path) for path in paths}
        following = {path: path for path in found}
        for _ in range(_MOST_RENAMES):
            self._load({self.deleted[path] for path in following.values()})
            moved = {first: self._renamed(last) for first, last in following.items()}
            for first, last in moved.items():
                if last and self.has(last):
                    found[first] = found[first]._replace(new_name=last)
            following = {
                first: last for first, last in moved.items() if last in self.deleted and not self.has(last)
            }
        return found

    def edits(self, names: Iterable[str]) -> list[Edit]:
        """Return the changes to files with these names, in any folder, the latest first."""
        patterns = [f":(glob)**/{name}" for name in names]
        changes = self._changes("diff", "--no-abbrev", "--no-renames", "HEAD", "--", *patterns)
        changes += self._changes("diff-tree", "--stdin", "-r", "--", *patterns, stdin=self._commits)
        changes = [change for change in changes if change.status != "A"][:_MOST_VERSIONS]
        texts = self.texts(blob for change in changes for blob in (change.old_blob, change.new_blob))
        return [
            Edit(commit, path, texts[old], texts[new] if commit else self.read(path))
            for commit, _, path, _, old, new in changes
        ]

    def texts(self, objects: Iterable[str]) -> dict[str, str]:
        """Return the text of each blob, or an empty text if git does not have the blob."""
        found = dict.fromkeys(objects, "")
        request = os.fsencode("".join(f"{name}\n" for name in found))
        output = self._git("cat-file", "--batch", stdin=request) if found else b""
        position = 0
        for name in found if output else ():
            end = output.index(b"\n", position)
            size = output[position:end].split()[-1]
            position = end + 1
            if size.isdigit():
                found[name] = utf8.decode(output[position : position + int(size)])
                position += int(size) + 1
        return found

    def describe(self, commits: Iterable[str]) -> dict[str, str]:
        """Return the words that name each commit in a message."""
        found = {UNCOMMITTED: "a change that is not committed yet"}
        if request := "".join(f"{commit}\n" for commit in set(commits) if commit):
            options = (
                "--no-walk",
                "--stdin",
                "--no-show-signature",
                "-z",
                '--format=%H commit %h ("%s", %as)',
            )
            for row in utf8.decode(self._git("log", *options, stdin=request.encode())).split("\0")[:-1]:
                commit, _, found[commit] = row.partition(" ")
        return found

    @cached_property
    def _commits(self) -> bytes:
        return self._git("rev-list", "--no-merges", f"--max-count={_MOST_COMMITS}", "HEAD", "--")

    def _load(self, commits: set[str]) -> None:
        if wanted := commits - self._commit_changes.keys():
            self._commit_changes |= {commit: [] for commit in wanted}
            request = "".join(f"{commit}\n" for commit in wanted).encode()
            for change in self._changes("diff-tree", "--stdin", "-r", "-M", "-l1000", stdin=request):
                self._commit_changes[change.commit].append(change)

    def _renamed(self, path: str) -> str:
        """Return a path's next name, or nothing. A folder goes where most of its files went."""
        changes = self._commit_changes[self.deleted[path]]
        inside = [change for change in changes if f"{change.path}/".startswith(f"{path}/")]
        places = Counter(
            change.new_path.removesuffix(change.path[len(path) :])
            for change in inside
            if change.status == "R" and change.new_path.endswith(change.path[len(path) :])
        )
        return next((place for place, count in places.items() if count * 2 > len(inside)), "")

    def _changes(self, command: str, *arguments: str, stdin: bytes = b"") -> list[Change]:
        changes = []
        commit = UNCOMMITTED
        output = os.fsdecode(self._git(command, "--raw", "-z", "--relative", *arguments, stdin=stdin))
        for header, old, new, renamed, source, status, path in _RAW.findall(output):
            commit = header or commit
            if not header:
                changes.append(Change(commit, renamed or status, source or path, path, old, new))
        return changes

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        """Run a query. With no repository or no commit there is no evidence, and so no finding."""
        offline = git.environment(GIT_NO_LAZY_FETCH="1", GIT_ALLOW_PROTOCOL="")  # for partial clones
        try:
            return git.run(self.root, *arguments, stdin=stdin, env=offline)
        except git.GitFailed:
            return b""


def _with_folders(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]


def _by_ending(paths: Iterable[str]) -> dict[str, list[str]]:
    """Index paths by each way to shorten them: `a/b/c` is found under `b/c` and `c` too."""
    found: dict[str, list[str]] = {}
    for path in paths:
        ending = path
        while ending:
            found.setdefault(ending, []).append(path)
            ending = ending.partition("/")[2]
    return found

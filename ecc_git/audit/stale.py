"""Paths and tasks that an instruction file names, and that git shows were removed or renamed.

A name that history never had is not reported. Most such names are examples, outputs or other projects' files.
"""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from ecc_git.audit import tasks
from ecc_git.audit.mentions import Mention, mentions_in
from ecc_git.audit.removals import Removal, Repository
from ecc_git.hosts.loading import LOADINGS
from ecc_git.instructions.files import InstructionFile

_GENERATED = re.compile(
    r"(?:^(?:build|target|coverage)|(?:^|/)(?:node_modules|dist|generated|\.v?env))(?:/|$)"
)
# An instruction file in such a folder is about the project that will be made from the folder.
_TEMPLATE = re.compile(r"(?:^|[/_-])(?:templates?|scaffolds?|fixtures?|testdata|examples?)_*/")
_INSTRUCTION_NAMES = {name for loading in LOADINGS.values() for name in loading.nested}


class Stale(NamedTuple):
    file: InstructionFile
    line: int
    written: str
    message: str
    replacement: str | None
    is_renamed: bool


class _Gone(NamedTuple):
    file: InstructionFile
    mention: Mention
    removal: Removal
    replacement: str | None = None
    is_guess: bool = False  # the text may mean another thing of the same name


_Named = list[tuple[InstructionFile, Mention]]


def stale_references(worktree: str, files: Sequence[InstructionFile]) -> list[Stale]:
    """Return the stale names in a project's files. Files from outside the project are skipped."""
    own = [file for file in files if not file.name.startswith(("~/", "/"))]
    named = [(file, mention) for file in own for mention in mentions_in(file.text)]
    if not worktree or not named:
        return []
    repository = Repository(os.path.realpath(worktree))
    gone = list(_gone_paths(repository, [(file, mention) for file, mention in named if not mention.call]))
    for kind in tasks.MANIFESTS:
        if called := [
            (file, mention) for file, mention in named if mention.call and mention.call.kind == kind
        ]:
            gone += _TaskFinder(repository, kind).gone(called)
    gone = _without_doubtful(repository, gone)
    commits = repository.describe(item.removal.commit for item in gone)
    found = {
        (item.file.name, item.mention.line, item.mention.written): _stale(item, commits) for item in gone
    }
    return sorted(found.values(), key=lambda stale: (own.index(stale.file), stale.line))


def _stale(gone: _Gone, commits: dict[str, str]) -> Stale:
    mention, removal = gone.mention, gone.removal
    subject = f"The {mention.call.kind if mention.call else 'path'} `{removal.name}`"
    message = f"{subject} was removed in {commits[removal.commit]}."
    if removal.new_name:
        message = f"{subject} was renamed in {commits[removal.commit]}, and is now `{removal.new_name}`."
    return Stale(gone.file, mention.line, mention.written, message, gone.replacement, bool(removal.new_name))


def _without_doubtful(repository: Repository, gone: list[_Gone]) -> list[_Gone]:
    """Keep a guess only if the file already had the name while the thing still existed."""

    def version(item: _Gone) -> str:
        name = os.path.relpath(item.file.path, repository.root).replace(os.sep, "/")
        return f"{item.removal.commit}^:./{name}" if item.removal.commit else f"HEAD:./{name}"

    texts = repository.texts(version(item) for item in gone if item.is_guess)
    return [item for item in gone if not item.is_guess or item.mention.written in texts[version(item)]]


def _bases(file: InstructionFile, mention: Mention) -> list[str]:
    """Return the folders that a name may be relative to, the likeliest first."""
    folders = [posixpath.dirname(file.name), *([] if _TEMPLATE.search(file.name) else ["."])]
    return list(dict.fromkeys(_join(folder, mention.folder) for folder in folders))


def _join(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))


def _gone_paths(repository: Repository, named: _Named) -> Iterator[_Gone]:
    missing = [(*pair, path) for pair in named if (path := _deleted_path(repository, *pair))]
    ignored = repository.ignored({path for _, _, path in missing})
    missing = [(file, mention, path) for file, mention, path in missing if path not in ignored]
    removals = repository.removals({path for _, _, path in missing})
    for file, mention, path in missing:
        removal, name = removals[path], posixpath.normpath(mention.name).lstrip("/")
        base = next((base for base in _bases(file, mention) if _join(base, name) == path), None)
        namesakes = repository.endings.get(name, [])
        folders = [namesake.removesuffix(name).rstrip("/") for namesake in namesakes]
        if namesakes and (removal.new_name is None or any(folder in file.text for folder in folders)):
            continue  # The text is relative to another folder, where the path exists.
        if "/" not in name and _INSTRUCTION_NAMES & {name, removal.new_name}:
            continue  # The text is about a kind of instruction file.
        replacement = removal.new_name and _respelled(mention, removal, base)
        # In a subfolder's own file, a bare name seldom means something at the top of the repository.
        is_far = "/" not in path and "/" in file.name and not file.name.startswith(".")
        yield _Gone(file, mention, removal, replacement, is_guess=base is None or (is_far and name == path))


def _deleted_path(repository: Repository, file: InstructionFile, mention: Mention) -> str | None:
    """Return the deleted path that a mention means, or None if it exists or never did."""
    name = posixpath.normpath(mention.name).lstrip("/")
    places = [_join(base, name) for base in _bases(file, mention)]
    if not name or _GENERATED.search(name) or mention.folder.startswith(("/", "~", "$")):
        return None
    if any(map(repository.has, [*places, name])) or all(map(repository.is_outside, places)):
        return None
    if name in repository.endings and "/" not in name:
        return None
    if exact := next((path for path in places if path in repository.deleted), None):
        return None if repository.is_outside(exact) else exact
    if name in repository.endings or mention.name.startswith("/") or _TEMPLATE.search(file.name):
        return None
    shortened = repository.deleted_endings.get(name, [])
    scope = file.paths[0].partition("*")[0] if len(file.paths) == 1 else ""
    return next((path for path in reversed(shortened) if path.startswith(scope)), None)


def _respelled(mention: Mention, removal: Removal, base: str | None) -> str:
    """Write a path's new name in the way that the text wrote the old one."""
    new = removal.new_name or ""
    if base is None:
        new = new.removeprefix(removal.name.removesuffix(posixpath.normpath(mention.name)))
    else:
        new = posixpath.relpath(f"/{new}", f"/{base}")
    start = next((start for start in ("./", "/") if mention.written.startswith(start)), "")
    new = new.replace(" ", "%20") if mention.written != mention.name else new
    return start + new + ("/" if mention.written.endswith("/") else "")


class _TaskFinder:
    """Finds the stale calls of one kind of task."""

    def __init__(self, repository: Repository, kind: str) -> None:
        self.repository, self.kind = repository, kind
        paths = (path for path in repository.files if tasks.is_manifest(kind, path))
        self.manifests = {path: repository.read(path) for path in paths}
        self.edits = cache(lambda: repository.edits(tasks.MANIFESTS[kind]))
        self.tasks_in = cache(lambda text: tasks.tasks_in(kind, text))

    def gone(self, named: _Named) -> Iterator[_Gone]:
        for file, mention in named:
            call = mention.call
            assert call
            meant = self._meant(file, mention, call)
            if meant is None or self._exists(call, meant):
                continue
            is_placed = bool(mention.folder or call.folder or call.package)
            others = [
                path for path, text in self.manifests.items() if call.name in (self.tasks_in(text) or ())
            ]
            folders = [posixpath.basename(posixpath.dirname(path)) for path in others]
            if not is_placed and any(folder in mention.section.lower() for folder in folders):
                continue  # The section is about another package, which has the task.
            removal = self._removal(call.name, meant)
            is_guess = not is_placed and (removal is None or bool(others))
            if removal is None and not is_placed and not others:
                removal = self._removal(call.name, None)
            if removal:
                new = removal.new_name and tasks.renamed_call(call, mention.written, removal.new_name)
                yield _Gone(file, mention, removal, new, is_guess)

    def _meant(self, file: InstructionFile, mention: Mention, call: tasks.Call) -> list[str] | None:
        """Return the manifests that a command reads, or None if one of them is out of sight."""
        if call.package:
            wanted = call.package.strip(".^/{}")
            names = ((path, tasks.package_name(text)) for path, text in self.manifests.items())
            spellings = (
                (path, (name, name.partition("/")[2], posixpath.dirname(path))) for path, name in names
            )
            return [path for path, each in spellings if any(fnmatchcase(name, wanted) for name in each)]
        folders = [_join(base, call.folder) for base in _bases(file, mention)]
        if not mention.folder and not call.folder:
            while folders[0] != "." and not self._manifests_in(folders[0]) and "/" in folders[0]:
                folders[0] = posixpath.dirname(folders[0])
        meant = [path for folder in folders for path in self._manifests_in(folder)]
        for path in meant:  # The list grows, so that includes are followed to any depth.
            for written in tasks.includes_in(self.repository.read(path)):
                if ".env" in written or written.endswith(".d"):
                    continue
                name = written.rpartition(")")[2].lstrip("/")
                places = (_join(posixpath.dirname(path), name), _join(folders[0], name))
                included = [file for file in self.repository.files for at in places if fnmatchcase(file, at)]
                if not included:
                    return None
                meant += sorted(set(included) - set(meant))
        return meant

    def _manifests_in(self, folder: str) -> list[str]:
        names = [_join(folder, name) for name in tasks.MANIFESTS[self.kind]]
        return [name for name in names if name in self.manifests or self._is_uncommitted(name)]

    def _is_uncommitted(self, path: str) -> bool:
        return any(change.path == path for change in self.repository.uncommitted)

    def _exists(self, call: tasks.Call, meant: list[str]) -> bool:
        if call.may_be_binary and self.repository.has(f"node_modules/.bin/{call.name}"):
            return True
        if self.kind == tasks.MISE_TASK:  # A task may also be a file in a folder of tasks.
            ending = f"tasks/{call.name.replace(':', '/')}"
            if any(posixpath.splitext(path)[0].endswith(ending) for path in self.repository.paths):
                return True
        return any(tasks.may_define(call, self.repository.read(path)) for path in meant)

    def _removal(self, name: str, meant: list[str] | None) -> Removal | None:
        """Return the latest change that took a task out of these manifests, or out of any."""
        edits = [edit for edit in self.edits() if meant is None or edit.path in meant]
        removal, current = None, name
        for edit in reversed(edits):
            if name not in edit.before and current not in edit.before:
                continue
            before, after = self.tasks_in(edit.before), self.tasks_in(edit.after)
            if before is None or after is None:
                continue
            if name in before and name not in after:
                removal, current = Removal(edit.commit, name), name
            if current in before and current not in after:
                twins = [new for new, body in after.items() if new not in before and body == before[current]]
                current = twins[0] if len(twins) == 1 and before[current] else current
        now = (self.tasks_in(self.repository.read(path)) or () for path in meant or self.manifests)
        is_renamed = current != name and any(current in defined for defined in now)
        return removal._replace(new_name=current) if removal and is_renamed else removal

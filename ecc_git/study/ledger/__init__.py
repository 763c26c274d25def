"""Finding a study in the store, reading its files, and saving them as one numbered commit."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import pygit2

from ecc_git.core.errors import EccError
from ecc_git.core.locations import scope_folder
from ecc_git.store import history, objects
from ecc_git.store.index.reader import Row
from ecc_git.store.transaction import Transaction
from ecc_git.store.workspace import Workspace
from ecc_git.study.record import FILES, STUDY
from ecc_git.study.vocabulary import LOG, QA
from ecc_git.text.names import is_legal_id, slug

TRAILER = "Highest-Ids"
# An id that fills a cell or opens a block. One that is only mentioned in a sentence is not taken.
_DEFINED = re.compile(r"(?:\n### |\| *`?)(TX|Q|K|M|C|U|R|SRC|EXP|CMP|FB|NOTE|NODE|S)-(\d{1,9})`?(?= *[|—])")
_IN_TRAILER = re.compile(r"([A-Z]+)-(\d{1,9})")

Trailers = Iterable[tuple[str, str]]


class Study(NamedTuple):
    name: str
    scope: str

    @property
    def folder(self) -> str:
        return f"{scope_folder(self.scope)}/study/{self.name}"

    def path(self, file: str) -> str:
        return f"{self.folder}/{file}"


class Files(NamedTuple):
    """The texts of a study's files. A missing file is an empty string."""

    log: str
    qa: str
    document: str


def rows(workspace: Workspace) -> list[Row]:
    """Return the index rows of this project's studies, then the global ones, each most recent first."""
    scopes = workspace.scopes
    found = workspace.index.of_kind("study", scopes)
    return sorted(found, key=lambda row: (scopes.index(row.scope), -row.data["updated"], row.id))


def find(workspace: Workspace, name: str | None = None) -> Study:
    studies = [Study(row.id, row.scope) for row in rows(workspace)]
    if found := next((study for study in studies if name in (None, study.name)), None):
        return found
    for path, line, message in workspace.index.problems():
        place = workspace.store.kinds.locate(path)
        if place and place.kind.name == "study" and name in (None, place.id):
            hint = "Fix the file by hand, then `ecc-git save`."
            raise EccError("invalid", f"{path}:{line}: {message}", hint)
    known = f"Its studies are: {', '.join(study.name for study in studies)}. " if studies else ""
    message = f"This project has no study named {name}." if name else "This project has no study."
    raise EccError("not-found", message, f"{known}`ecc-git study start --goal …` begins one.")


def new(workspace: Workspace, name: str | None = None) -> Study:
    """Check the name of a new study and return its place. The default name is the project's."""
    name = name or slug(project_name(workspace))
    if not is_legal_id(name) or len(name) > 60:
        hint = "Use up to 60 letters, digits, `.`, `_` and `-`."
        raise EccError("bad-id", f"{name!r} cannot name a study.", hint)
    study = Study(name, workspace.scope_for(None))
    if any(row.id.casefold() == name.casefold() for row in rows(workspace)):
        hint = "Resume it with `ecc-git study status`, or choose another name with --study."
        raise EccError("exists", f"There is a study named {name} already.", hint)
    return study


def project_root(workspace: Workspace) -> Path:
    """Return the folder of the studied code: the checkout, or the working directory outside git."""
    return Path(workspace.project.worktree or Path.cwd())


def project_name(workspace: Workspace) -> str:
    return workspace.project.name if workspace.project.root else Path.cwd().name


def read(workspace: Workspace, study: Study) -> Files:
    tree = objects.tree_of(workspace.store.repo, workspace.store.head)
    found = (objects.read(tree, study.path(name)) for name in FILES)
    return Files(*(file.text if file else "" for file in found))


class Save:
    """One transaction on a study. `files` holds the texts at HEAD.

    The ids that it hands out are never reused: commit trailers record the highest id of each prefix.
    """

    def __init__(self, workspace: Workspace, study: Study, transaction: Transaction) -> None:
        # A commit looks at each old file several times, and libgit2 would inflate it anew for each.
        pygit2.settings.cache_object_limit(pygit2.enums.ObjectType.BLOB, STUDY.max_bytes)
        self.workspace = workspace
        self.study = study
        self.transaction = transaction
        self.root = project_root(workspace)
        self.files = read(workspace, study)
        self._highest: Counter[str] = Counter()
        self._reserve_past_ids()
        self.reserve_ids(self.files.log + self.files.qa)

    @cached_property
    def id(self) -> str:
        """Take the next TX id. To skip the ids in imported text, pass it to `reserve_ids` first."""
        return self.take_id("TX")

    def take_id(self, prefix: str) -> str:
        self._highest[prefix] += 1
        return _format_id(prefix, self._highest[prefix])

    def reserve_ids(self, text: str, pattern: re.Pattern[str] = _DEFINED) -> None:
        for prefix, number in pattern.findall(text):
            self._highest[prefix] = max(self._highest[prefix], int(number))

    def commit(self, summary: str, texts: Mapping[str, str], trailers: Trailers = ()) -> str | None:
        """Commit the texts, given by file name, exactly as they are."""
        subject = f"{self.id}({self.study.name}): {summary}"
        for name, text in texts.items():
            self.transaction.write(self.study.path(name), text)
            self.reserve_ids(text)
        highest = " ".join(_format_id(*pair) for pair in sorted(self._highest.items()))
        return self.transaction.commit(subject, [*trailers, (TRAILER, highest)])

    def _reserve_past_ids(self) -> None:
        """Reserve the ids of all commits, even reverted ones. A commit without the trailer is read."""
        store, folder = self.transaction.store, self.study.folder
        for change in history.changes(store, "--full-history", "HEAD", "--", f":(literal){folder}"):
            if marks := change.trailers(TRAILER):
                self.reserve_ids(marks[0], _IN_TRAILER)
                continue
            tree = objects.tree_of(store.repo, change.commit)
            for name in (LOG, QA):
                if file := objects.read(tree, self.study.path(name)):
                    self.reserve_ids(file.text)


@contextmanager
def saving(workspace: Workspace, study: Study) -> Iterator[Save]:
    with workspace.transaction(study.scope) as transaction:
        yield Save(workspace, study, transaction)


def _format_id(prefix: str, number: int) -> str:
    return f"{prefix}-{number:0{4 if prefix == 'TX' else 3}}"

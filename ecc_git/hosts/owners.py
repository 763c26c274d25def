"""Which project a past session belongs to, also when the folder that it ran in is gone."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ecc_git.core import git
from ecc_git.hosts.table import HOSTS
from ecc_git.hosts.transcripts import NotATranscript, Transcript, all_transcripts, describe
from ecc_git.sessions.checkouts import all_checkouts
from ecc_git.sessions.project import Project, identify, normalise_remote, working_folder

# In these folders of the home, other tools keep worktrees under the name of their repository.
_WORKTREE_HOMES = (".cursor/worktrees", "conductor/workspaces")
_WORKTREES_BESIDE = re.compile(r"(.+)[._-]worktrees")
_COMMON_BRANCHES = ("", "HEAD", "main", "master", "develop", "dev", "trunk")


class Owners:
    """Finds a transcript's project. The machine is searched at most once, and only if a folder is gone."""

    def __init__(self, store: Path | None = None) -> None:
        self._store = store
        self._found: dict[tuple[str | None, str, str], Project | None] = {}

    def of(self, transcript: Transcript) -> Project | None:
        """Return the project in which the session ran, or None unless the evidence names exactly one."""
        evidence = transcript.cwd, transcript.remote, transcript.branch
        if evidence not in self._found:
            self._found[evidence] = self._find(transcript)
        return self._found[evidence]

    def _find(self, transcript: Transcript) -> Project | None:
        if not transcript.cwd or not os.path.isabs(transcript.cwd) or "\0" in transcript.cwd:
            return None
        if os.path.isdir(transcript.cwd):
            return identify(transcript.cwd)
        gone = Path(os.path.realpath(transcript.cwd))
        existing = next(filter(os.path.isdir, gone.parents), gone)
        around = _repository_at(existing)
        if transcript.remote:
            remote = normalise_remote(transcript.remote)
            nearby = [*around, *_repositories_in(existing), *self._known]
            if same := [project for project in nearby if normalise_remote(project.remote) == remote]:
                return same[0]
            # Another remote means another repository, unless a worktree's own project has moved since.
            is_worktree = {"worktrees", ".worktrees"} & set(gone.relative_to(existing).parts)
            return _only(around) if is_worktree else None
        return (
            _only(around)
            or _only(p for p in [*_repositories_in(existing), *self._known] if _lists_worktree(p, gone))
            or _only(self._named_by_layout(gone))
            or _only(_with_branch(existing, gone, transcript.branch))
        )

    @cached_property
    def _known(self) -> list[Project]:
        folders = [working_folder(), *(all_checkouts(self._store) if self._store else ())]
        for path in all_transcripts():
            with suppress(OSError, NotATranscript):
                folders.append(describe(path).cwd or "")
        existing = (path for path in dict.fromkeys(folders) if os.path.isabs(path) and os.path.isdir(path))
        return [project for folder in existing for project in _repository_at(Path(folder))]

    def _named_by_layout(self, gone: Path) -> list[Project]:
        homes = [Path.home().resolve() / name for name in _WORKTREE_HOMES]
        for folder in (gone, *gone.parents):
            if folder.parent in homes or any(host.made_worktree(folder) for host in HOSTS.values()):
                return [project for project in self._known if project.name == folder.name]
            if beside := _WORKTREES_BESIDE.fullmatch(folder.name):
                return _repository_at(folder.parent / beside[1])
        return []


def _repository_at(folder: Path) -> list[Project]:
    """Return the repository around a folder, unless it contains the home, as one of dotfiles does."""
    project = identify(folder)
    return [project] if project.root and not Path.home().resolve().is_relative_to(project.root) else []


def _repositories_in(folder: Path) -> list[Project]:
    try:
        children = sorted(child for child in folder.iterdir() if os.path.exists(child / ".git"))
    except OSError:
        return []
    return [project for child in children for project in _repository_at(child)]


def _lists_worktree(project: Project, gone: Path) -> bool:
    """Tell whether git still lists the deleted folder as a worktree, as it does until a prune."""
    for pointer in Path(project.root, ".git", "worktrees").glob("*/gitdir"):
        with suppress(OSError):
            dot_git = os.path.realpath(pointer.parent / os.fsdecode(pointer.read_bytes()).strip())
            if gone.is_relative_to(os.path.dirname(dot_git)):
                return True
    return False


def _with_branch(parent: Path, gone: Path, branch: str) -> list[Project]:
    """Return the repositories beside `gone` that start its name and have the session's topic branch."""
    if branch in _COMMON_BRANCHES or "\0" in branch or len(branch) > 255:
        return []
    name = "".join(gone.relative_to(parent).parts[:1])
    return [
        project
        for project in _repositories_in(parent)
        if re.match(rf"{re.escape(project.name)}[._-]", name)
        and git.ask(project.root, "show-ref", "--", branch)
    ]


def _only(projects: Iterable[Project]) -> Project | None:
    found = list(projects)
    return found[0] if len({project.id for project in found}) == 1 else None

"""Which project a folder belongs to. The id is the one that ECC computes."""

import os

from ecc_git.core.files import read_bytes
from ecc_git.core.lazy import re
from ecc_git.core.locations import GLOBAL, StrPath, xdg_folder
from ecc_git.text.digest import digest


class Project:
    """A git repository. `root` is its main worktree, `worktree` the one in use. Both are "" outside git."""

    __slots__ = ("id", "name", "remote", "root", "worktree")

    def __init__(self, id: str, name: str, root: str = "", remote: str = "", worktree: str = "") -> None:
        self.id = id
        self.name = name
        self.root = root
        self.remote = remote
        self.worktree = worktree or root

    def state(self) -> dict[str, str]:
        return {name: getattr(self, name) for name in self.__slots__}

    def may_become(self, other: "Project") -> bool:
        """Tell whether `git init` or a change of remote could have turned this project into `other`."""
        return self.id != other.id and self.root in ("", other.root)


NO_PROJECT = Project(GLOBAL, GLOBAL)


def working_folder(fallback: str | None = None) -> str:
    """Return the folder in which the session began. Several hosts name it in CLAUDE_PROJECT_DIR."""
    chosen = os.environ.get("CLAUDE_PROJECT_DIR", "")
    if os.path.isdir(chosen):
        return chosen
    try:
        return fallback or os.getcwd()
    except FileNotFoundError:
        return os.sep


def identify(folder: StrPath) -> Project:
    worktree = os.path.realpath(folder)
    while (git_dir := _git_dir(worktree)) is None:
        if worktree == os.path.dirname(worktree):
            return NO_PROJECT
        worktree = os.path.dirname(worktree)
    common = _common_dir(git_dir)
    root = worktree
    if common != git_dir:
        root = os.path.dirname(common) if os.path.basename(common) == ".git" else common
    url = _origin(worktree, common)
    project_id = digest(normalise_remote(url) if url else root)
    return Project(project_id, os.path.basename(root), root, without_credentials(url), worktree)


def branch_of(worktree: str) -> str:
    """Return the branch that is checked out, or "" outside git and with a detached HEAD."""
    git_dir = _git_dir(worktree) if worktree else None
    return _read(os.path.join(git_dir, "HEAD")).partition("ref: refs/heads/")[2].strip() if git_dir else ""


def worktree_holding(path: str, worktree: str) -> str:
    """Return the innermost worktree of `worktree`'s repository that holds a real path, or "".

    A session can move into another worktree, which may lie inside the one where the session began.
    """
    while (folder := os.path.dirname(path)) not in (path, worktree):
        is_checkout = os.access(os.path.join(folder, ".git"), os.F_OK)
        theirs, ours = (_git_dir(folder), _git_dir(worktree)) if is_checkout else (None, None)
        if theirs and ours and _common_dir(theirs) == _common_dir(ours):
            return folder
        path = folder
    return worktree if folder == worktree else ""


def normalise_remote(url: str) -> str:
    """Normalise a URL exactly as ECC does, oddities included, so that both give a project the same id."""
    scheme, slashes, rest = url.partition("://")
    if slashes:
        url = rest.partition("@")[2] if rest.find("@") > 0 else rest
    user, at, place = url.partition("@")
    scp_like = bool(at and user and "/" not in user and ":" not in user and place.find(":") > 0)
    if scp_like:
        url = place.replace(":", "/", 1)
    url = (url[:-1] if url.endswith(".git/") else url).removesuffix(".git").rstrip("/")
    return url.lower() if scp_like or (slashes and scheme != "file") else url


def without_credentials(url: str) -> str:
    scheme, slashes, rest = url.partition("://")
    if not slashes:
        return url
    rest = rest.partition("?")[0]
    authority = rest.partition("/")[0]
    # A password may hold an unescaped slash; then what precedes it is no host and port.
    broken = ":" in authority and not authority.rpartition(":")[2].isdigit() and "@" not in authority
    cut = (rest if broken else authority).rfind("@")
    return f"{scheme}://{rest[cut + 1 :]}"


def _git_dir(folder: str) -> str | None:
    dot_git = os.path.join(folder, ".git")
    if os.path.isfile(dot_git):
        dot_git = os.path.join(folder, _read(dot_git).removeprefix("gitdir:").strip())
    return os.path.realpath(dot_git) if os.path.isfile(os.path.join(dot_git, "HEAD")) else None


def _common_dir(git_dir: str) -> str:
    return os.path.realpath(os.path.join(git_dir, _read(os.path.join(git_dir, "commondir")).strip()))


def _origin(worktree: str, common: str) -> str:
    """Return the URL of `origin`. A plain config is parsed here, as starting git doubles the hook's time."""
    config = _read(os.path.join(common, "config"))
    section = config.partition('[remote "origin"]\n')[2].partition("\n[")[0]
    lines = (line.strip() for line in section.split("\n"))
    url = next((line[6:] for line in lines if line.startswith("url = ")), "")
    plain = not any(mark in url for mark in '"\\#;') if url else "origin" not in config
    config_files = [
        os.path.join(common, "config"),
        os.environ.get("GIT_CONFIG_GLOBAL") or os.path.expanduser("~/.gitconfig"),
        os.path.join(xdg_folder("XDG_CONFIG_HOME", ".config"), "git", "config"),
        os.environ.get("GIT_CONFIG_SYSTEM") or "/etc/gitconfig",
    ]
    if plain and not any(_may_rewrite(path, url) for path in config_files):
        return url
    from ecc_git.core import git

    return git.ask(worktree, "remote", "get-url", "origin") or ""


def _may_rewrite(path: str, url: str, depth: int = 0) -> bool:
    """Tell whether a git config file, or a file that it includes, has an `insteadOf` for this URL."""
    config = _read(path)
    if "insteadof" not in config.lower() and "[include" not in config.lower():
        return False
    for key, value in re.findall(r'(?im)\b(insteadof|path)\s*=\s*"?([^"\s][^"\n]*)', config):
        if key.lower() == "insteadof":
            if url.startswith(value.split()[0]):
                return True
            continue
        included = os.path.join(os.path.dirname(path), os.path.expanduser(value.strip()))
        if depth > 3 or '[remote "origin"]' in _read(included) or _may_rewrite(included, url, depth + 1):
            return True
    return False


def _read(path: str) -> str:
    try:
        return os.fsdecode(read_bytes(path) or b"")
    except OSError:
        return ""

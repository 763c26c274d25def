"""Where the store and its machine-local state are."""

import os

from ecc_git.core import utf8

StrPath = str | os.PathLike[str]

GLOBAL = "global"


def xdg_folder(variable: str, *default: str) -> str:
    folder = os.environ.get(variable, "")
    return folder if os.path.isabs(folder) else os.path.join(os.path.expanduser("~"), *default)


def store_root(chosen: StrPath | None = None) -> str:
    default = os.path.join(xdg_folder("XDG_DATA_HOME", ".local", "share"), "ecc-git", "store")
    return os.path.abspath(os.path.expanduser(chosen or os.environ.get("ECC_GIT_STORE") or default))


def ecc_roots() -> list[str]:
    """Return the folder in which ECC keeps its data, then the folders that it may have used before."""
    chosen = os.environ.get("CLV2_HOMUNCULUS_DIR", "")
    shared = os.path.join(xdg_folder("XDG_DATA_HOME", ".local", "share"), "ecc-homunculus")
    return [*([chosen] if os.path.isabs(chosen) else []), shared, os.path.expanduser("~/.claude/homunculus")]


def local(root: StrPath, *parts: str) -> str:
    """Return a path in the store's machine-local state, which is never committed."""
    return os.path.join(root, ".git", "ecc", *parts)


def scope_folder(scope: str) -> str:
    return GLOBAL if scope == GLOBAL else f"projects/{scope}"


def read_head(root: StrPath) -> str | None:
    """Return the id of the commit at HEAD, or None if there is none, without loading a git library."""
    head = _git_file(root, "HEAD")
    if not head.startswith("ref: "):
        return head or None
    ref = head.removeprefix("ref: ")
    if loose := _git_file(root, ref):
        return loose
    packed = _git_file(root, "packed-refs").splitlines()
    return next((line.split()[0] for line in packed if line.endswith(f" {ref}")), None)


def _git_file(root: StrPath, name: str) -> str:
    try:
        with open(os.path.join(root, ".git", name), "rb") as file:
            return utf8.decode(file.read()).strip()
    except OSError:
        return ""

"""Where the store and its machine-local state are."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    StrPath = str | os.PathLike[str]

GLOBAL = "global"


def xdg_folder(variable: str, *default: str) -> str:
    folder = os.environ.get(variable, "")
    return folder if os.path.isabs(folder) else os.path.join(os.path.expanduser("~"), *default)


def store_root(chosen: StrPath | None = None) -> str:
    default = os.path.join(xdg_folder("XDG_DATA_HOME", ".local", "share"), "ecc-git", "store")
    return os.path.abspath(os.path.expanduser(chosen or os.environ.get("ECC_GIT_STORE") or default))


def claude_home() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"))


def codex_home() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("CODEX_HOME") or "~/.codex"))


def ecc_roots() -> list[str]:
    """Where ECC keeps its data: the folder in use, then those that it may have used before."""
    chosen = os.environ.get("CLV2_HOMUNCULUS_DIR", "")
    shared = os.path.join(xdg_folder("XDG_DATA_HOME", ".local", "share"), "ecc-homunculus")
    return [*([chosen] if os.path.isabs(chosen) else []), shared, os.path.expanduser("~/.claude/homunculus")]


def local(root: StrPath, *parts: str) -> str:
    """A path in the state that is never committed."""
    return os.path.join(root, ".git", "ecc", *parts)


def scope_folder(scope: str) -> str:
    return GLOBAL if scope == GLOBAL else f"projects/{scope}"


def read_head(root: StrPath) -> str | None:
    """The commit at HEAD, read without a git library. None when there is none."""
    head = _first_line(os.path.join(root, ".git", "HEAD"))
    if not head.startswith("ref: "):
        return head or None
    ref = head[5:]
    return _first_line(os.path.join(root, ".git", ref)) or _packed(root, ref)


def _first_line(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.readline().strip()
    except OSError:
        return ""


def _packed(root: StrPath, ref: str) -> str | None:
    try:
        with open(os.path.join(root, ".git", "packed-refs"), encoding="utf-8", errors="replace") as file:
            return next((line.split()[0] for line in file if line.endswith(f" {ref}\n")), None)
    except OSError:
        return None

"""Turning the paths in a session's tool calls into paths from the project's root."""

import posixpath
import re

from ecc_git.text.secrets import redact

_ABSOLUTE = re.compile(r"[/~$]|[A-Za-z]:/")
_PLAIN = re.compile(r"[\w.@+\[\]()/ -]{1,120}")
_SCRATCH = re.compile(
    r"(^|/)(\.git|\.venv|node_modules|__pycache__|\.?te?mp|scratch)(/|$)|\.(bak|tmp|orig|old|new|log)$"
)


def inside(path: str, root: str, folder: str = "") -> str | None:
    """Return `path` relative to `root`, or None if it is outside. A relative path starts at `folder`."""
    path, root = path.replace("\\", "/"), root.replace("\\", "/").rstrip("/")
    if _ABSOLUTE.match(path):
        if not root or not f"{path}/".startswith(f"{root}/"):
            return None
        path, folder = path[len(root) + 1 :], ""
    path = posixpath.normpath(posixpath.join(folder, path))
    return None if path.partition("/")[0] in ("..", "") else path


def project_file(path: str, root: str, folder: str = "") -> str | None:
    """Return `path` relative to the project's root, or None unless it is worth naming in a lesson."""
    found = inside(path, root, folder)
    if found and _PLAIN.fullmatch(found) and not _SCRATCH.search(found) and redact(found) == found:
        return found
    return None

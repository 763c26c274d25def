"""A project's instruction files, as each host loads them. Standard library only, for the hook."""

from __future__ import annotations

import os

from ecc_git.core.files import read_bytes

_CLAUDE = ("CLAUDE.md", ".claude/CLAUDE.md")
_CODEX_LIMIT = 32_768
_IMPORT_HOPS = 4


def main_file(worktree: str, host: str) -> str | None:
    """The one to edit: this host's own, or else the other's."""
    own = _loaded(worktree, host) or _loaded(worktree, "claude" if host == "codex" else "codex")
    name = next((name for name in own if name != "CLAUDE.local.md"), None)
    shared = os.path.join(worktree, "AGENTS.md")
    if name in _CLAUDE and os.path.isfile(shared):
        path = os.path.join(worktree, name)
        if os.path.samefile(path, shared) or "@AGENTS.md" in _read(path).split():
            return "AGENTS.md"  # both hosts then get the edit
    return name


def loaded_text(worktree: str, host: str) -> str:
    paths = [os.path.join(worktree, name) for name in _loaded(worktree, host)]
    if host == "codex":
        return "".join(_read(path, _CODEX_LIMIT) for path in paths)
    texts: dict[str, str] = {}
    for _ in range(_IMPORT_HOPS + 1):
        new = {path: _read(path) for path in paths if path not in texts}
        texts |= new
        mentions = ((path, word) for path, text in new.items() if "@" in text for word in text.split())
        paths = [
            os.path.normpath(os.path.join(os.path.dirname(p), w[1:])) for p, w in mentions if w[0] == "@"
        ]
        paths = [path for path in paths if path.startswith(worktree + os.sep) and os.path.isfile(path)]
    return "\n".join(texts.values())


def comparable(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".。")


def _loaded(worktree: str, host: str) -> list[str]:
    def present(*names: str) -> list[str]:
        return [name for name in names if worktree and os.path.isfile(os.path.join(worktree, name))]

    if host == "codex":
        return present("AGENTS.override.md", "AGENTS.md")[:1]
    return (present(*_CLAUDE) or present("AGENTS.md")) + present("CLAUDE.local.md")


def _read(path: str, limit: int = 1 << 20) -> str:
    try:
        return (read_bytes(path) or b"")[:limit].decode(errors="replace")
    except OSError:
        return ""

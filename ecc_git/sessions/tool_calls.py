"""Matching a tool call against a guard's globs. The hook imports this module on tool events."""

import os

from ecc_git.text.globs import matches_command, matches_path

_WRITERS = ("Edit", "MultiEdit", "NotebookEdit", "Write")
_PATCH_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


class Touched:
    """The shell commands that one tool call runs, and the files that it writes."""

    def __init__(self, tool: str, command: str, file: str, folder: str, worktree: str) -> None:
        self.script = "" if tool == "apply_patch" else command
        self._commands: list[list[str]] | None = None
        written = [file] if tool in _WRITERS and file else []
        if "*** Begin Patch" in command:
            headers = (line for line in command.splitlines() if line.startswith(_PATCH_HEADERS))
            written += [line.partition(": ")[2].strip() for line in headers]
        self.paths = [_relative_to(worktree, os.path.join(folder, path)) for path in written]

    def matches(self, commands: list[list[str]], paths: list[str]) -> bool:
        if any(matches_path(pattern, path) for pattern in paths for path in self.paths):
            return True
        # Most calls name none of the guarded programs, and are not parsed at all.
        named = [glob for glob in commands if self.script and glob[0].partition("*")[0] in self.script]
        if named and self._commands is None:
            from ecc_git.text import shell

            self._commands = shell.commands(self.script)
        return any(matches_command(glob, words) for glob in named for words in self._commands or ())


def _relative_to(worktree: str, path: str) -> str:
    """Return the path relative to the worktree, or the whole path if it lies outside."""
    real = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
    return (real.removeprefix(worktree + os.sep) if worktree else real).replace(os.sep, "/")

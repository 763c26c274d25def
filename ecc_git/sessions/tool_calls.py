"""What a tool call runs, reads and writes. The hook imports this module on tool events."""

import os

_WRITERS = ("Edit", "MultiEdit", "NotebookEdit", "Write")
_PATCH_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
_READERS = ("cat", "head", "tail", "sed", "nl", "less", "more", "bat", "tac", "awk", "grep", "rg")
_TAKE_A_SCRIPT = ("sed", "awk", "grep", "rg")  # their first argument is no file
_MOST_READ = 50


class Touched:
    """The shell commands that one tool call runs, and the files that it writes and reads."""

    def __init__(self, tool: str, command: str, file: str, folder: str, worktree: str) -> None:
        self.script = "" if tool == "apply_patch" else command
        self._commands: list[list[str]] | None = None
        written = [file] if tool in _WRITERS and file else []
        if "*** Begin Patch" in command:
            headers = (line for line in command.splitlines() if line.startswith(_PATCH_HEADERS))
            written += [line.partition(": ")[2].strip() for line in headers]
        self.paths = [
            _relative_to(worktree, os.path.join(folder, path)) for path in written if "\0" not in path
        ]
        read = [os.path.join(folder, file)] if tool == "Read" and file else self._read_by_shell(folder)
        self.read = [_relative_to(worktree, path) for path in read if "\0" not in path]

    @property
    def commands(self) -> list[list[str]]:
        if self._commands is None:
            from ecc_git.text import shell

            self._commands = shell.commands(self.script)
        return self._commands

    def _read_by_shell(self, folder: str) -> list[str]:
        """Return the existing files that the script names to a program such as `cat`."""
        words = self.script.translate(str.maketrans(";&|()`'\"/", " " * 9)).split()
        if set(words).isdisjoint(_READERS):
            return []
        found: list[str] = []
        for program, *arguments in self.commands:
            names = [os.path.expanduser(word) for word in arguments if word[:1] != "-" and "\0" not in word]
            if program in ("cd", "pushd") and names:
                folder = os.path.join(folder, names[0])
            elif (program := os.path.basename(program)) in _READERS:
                for name in names[program in _TAKE_A_SCRIPT :][:_MOST_READ]:
                    found += filter(os.path.isfile, _expanded(folder, name))
        return found[:_MOST_READ]

    def matches(self, commands: list[list[str]], paths: list[str]) -> bool:
        """Tell whether the call runs one of a guard's commands, or writes one of its paths."""
        from ecc_git.text.globs import matches_command, matches_path

        if any(matches_path(pattern, path) for pattern in paths for path in self.paths):
            return True
        # Most calls name none of the guarded programs, and are not parsed at all.
        named = [glob for glob in commands if self.script and glob[0].partition("*")[0] in self.script]
        return any(matches_command(glob, words) for glob in named for words in self.commands)


def _expanded(folder: str, name: str) -> list[str]:
    if "*" not in name:
        return [os.path.join(folder, name)]
    from glob import glob

    return [os.path.join(folder, match) for match in glob(name, root_dir=folder or None)[:_MOST_READ]]


def _relative_to(worktree: str, path: str) -> str:
    """Return the path relative to the worktree, or the whole path if it lies outside."""
    real = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
    return (real.removeprefix(worktree + os.sep) if worktree else real).replace(os.sep, "/")

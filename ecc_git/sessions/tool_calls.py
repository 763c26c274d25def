"""What a tool call runs, reads and writes. The hook imports this module on tool events."""

import os

from ecc_git.sessions.project import worktree_holding

_EDITORS = ("Edit", "MultiEdit", "NotebookEdit", "Write")
_PATCH_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
_READERS = ("cat", "head", "tail", "sed", "nl", "less", "more", "bat", "tac", "awk", "grep", "rg")
# A script is parsed for its files only if it has a reader, one of these words, or a redirection to a file.
_WRITERS = (
    "cp", "mv", "ln", "rsync", "rm", "rmdir", "unlink", "shred", "tee", "touch", "truncate", "perl", "dd",
    "-delete",
)  # fmt: skip
_NOT_TO_A_FILE = (">&1", ">&2", ">/dev/null", "> /dev/null")
_MOST_READ = 50


class Touched:
    """The shell commands that one tool call runs, and the files that it writes and reads.

    A path is relative to whichever worktree of the project holds it, and whole if none does.
    """

    def __init__(self, tool: str, command: str, file: str, folder: str, worktree: str) -> None:
        self.script = "" if tool == "apply_patch" else command
        self._folder, self._worktree = folder, worktree
        self._written = [file] if tool in _EDITORS and file else []
        self._read = [file] if tool == "Read" and file else []
        if "*** Begin Patch" in command:
            headers = (line for line in command.splitlines() if line.startswith(_PATCH_HEADERS))
            self._written += [line.partition(": ")[2].strip() for line in headers]
        self._steps: list[list[str]] | None = None
        self._files: tuple[list[str], list[str], list[str]] | None = None

    @property
    def paths(self) -> list[str]:
        """Return the files that the call writes, moves or deletes."""
        return self._find_files()[0]

    @property
    def read(self) -> list[str]:
        return self._find_files()[1]

    @property
    def removed(self) -> list[str]:
        """Return the paths that the call moves or deletes with all that is inside them."""
        return self._find_files()[2]

    @property
    def may_have_files(self) -> bool:
        return bool(self._written or self._read) or _may_name_files(self.script)

    def cued(self, cues: list[str]) -> list[str]:
        """Return those of the texts that occur in a path of the call, or lie in a folder that it removes.

        A script without wildcards is not parsed unless it, or the working folder, has a part of some text.
        """
        if not (self._written or self._read or "*" in self.script or "?" in self.script):
            text = f"{self.script}\n{self._folder}"
            cues = [cue for cue in cues if any(map(text.__contains__, cue.split("/")))]
        if not cues or not (paths := "\n".join(self.paths + self.read)):
            return []
        folders = tuple(f"{path}/" for path in self.removed)
        return [cue for cue in cues if cue in paths or cue.startswith(folders)]

    def matches(self, commands: list[list[str]], paths: list[str]) -> bool:
        """Tell whether the call runs one of a guard's commands, or writes one of its paths."""
        from ecc_git.text.globs import lies_in, matches_command, matches_path

        if any(matches_path(pattern, path) for pattern in paths for path in self.paths):
            return True
        if any(lies_in(pattern, folder) for pattern in paths for folder in self.removed):
            return True
        # Most calls name none of the guarded programs, and are not parsed at all.
        named = [glob for glob in commands if self.script and glob[0].partition("*")[0] in self.script]
        if not named:
            return False
        from ecc_git.text.shell import is_command
        from ecc_git.text.spellings import spellings

        run = list(filter(is_command, self._parsed()))
        return any(matches_command(g, form) for g in named for words in run for form in spellings(words, g))

    def _parsed(self) -> list[list[str]]:
        if self._steps is None:
            from ecc_git.text import shell

            self._steps = shell.steps(self.script)
        return self._steps

    def _find_files(self) -> tuple[list[str], list[str], list[str]]:
        if self._files is None:
            written, read = self._relative(self._written), self._relative(self._read)
            removed: list[str] = []
            if _may_name_files(self.script) and "\0" not in self._folder:
                from ecc_git.sessions.shell_files import ShellFiles

                found = ShellFiles(self._parsed(), self._folder and os.path.abspath(self._folder), _READERS)
                written += self._relative(found.written)
                read += self._relative(found.read[:_MOST_READ])
                removed = self._relative(found.removed)
            self._files = written, read, removed
        return self._files

    def _relative(self, paths: list[str]) -> list[str]:
        whole = (os.path.join(self._folder, path) for path in dict.fromkeys(paths))
        return [_relative_to(self._worktree, path) for path in whole if "\0" not in path]


def _may_name_files(script: str) -> bool:
    if script.count(">") > sum(map(script.count, _NOT_TO_A_FILE)):
        return True
    words = script.translate(str.maketrans(";&|()`'\"/\\", " " * 10)).split()
    if not set(words).isdisjoint(_READERS + _WRITERS):
        return True
    # The program `install` is told from the verb of a package manager by its options.
    return any(f"install -{option}" in script for option in ("m", "D ", "t "))


def _relative_to(worktree: str, path: str) -> str:
    folder, name = os.path.split(path.rstrip("/") or path)
    real = os.path.normpath(os.path.join(os.path.realpath(folder), name))
    holder = worktree and worktree_holding(real, worktree)
    return (real.removeprefix(holder + os.sep) if holder else real).replace(os.sep, "/")

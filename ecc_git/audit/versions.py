"""Telling from git whether a file held a rule at some time."""

import os
from functools import cached_property

from ecc_git.core import git
from ecc_git.instructions.files import InstructionFile
from ecc_git.text.tokens import words

_MOST_VERSIONS = 500


class Versions:
    """The past texts of one file on the current branch. Git is asked only for those that are needed."""

    def __init__(self, file: InstructionFile) -> None:
        self._path = file.path
        self._folder, self._name = os.path.split(file.path)
        self._texts: dict[str, str] = {}

    def held(self, statement: str, time: float) -> bool:
        """Tell whether the file held a statement of its present text at that time, in any layout.

        Of text that is not committed, it is known only that it has been there since the file's last change.
        """
        wanted = _wording(statement)
        if not self._commits or wanted not in self._text(self._commits[0][1]):
            return time >= os.path.getmtime(self._path)
        blob = next((blob for written, blob in self._commits if written <= time), None)
        return blob is not None and wanted in self._text(blob)

    @cached_property
    def _commits(self) -> list[tuple[int, str]]:
        """Return the time and the blob of each version, newest first."""
        options = ("--first-parent", "-m", "--follow", "--raw", "--no-abbrev", "--no-show-signature")
        limit, path = f"-{_MOST_VERSIONS}", f":(literal){self._name}"
        found, time = [], 0
        for line in (git.ask(self._folder, "log", *options, "--format=%at", limit, "--", path) or "").split(
            "\n"
        ):
            if line.isdigit():
                time = int(line)
            elif line.startswith(":"):
                found.append((time, line.split()[3]))
        return found

    def _text(self, blob: str) -> str:
        if blob not in self._texts:
            self._texts[blob] = _wording(git.ask(self._folder, "cat-file", "blob", blob) or "")
        return self._texts[blob]


def _wording(text: str) -> str:
    return f" {' '.join(words(text.lower()))} "

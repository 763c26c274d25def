"""The instruction files of a project as `publish` finds them, with what it wrote into them before."""

import os
from functools import cache
from typing import NamedTuple

from ecc_git.core import files, utf8
from ecc_git.hosts.loading import LOADINGS, PERSONAL_FILES
from ecc_git.instructions.generated import OWN_BLOCK, is_generated, managed_blocks
from ecc_git.publish import block, rule_files

TOP_NAMES = list(
    dict.fromkeys(
        name
        for loading in LOADINGS.values()
        for group in loading.groups
        for names in group
        for name in names
        if name not in PERSONAL_FILES
    )
)


class Existing(NamedTuple):
    text: str
    block: block.Found | None
    is_ours: bool  # we made the file, and it goes when its last lesson does


class Checkout:
    """Files are named by their path in the project after following links, so each file has one name."""

    def __init__(self, root: str) -> None:
        self.root = os.path.realpath(root)
        self.resolved = cache(self._resolve)
        self.writable: dict[str, Existing] = {}
        self.refused: dict[str, str] = {}  # the files that we may not write, each with the reason
        in_folders = [
            f"{folder.path}/{name}"
            for folder in rule_files.OWN_FOLDERS.values()
            for name in files.names_in(self.path(folder.path))
        ]
        for name in [*TOP_NAMES, *filter(rule_files.folder_of, in_folders)]:
            if os.path.lexists(self.path(name)):
                self._read(name)

    def path(self, name: str) -> str:
        return os.path.join(self.root, name)

    def _resolve(self, name: str) -> str:
        return os.path.relpath(os.path.realpath(self.path(name)), self.root).replace(os.sep, "/")

    def is_inside(self, name: str) -> bool:
        return not {"..", ".git"} & set(self.resolved(name).split("/"))

    def may_create(self, name: str) -> bool:
        """Return whether a file of this name is ours already, or can be made inside the project."""
        if self.is_ours(name):
            return True
        parents = [self.path(name[:at]) for at, letter in enumerate(name) if letter == "/"]
        is_blocked = any(os.path.lexists(parent) and not os.path.isdir(parent) for parent in parents)
        return self.resolved(name) == name and not is_blocked and not os.path.lexists(self.path(name))

    def is_ours(self, name: str) -> bool:
        return name in self.writable and self.writable[name].is_ours

    def _read(self, name: str) -> None:
        if not self.is_inside(name) or not os.path.isfile(self.path(name)):
            self.refused[name] = "is not a file inside the project"
            return
        text = utf8.decode_exactly(files.read_bytes(self.path(name)) or b"")
        if "\0" in text:
            self.refused[name] = "is not UTF-8 text"
        elif is_generated(text.removeprefix("\ufeff")) or _has_a_copied_block(text):
            self.refused[name] = "is written by another program"
        elif not rule_files.folder_of(name):
            found = block.find(name, text)
            is_linked_to = any(top != self.resolved(top) == self.resolved(name) for top in TOP_NAMES)
            is_ours = block.is_all_of(text, found) and not is_linked_to
            self.writable[self.resolved(name)] = Existing(text, found, is_ours)
        elif self.resolved(name) == name and (found := block.find(name, text, is_whole_file=True)):
            self.writable[name] = Existing(text, found, is_ours=True)


def _has_a_copied_block(text: str) -> bool:
    """Return whether another program has copied our block into its own."""
    blocks = managed_blocks(text)
    starts = [found.lines.start for found in blocks if found.name == OWN_BLOCK]
    return any(start in other.lines for start in starts for other in blocks if other.name != OWN_BLOCK)

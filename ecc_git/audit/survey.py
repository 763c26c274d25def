"""The instruction files of a project across all its hosts, with their rules."""

import re
from collections import defaultdict
from functools import cached_property

from ecc_git.hosts.loading import LOADINGS
from ecc_git.hosts.table import DEFAULT
from ecc_git.instructions.files import InstructionFile, hosts_in_use, loaded_files, visible_text
from ecc_git.instructions.rules import Rule, rules_of

_BYTES_PER_TOKEN = 4


class Survey:
    def __init__(self, worktree: str, personal_too: bool) -> None:
        self.worktree = worktree
        used = {DEFAULT.name, *hosts_in_use(worktree)}
        self.by_host = {
            host: [f for f in loaded_files(worktree, host, nested=True) if personal_too or not f.is_personal]
            for host in LOADINGS
            if host in used
        }
        self.hosts: dict[str, list[str]] = defaultdict(list)  # by the path of a file
        views: dict[str, list[InstructionFile]] = defaultdict(list)
        for host, files in self.by_host.items():
            for file in files:
                self.hosts[file.path].append(host)
                views[file.path].append(file)
        # Hosts may see one file differently. The view of the host that loads the most stands for all.
        self.files = [max(own, key=lambda f: (f.is_always_loaded, f.loaded)) for own in views.values()]

    @cached_property
    def rules(self) -> list[Rule]:
        return [rule for file in self.files for rule in rules_of(file)]

    def tokens(self, file: InstructionFile) -> int:
        """Estimate the tokens of a file, for the host that sees the most of it."""
        size = max(len(visible_text(file, host).encode(errors="replace")) for host in self.hosts[file.path])
        return -(-size // _BYTES_PER_TOKEN)


def unmarked(text: str) -> str:
    """Return a rule without its bold marks and its check box."""
    return re.sub(r"^\[[ xX]\] |(?<![/*])\*\*(?![/*])", "", text)

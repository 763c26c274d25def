"""Naming a skill or instruction file so that every machine can find its own copy."""

import os
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ecc_git.hosts.table import HOSTS, in_home

INSTRUCTION_FILES = frozenset(name for host in HOSTS.values() for name in host.instruction_files)


class Target(NamedTuple):
    root: str  # store, project, home or plugin
    path: str  # below that root
    plugin: str = ""
    skill: str = ""  # empty for an instruction file

    @property
    def name(self) -> str:
        role = PurePosixPath(self.path)
        return f"{self.skill}/{role.stem}" if role.parent.name == "roles" else self.skill or self.path

    def locate(self, store: Path, worktree: str) -> Path | None:
        """Return the file's path on this machine, or None if this machine lacks its root."""
        if self.root == "home":
            return Path(in_home(self.path))
        roots = {"store": str(store), "project": worktree}
        root = plugin_roots().get(self.plugin) if self.root == "plugin" else roots.get(self.root)
        return Path(root, self.path) if root else None

    @property
    def is_allowed(self) -> bool:
        """Tell whether the path is a skill or instruction file. A synced record must name no other file."""
        parts = self.path.split("/")
        if {"", ".", "..", ".git"} & set(parts) or "\\" in self.path or ":" in self.path:
            return False
        in_skill = "skills" in parts[:-2] and (parts[-1] == "SKILL.md" or parts[-2] == "roles")
        instructions = self.root == "project" and parts[-1] in INSTRUCTION_FILES
        return parts[-1].endswith(".md") and (in_skill if self.skill else instructions)


def plugin_roots() -> dict[str, Path]:
    """Return the folder from which a host now loads each installed plugin, by the plugin's name."""
    caches = [Path(host.home, "plugins", "cache") for host in reversed(HOSTS.values())]
    versions = [folder for cache in caches for folder in cache.glob("*/*/*") if folder.is_dir()]
    roots = {folder.parent.name: folder for folder in sorted(versions, key=os.path.getmtime)}
    return roots | {name: root for host in HOSTS.values() for name, root in host.registered_plugins().items()}

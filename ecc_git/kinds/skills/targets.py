"""A file that can be edited, named so that every machine can find its own copy."""

import json
import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from ecc_git.core import files
from ecc_git.core.locations import claude_home, codex_home

INSTRUCTION_FILES = ("CLAUDE.md", "AGENTS.md", "AGENTS.override.md")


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
        """None where this machine lacks the root."""
        first, _, rest = self.path.partition("/")
        if self.root == "home":
            moved = {".claude": claude_home(), ".codex": codex_home()}
            return Path(moved[first], rest) if first in moved else Path.home() / self.path
        roots = {"store": str(store), "project": worktree}
        root = plugin_roots().get(self.plugin) if self.root == "plugin" else roots.get(self.root)
        return Path(root, self.path) if root else None

    @property
    def is_allowed(self) -> bool:
        """A record can come from another machine, and must never name just any file."""
        parts = self.path.split("/")
        if {"", ".", "..", ".git"} & set(parts) or "\\" in self.path or ":" in self.path:
            return False
        in_skill = "skills" in parts[:-2] and (parts[-1] == "SKILL.md" or parts[-2] == "roles")
        instructions = self.root == "project" and parts[-1] in INSTRUCTION_FILES
        return parts[-1].endswith(".md") and (in_skill if self.skill else instructions)


def plugin_roots() -> dict[str, Path]:
    """By name, the folder from which a host loads each installed plugin now."""
    caches = [Path(home, "plugins", "cache") for home in (codex_home(), claude_home())]
    versions = [folder for cache in caches for folder in cache.glob("*/*/*") if folder.is_dir()]
    roots = {folder.parent.name: folder for folder in sorted(versions, key=os.path.getmtime)}
    return roots | dict(_registered(Path(claude_home(), "plugins")))


def _registered(folder: Path) -> Iterator[tuple[str, Path]]:
    markets = files.read_state(folder / "known_marketplaces.json")
    plugins = files.read_state(folder / "installed_plugins.json").get("plugins")
    for key, installs in plugins.items() if isinstance(plugins, dict) else ():
        name, _, market = key.partition("@")
        try:
            install = installs[-1] if isinstance(installs, list) else installs
            yield name, _in_place(markets.get(market, {}), name) or Path(install["installPath"])
        except (LookupError, TypeError, AttributeError, ValueError):
            continue  # the host's file has a shape that we do not know


def _in_place(market: dict[str, Any], name: str) -> Path | None:
    """A marketplace that is a folder is read where it lies, and its cached copy is not."""
    if market.get("source", {}).get("source") != "directory":
        return None
    folder = Path(market["source"]["path"])
    listed = json.loads(files.read_bytes(folder / ".claude-plugin" / "marketplace.json") or b"{}")
    sources = (plugin["source"] for plugin in listed.get("plugins", ()) if plugin["name"] == name)
    return next((folder / source for source in sources if isinstance(source, str)), None)

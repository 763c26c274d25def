"""Where each host keeps its settings."""

import os
import shutil
from pathlib import Path
from typing import NamedTuple

from ecc_git.core.locations import claude_home, codex_home

HOSTS = {"claude": "Claude Code", "codex": "Codex"}


class Place(NamedTuple):
    """One host's settings, for the user or for one project."""

    host: str
    folder: Path
    hooks: Path
    servers: Path
    project: Path | None = None

    @property
    def receipt(self) -> Path:
        return self.folder / "ecc-git-install.json"

    @property
    def hook_files(self) -> list[Path]:
        """Every file here from which the host reads hooks, the one that wins last."""
        other = self.folder / "settings.json" if self.host == "claude" else self.servers
        return list(dict.fromkeys([other, self.hooks]))

    def command(self, verb: str) -> str:
        return f"`ecc-git {verb} {self.host}{' --project' if self.project else ''}`"


def found_hosts() -> list[str]:
    """The hosts whose program or settings folder is on this machine."""
    return [host for host in HOSTS if shutil.which(host) or for_user(host).folder.is_dir()]


def for_user(host: str) -> Place:
    moved = os.environ.get("CLAUDE_CONFIG_DIR")
    folder = Path(claude_home() if host == "claude" else codex_home())
    if host == "codex":
        return Place(host, folder, folder / "hooks.json", folder / "config.toml")
    return Place(host, folder, folder / "settings.json", (folder if moved else Path.home()) / ".claude.json")


def for_project(host: str, root: str) -> Place | None:
    """None outside a project, and in a repository whose settings are the user's, as a home can be."""
    project = Path(root)
    folder = project / f".{host}"
    if not root or folder.resolve() == for_user(host).folder.resolve():
        return None
    if host == "codex":
        return Place(host, folder, folder / "hooks.json", folder / "config.toml", project)
    # The commands hold this machine's paths, so they stay out of the team's settings.json.
    return Place(host, folder, folder / "settings.local.json", project / ".mcp.json", project)


def in_effect(host: str, root: str) -> list[Place]:
    return [place for place in (for_user(host), for_project(host, root)) if place]

"""Finding the skills that a session can use, and naming them so that every machine finds its copy."""

import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ecc_git.hosts.loading import LOADINGS
from ecc_git.hosts.table import HOSTS, in_home, skill_folders
from ecc_git.sessions import observations
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace

_TOP_FILES = (name for host in HOSTS for names in LOADINGS[host].groups[0] for name in names)
INSTRUCTION_FILES = frozenset(map(os.path.basename, _TOP_FILES))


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
    caches = [Path(host.home, "plugins", "cache") for host in reversed(list(HOSTS.values()))]
    versions = [folder for cache in caches for folder in cache.glob("*/*/*") if folder.is_dir()]
    roots = {folder.parent.name: folder for folder in sorted(versions, key=os.path.getmtime)}
    return roots | {name: root for host in HOSTS.values() for name, root in host.registered_plugins().items()}


class Skill(NamedTuple):
    target: Target
    file: Path

    @property
    def name(self) -> str:
        return self.target.skill

    def holds(self, file: Target) -> bool:
        same_root = (file.root, file.plugin) == (self.target.root, self.target.plugin)
        return same_root and file.path.startswith(self.target.path.removesuffix("SKILL.md"))

    def role(self, name: str) -> "Skill | None":
        """Return one role of a team skill, or None if the skill has no such role."""
        file = self.file.parent / "roles" / f"{name}.md"
        target = self.target._replace(path=f"{self.target.path.rpartition('/')[0]}/roles/{name}.md")
        return Skill(target, file) if target.is_allowed and file.is_file() else None

    @property
    def roles(self) -> list[str]:
        return sorted(path.stem for path in self.file.parent.glob("roles/*.md"))


def all_skills(workspace: Workspace) -> list[Skill]:
    """Return the skills in the hosts' folders and the store, nearest first. A link counts as its target."""
    stored = {}
    for row in workspace.index.visible("skill", workspace.scopes):
        file = workspace.store.root / row.path
        stored[file.resolve()] = Skill(Target("store", row.path, skill=row.id), file)
    found: dict[Path, Skill] = {}
    for skill in _host_skills(workspace):
        real = skill.file.resolve()
        found.setdefault(real, stored.get(real, skill))
    return list((found | {path: skill for path, skill in stored.items() if path not in found}).values())


def find_skill(skills: list[Skill], name: str) -> Skill | None:
    """Find a skill by `name`, `plugin:name` or `name/role`."""
    plugin, _, rest = name.lstrip("/$").rpartition(":")
    short, _, role = rest.partition("/")
    named = [skill for skill in skills if skill.name == short]
    skill = next((skill for skill in named if skill.target.plugin == plugin), named[0] if named else None)
    return skill.role(role) if skill and role else skill


def use_times(store: Store) -> dict[str, list[float]]:
    """Return the times at which the hook's log saw each skill used."""
    times: dict[str, list[float]] = {}
    for project in observations.projects(store.root):
        for path in observations.log_files(store.root, project.id):
            for entry, _ in observations.read_from(path, 0, "skill"):
                if entry.get("skill") and entry["event"] in ("prompt", "tool_start"):
                    times.setdefault(entry["skill"].rpartition(":")[2], []).append(entry["time"])
    return times


def _host_skills(workspace: Workspace) -> Iterator[Skill]:
    folders = [Target(root, folder) for root in ("project", "home") for folder in skill_folders()]
    folders += [Target("plugin", "skills", name) for name in sorted(plugin_roots())]
    for folder in folders:
        place = folder.locate(workspace.store.root, workspace.project.worktree)
        for file in sorted(place.glob("*/SKILL.md")) if place else ():
            name = file.parent.name
            if file.is_file():
                yield Skill(folder._replace(path=f"{folder.path}/{name}/SKILL.md", skill=name), file)

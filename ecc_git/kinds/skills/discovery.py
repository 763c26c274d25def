"""Finding the skills that a session can use."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ecc_git.hosts.table import SKILL_FOLDERS
from ecc_git.kinds.skills.targets import Target, plugin_roots
from ecc_git.sessions import observations
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace


class Skill(NamedTuple):
    target: Target
    file: Path

    @property
    def name(self) -> str:
        return self.target.skill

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
    store = workspace.store
    stored = {
        (store.root / row.path).resolve(): Skill(
            Target("store", row.path, skill=row.id), store.root / row.path
        )
        for row in workspace.index.visible("skill", workspace.scopes)
    }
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


def use_counts(store: Store) -> Counter[str]:
    return Counter({name: len(times) for name, times in use_times(store).items()})


def _host_skills(workspace: Workspace) -> Iterator[Skill]:
    folders = [Target(root, folder) for root in ("project", "home") for folder in SKILL_FOLDERS]
    folders += [Target("plugin", "skills", name) for name in sorted(plugin_roots())]
    for folder in folders:
        place = folder.locate(workspace.store.root, workspace.project.worktree)
        for file in sorted(place.glob("*/SKILL.md")) if place else ():
            name = file.parent.name
            if file.is_file():
                yield Skill(folder._replace(path=f"{folder.path}/{name}/SKILL.md", skill=name), file)

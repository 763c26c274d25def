"""Every skill that a session can use, with its use and what is out of date."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ecc_git.core import clock
from ecc_git.kinds.skills import drift, links, store_copy
from ecc_git.kinds.skills.discovery import Skill, all_skills, use_times
from ecc_git.kinds.skills.edit import Edit, edits_of
from ecc_git.kinds.skills.scores import Scores, score
from ecc_git.sessions import observations
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace

_LONG_UNUSED_DAYS = 21  # within what the log keeps


class Listed(NamedTuple):
    skill: Skill
    links: list[str]
    deprecated: str
    uses: list[float]
    outdated: list[tuple[str, str]]  # a code and its message
    edits: list[tuple[Edit, Scores]]


def list_skills(workspace: Workspace, repeats: Mapping[str, Sequence[float]]) -> list[Listed]:
    """`repeats` has, by the id of an edit, when its correction was made again."""
    store, listed = workspace.store, []
    times, edits, missing = use_times(store), edits_of(workspace), drift.missing(workspace)
    created = {row.path: clock.parse(row.data["created"]) or 0 for row in store.index.of_kind("edit")}
    watched = _watched_since(store)
    for skill in all_skills(workspace):
        row = store.index.at(skill.target.path) if skill.target.root == "store" else None
        uses, own = times.get(skill.name, []), [edit for edit in edits if _is_of(edit, skill)]
        listed.append(
            Listed(
                skill,
                links.standing(store, row.path) if row else [],
                row.data["deprecated"] if row else "",
                uses,
                [
                    *_outdated(store, skill, [edit for edit in own if edit in missing]),
                    *_unused(skill, uses, watched),
                ],
                [(edit, score(created[edit.path], uses, repeats.get(edit.id, ()))) for edit in own],
            )
        )
    return sorted(listed, key=lambda item: (-len(item.uses), item.skill.name))


def _is_of(edit: Edit, skill: Skill) -> bool:
    target, own = edit.target, skill.target
    same_root = (target.root, target.plugin) == (own.root, own.plugin)
    return same_root and target.path.startswith(own.path.removesuffix("SKILL.md"))


def _outdated(store: Store, skill: Skill, lost: list[Edit]) -> Iterator[tuple[str, str]]:
    for edit in lost:
        yield "missing-edit", f"It lacks the edit {edit.id}: `ecc-git skill reapply {skill.name}`."
    source = store_copy.sources(store).get(skill.target.path)
    if source and Path(source).is_dir() and store_copy.differs(store, skill.target.path, Path(source)):
        yield (
            "differs",
            f"It differs from its source, {source}. `ecc-git skill add --force` copies that anew.",
        )


def _unused(skill: Skill, uses: list[float], watched: float) -> Iterator[tuple[str, str]]:
    changed = skill.file.stat().st_mtime if skill.file.exists() else clock.now()
    days = int((clock.now() - max(uses or [watched, changed])) // clock.DAY)
    if days >= _LONG_UNUSED_DAYS:
        yield "unused", f"No use has been seen for {days} days."


def _watched_since(store: Store) -> float:
    """The time of the log's oldest entry, or now."""
    logs = (
        path
        for project in observations.projects(store.root)
        for path in observations.log_files(store.root, project.id)
    )
    firsts = (entry["time"] for path in logs for entry, _ in islice(observations.read_from(path, 0), 1))
    return min(firsts, default=clock.now())

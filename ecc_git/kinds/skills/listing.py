"""Listing the skills that a session can use, with their usage and the scores of their edits."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ecc_git.core import clock
from ecc_git.kinds.skills import drift, links, store_copy
from ecc_git.kinds.skills.discovery import Skill, all_skills, use_times
from ecc_git.kinds.skills.edit import Edit, edits_of
from ecc_git.sessions import observations
from ecc_git.store.store import Store
from ecc_git.store.workspace import Workspace

_LONG_UNUSED_DAYS = 21  # must be less than the observation log keeps
_LEAST_USES = 3
_HALF_LIFE = 30 * clock.DAY
_RECENT_WEEKS = 4


class Scores(NamedTuple):
    """How an edit has done since it was made. A score is from 0 to 1, or None for too little data."""

    uses: int
    repeats: int
    effect: float | None  # the share of uses that did not need the correction again
    use: float | None  # the share of recent whole weeks in which the skill was used
    freshness: float  # halves with each month since the edit was made or last used


class Outdated(NamedTuple):
    code: str
    message: str


class Listed(NamedTuple):
    skill: Skill
    links: list[str]
    deprecated: str
    uses: list[float]
    outdated: list[Outdated]
    edits: list[tuple[Edit, Scores]]


def list_skills(workspace: Workspace, repeats: Mapping[str, Sequence[float]]) -> list[Listed]:
    """List the skills, most used first. `repeats` maps an edit's id to the times it was said again."""
    store, listed = workspace.store, []
    times, edits, missing = use_times(store), edits_of(workspace), drift.missing(workspace)
    created = {row.path: clock.parse(row.data["created"]) or 0 for row in store.index.of_kind("edit")}
    watched = _watched_since(store)
    for skill in all_skills(workspace):
        row = store.index.at(skill.target.path) if skill.target.root == "store" else None
        uses, own = times.get(skill.name, []), [edit for edit in edits if skill.holds(edit.target)]
        outdated = _outdated(store, skill, [edit for edit in own if edit in missing], uses, watched)
        scores = [(edit, _score(created[edit.path], uses, repeats.get(edit.id, ()))) for edit in own]
        linked, deprecated = (links.standing(store, row.path), row.data["deprecated"]) if row else ([], "")
        listed.append(Listed(skill, linked, deprecated, uses, list(outdated), scores))
    return sorted(listed, key=lambda item: (-len(item.uses), item.skill.name))


def _outdated(
    store: Store, skill: Skill, lost: list[Edit], uses: list[float], watched: float
) -> Iterator[Outdated]:
    for edit in lost:
        hint = f"`ecc-git skill reapply {skill.name}`."
        yield Outdated("missing-edit", f"The edit {edit.id} is missing: {hint}")
    source = store_copy.sources(store).get(skill.target.path)
    if source and Path(source).is_dir() and store_copy.differs(store, skill.target.path, Path(source)):
        hint = "`ecc-git skill add --force` copies that again."
        yield Outdated("differs", f"The skill differs from its source, {source}. {hint}")
    changed = skill.file.stat().st_mtime if skill.file.exists() else clock.now()
    days = int((clock.now() - max(uses or [watched, changed])) // clock.DAY)
    if days >= _LONG_UNUSED_DAYS:
        yield Outdated("unused", f"No use has been seen for {days} days.")


def _watched_since(store: Store) -> float:
    """Return the time of the oldest observation, or the present time if there is none."""
    projects = observations.projects(store.root)
    logs = (path for project in projects for path in observations.log_files(store.root, project.id))
    firsts = (entry["time"] for path in logs for entry, _ in islice(observations.read_from(path, 0), 1))
    return min(firsts, default=clock.now())


def _score(created: float, uses: Sequence[float], repeats: Sequence[float]) -> Scores:
    now = clock.now()
    start = max(created, now - observations.KEPT_DAYS * clock.DAY)  # older uses may have left the log
    since = [time for time in uses if start < time <= now]
    again = sum(time > start for time in repeats)
    weeks = min(_RECENT_WEEKS, int((now - created) // clock.WEEK))
    active = {int((now - time) // clock.WEEK) for time in since} & set(range(weeks))
    return Scores(
        len(since),
        again,
        round(max(0, 1 - again / len(since)), 2) if len(since) >= _LEAST_USES else None,
        # With no use on record at all, the hook may just not be installed.
        round(len(active) / weeks, 2) if weeks > 0 and uses else None,
        round(0.5 ** (max(0, now - max([created, *uses])) / _HALF_LIFE), 2),
    )

"""A team's files on their way into the index: validated, renamed, and stamped as the team's."""

import json
from collections.abc import Iterator
from dataclasses import replace

import pygit2

from ecc_git.records.document import Document
from ecc_git.records.kind import Entry, Kind
from ecc_git.records.validate import Inspection, inspect
from ecc_git.store import objects, teams
from ecc_git.store.index.reader import team_path, team_scope
from ecc_git.store.repository import Repository


def state(store: Repository) -> str:
    """Return each team's commit and muted ids as JSON, to compare with what the index holds."""
    return json.dumps({name: [team.commit, team.muted] for name, team in teams.all_teams(store).items()})


def changes(store: Repository, held: str, wanted: str) -> Iterator[tuple[str, Inspection | None]]:
    before, after = json.loads(held), json.loads(wanted)
    for name in before | after:
        (old_commit, old_muted), (new_commit, new_muted) = (
            side.get(name, ("", [])) for side in (before, after)
        )
        if (old_commit, old_muted) == (new_commit, new_muted):
            continue
        try:
            repo = pygit2.Repository(teams.clone_of(store, name))
            old, new = objects.tree_of(repo, old_commit), objects.tree_of(repo, new_commit)
        except (KeyError, pygit2.GitError):
            continue  # the clone is lost; `team update` fetches it again
        paths = set(objects.changed_paths(old, new))
        if toggled := {*old_muted} ^ {*new_muted}:
            paths |= {
                path for path in objects.changed_paths(None, new) if path.rpartition("/")[2][:-3] in toggled
            }
        for path in sorted(paths):
            file, place = objects.read(new, path), store.kinds.locate(path)
            wanted_here = file and place and place.id not in new_muted
            yield (
                team_path(name, path),
                _stamped(name, inspect(store.kinds, path, *file)) if file and wanted_here else None,
            )


def _stamped(team: str, inspection: Inspection) -> Inspection:
    place, document, problems = inspection
    renamed = [problem._replace(path=team_path(team, problem.path)) for problem in problems]
    if place is None or not place.kind.inherited:
        return Inspection(None, None, renamed)
    return Inspection(
        place._replace(kind=_stamped_kind(place.kind, team), scope=team_scope(team, place.scope)),
        document,
        renamed,
    )


def _stamped_kind(kind: Kind, team: str) -> Kind:
    def describe(document: Document) -> Entry:
        entry = kind.describe(document)
        data = {key: value for key, value in entry.data.items() if key not in ("promoted_from", "guard")}
        return replace(entry, origin="team", data=data | {"team": team, "decays": False})

    return replace(kind, describe=describe)

"""The sessions that SpecStory has exported: whose they are, and how many of them are unread."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from ecc_git.core import utf8
from ecc_git.hosts.specstory import exports
from ecc_git.hosts.specstory.authors import Authors
from ecc_git.hosts.specstory.exports import Export
from ecc_git.hosts.specstory.folders import FOLDER, files_in
from ecc_git.hosts.transcripts import Transcript, stem_of, transcript_files
from ecc_git.text.digest import digest
from ecc_git.text.phrases import one_line

Files = tuple[tuple[Export, str], ...]  # the files of one session, each with the `source` of its messages


def exported_sessions(wanted: Collection[Export]) -> Iterator[tuple[Transcript, Files]]:
    """Yield the sessions that these files hold, oldest first.

    The files beside them are looked at too, since a copy of a teammate's session is still theirs.
    """
    by_path = {_absolute(export.path): export for export in wanted}
    folders = {path.parent for path in by_path if _checkout_of(path)}
    beside = (path for folder in folders for path in files_in(folder) if path not in by_path)
    sessions = exports.by_session([*by_path.values(), *exports.readable(beside)])
    authors, chosen = Authors(), set(by_path.values())
    for session, copies in sorted(sessions.items(), key=lambda item: item[1][0].started):
        if own := [export for export in copies if export in chosen]:
            others, first = authors.others(export.path for export in copies), own[0]
            ended = max(export.ended for export in own)
            transcript = Transcript(first.path, first.host, session, _checkout_of(first.path), ended)
            yield transcript, tuple((export, others and _source(export.path, others)) for export in own)


def count_unread(paths: list[Path], read: set[str], recorded: set[str], since: float) -> int:
    """Count the sessions in these files since then, leaving out those that a host has too.

    `read` holds hashes of the names of files, and `recorded` hashes of the ids that the hook has seen.
    """
    unread = [
        session
        for session, copies in exports.by_session(exports.readable(paths)).items()
        if digest(session) not in recorded and any(export.ended >= since for export in copies)
        if not any(digest(export.path.name) in read for export in copies)
    ]
    # A transcript's name ends with its session's id, or with the first eight characters of that.
    stems = [stem_of(path) for path in transcript_files()] if unread else []
    native = {stem[-length:] for stem in stems for length in (8, 36)}
    return sum(native.isdisjoint((session, session[:8])) for session in unread)


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))


def _checkout_of(path: Path) -> str | None:
    """Return the folder whose history holds the file, or None if the file lies elsewhere."""
    folder = _absolute(path).parent
    return str(folder.parents[1]) if folder.parts[-2:] == FOLDER.parts else None


def _source(path: Path, authors: str) -> str:
    shown = FOLDER / path.name if _checkout_of(path) else _absolute(path)
    return one_line(utf8.well_formed(f"{shown}, by {authors}"), 500)

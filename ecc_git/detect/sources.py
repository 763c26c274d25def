"""Choosing the sessions to learn from, and the project that each belongs to."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ecc_git.core.errors import EccError
from ecc_git.detect.exported import Files, exported_sessions
from ecc_git.detect.fingerprints import Prompt
from ecc_git.detect.sessions import Session, recently_observed
from ecc_git.hosts import transcripts
from ecc_git.hosts.owners import Owners
from ecc_git.hosts.specstory import exports, folders
from ecc_git.hosts.table import current_session as current_session
from ecc_git.hosts.transcripts import NotATranscript, Transcript
from ecc_git.sessions.checkouts import known_ids
from ecc_git.sessions.events import Event
from ecc_git.sessions.log_index import LogIndex
from ecc_git.sessions.pausing import SKIP_VARIABLE, is_paused, is_skipped_folder
from ecc_git.sessions.project import Project
from ecc_git.store.workspace import Workspace

_RECENT = 3  # sessions searched for a quote that names none


class Source(NamedTuple):
    transcript: Transcript
    project: Project
    exported: Files = ()  # for a session that SpecStory exported

    def events(self) -> Iterator[Event]:
        if self.exported:
            return exports.read_session(self.transcript.session, self.transcript.cwd, self.exported)
        return transcripts.read_events(self.transcript.path)


class Chosen(NamedTuple):
    """The sessions to read, and the files that were skipped, each with the reason."""

    sources: list[Source]
    skipped: list[dict[str, str]]
    is_history: bool = False  # chosen by time, so a scan may pass over those that it has read before

    def skip(self, path: Path, reason: str) -> None:
        self.skipped.append({"source": str(path), "reason": reason})


def named(workspace: Workspace, paths: list[Path], exports_too: bool = False) -> Chosen:
    """Choose the transcripts at these paths. An unreadable file is skipped, unless all are unreadable.

    `exports_too` admits SpecStory's files, which only `Source.events` can read.
    """
    chosen, owners = Chosen([], []), Owners(workspace.store.root)
    failures = []
    candidates = filter(os.path.isfile, paths if exports_too else ())
    found = {export.path: export for export in exports.readable(candidates)}
    for path in (each for given in paths if given not in found for each in transcripts.sessions_at(given)):
        try:
            transcript = transcripts.describe(path)
        except (OSError, NotATranscript) as error:
            chosen.skip(path, transcripts.why_unreadable(error))
            cause = f"{path} cannot be read: {error.strerror}" if isinstance(error, OSError) else error
            failures.append(f"{cause}.")
        else:
            chosen.sources.append(Source(transcript, owners.of(transcript) or workspace.project))
    native = {source.transcript.session for source in chosen.sources}
    for transcript, files in exported_sessions(found.values()):
        if transcript.session not in native:
            chosen.sources.append(Source(transcript, owners.of(transcript) or workspace.project, files))
    if failures and not chosen.sources:
        or_export = f", or a .md file from {folders.FOLDER}" if exports_too else ""
        hint = f"Name a transcript that `ecc-git session list --json` gives{or_export}."
        raise EccError("bad-transcript", " ".join(failures), hint)
    return chosen


def latest(workspace: Workspace) -> Chosen:
    """Choose the session in which this command runs, or else the project's newest session."""
    if path := transcripts.find_session(current_session()):
        return named(workspace, [path])
    if sources := list(islice(_of_project(workspace), 1)):
        return Chosen(sources, [])
    hint = "Name a transcript, or read all projects' history with --last N or --since 30d."
    raise EccError("no-session", "No session of this project was found in any host's history.", hint)


def from_history(
    last: int | None, since: float | None, store: Path | None = None, project: Project | None = None
) -> Chosen:
    """Return the past sessions, oldest first, of all projects or of `project`.

    Given the root of the `store`, the sessions of paused projects are skipped.
    `last` counts the sessions that are returned.
    """
    chosen, owners = Chosen([], [], is_history=True), Owners(store)
    wanted = project and (known_ids(store, project) if store else [project.id])
    for path in transcripts.all_transcripts():
        try:
            if len(chosen.sources) == last or (since is not None and transcripts.modified_at(path) < since):
                break
            transcript = transcripts.describe(path)
        except (OSError, NotATranscript) as error:
            chosen.skip(path, transcripts.why_unreadable(error))
            continue
        owner = owners.of(transcript)
        if not transcript.cwd or (wanted and not (owner and owner.id in wanted)):
            continue
        if is_skipped_folder(transcript.cwd):
            chosen.skip(path, f"its folder {transcript.cwd} is one that {SKIP_VARIABLE} leaves out")
        elif not owner:
            chosen.skip(path, f"its folder {transcript.cwd} is gone")
        elif store and is_paused(store, owner):
            chosen.skip(path, "recording is paused in its project")
        else:
            chosen.sources.append(Source(transcript, owner))
    chosen.sources.reverse()
    return chosen


def to_learn_from(workspace: Workspace, last: int | None, since: float | None, here: bool = False) -> Chosen:
    """Return what `from_history` does, and the current project's sessions that only SpecStory has kept."""
    root, project = workspace.store.root, workspace.project
    chosen = from_history(last, since, root, project if here else None)
    native = {source.transcript.session for source in chosen.sources}
    found: list[exports.Export] = []
    for path in folders.files_of(project):
        try:
            found += filter(None, [exports.describe(path)])
        except OSError as error:
            chosen.skip(path, transcripts.why_unreadable(error))
    for transcript, files in exported_sessions(found):
        if transcript.session in native or (since is not None and transcript.modified < since):
            continue
        if is_skipped_folder(transcript.cwd or ""):
            chosen.skip(
                transcript.path, f"its folder {transcript.cwd} is one that {SKIP_VARIABLE} leaves out"
            )
        elif is_paused(root, project):
            chosen.skip(transcript.path, "recording is paused in its project")
        else:
            chosen.sources.append(Source(transcript, project, files))
    chosen.sources.sort(key=lambda source: source.transcript.modified)
    return chosen._replace(sources=chosen.sources[-last:]) if last else chosen


def typed_in(workspace: Workspace, session: str, or_recent: bool) -> list[Prompt]:
    """Return what the person typed in a session and, with `or_recent`, in the project's latest sessions."""
    paths: dict[str, Path | None] = {}
    if or_recent:
        recent = [source.transcript for source in islice(_of_project(workspace), _RECENT)]
        paths = {transcript.session: transcript.path for transcript in reversed(recent)}
        paths |= {name: paths.get(name) for name in recently_observed(workspace, _RECENT)}
    if session:
        paths.pop(session, None)  # to the end, which is searched first
        paths[session] = transcripts.find_session(session)
    log = LogIndex(workspace.store.root)
    return [prompt for name, path in paths.items() for prompt in Session(workspace, name, path, log).said]


def _of_project(workspace: Workspace) -> Iterator[Source]:
    owners = Owners(workspace.store.root)
    for path in transcripts.all_transcripts():
        try:
            transcript = transcripts.describe(path)
        except (OSError, NotATranscript):
            continue
        project = None if is_skipped_folder(transcript.cwd or "") else owners.of(transcript)
        if project and project.id == workspace.project.id:
            yield Source(transcript, project)

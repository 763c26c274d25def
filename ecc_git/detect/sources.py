"""Choosing the sessions to learn from, and the project that each belongs to."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ecc_git.core.errors import EccError
from ecc_git.detect.fingerprints import Prompt
from ecc_git.detect.sessions import Session, recently_observed
from ecc_git.sessions.checkouts import known_ids
from ecc_git.sessions.history import all_transcripts, find_session
from ecc_git.sessions.owners import Owners
from ecc_git.sessions.pausing import SKIP_VARIABLE, is_paused, is_skipped_folder
from ecc_git.sessions.project import Project
from ecc_git.sessions.transcript import NotATranscript, Transcript, describe, why_unreadable
from ecc_git.store.workspace import Workspace

_RECENT = 3  # sessions searched for a quote that names none


class Source(NamedTuple):
    transcript: Transcript
    project: Project


class Chosen(NamedTuple):
    sources: list[Source]
    skipped: list[dict[str, str]]

    def skip(self, path: Path, reason: str) -> None:
        self.skipped.append({"source": str(path), "reason": reason})


def current_session() -> str:
    return os.environ.get("CLAUDE_CODE_SESSION_ID") or os.environ.get("CODEX_THREAD_ID") or ""


def named(workspace: Workspace, paths: list[Path]) -> Chosen:
    """A file that cannot be read is skipped, unless none can be."""
    chosen, owners = Chosen([], []), Owners(workspace.store.root)
    failures = []
    for path in paths:
        try:
            transcript = describe(path)
        except (OSError, NotATranscript) as error:
            chosen.skip(path, why_unreadable(error))
            failures.append(
                f"{path} cannot be read: {error.strerror}." if isinstance(error, OSError) else f"{error}."
            )
        else:
            chosen.sources.append(Source(transcript, owners.of(transcript) or workspace.project))
    if failures and not chosen.sources:
        hint = "Name a .jsonl file from ~/.claude/projects or ~/.codex/sessions."
        raise EccError("bad-transcript", " ".join(failures), hint)
    return chosen


def latest(workspace: Workspace) -> Chosen:
    """The session that we run in, or else this project's newest."""
    if path := find_session(current_session()):
        return named(workspace, [path])
    if sources := list(islice(_of_project(workspace), 1)):
        return Chosen(sources, [])
    hint = "Name a transcript, or read all projects' history with --last N or --since 30d."
    raise EccError("no-session", "No Claude Code or Codex session of this project was found.", hint)


def from_history(
    last: int | None, since: float | None, store: Path | None = None, project: Project | None = None
) -> Chosen:
    """Return the past sessions, oldest first, of all projects or of `project`.

    Given the root of the `store`, the sessions of paused projects are skipped.
    `last` counts the sessions that are returned.
    """
    chosen, owners = Chosen([], []), Owners(store)
    wanted = project and (known_ids(store, project) if store else [project.id])
    for path in all_transcripts():
        try:
            if len(chosen.sources) == last or (since is not None and path.stat().st_mtime < since):
                break
            transcript = describe(path)
        except (OSError, NotATranscript) as error:
            chosen.skip(path, why_unreadable(error))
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


def typed_in(workspace: Workspace, session: str, or_recent: bool) -> list[Prompt]:
    """What the person typed in a session and, where that is only a guess, in this project's latest ones."""
    transcripts: dict[str, Path | None] = {}
    if or_recent:
        recent = [source.transcript for source in islice(_of_project(workspace), _RECENT)]
        transcripts = {transcript.session: transcript.path for transcript in reversed(recent)}
        transcripts |= {name: transcripts.get(name) for name in recently_observed(workspace, _RECENT)}
    if session:
        transcripts.pop(session, None)  # to the end, which is searched first
        transcripts[session] = find_session(session)
    return [saying for name, path in transcripts.items() for saying in Session(workspace, name, path).said]


def _of_project(workspace: Workspace) -> Iterator[Source]:
    owners = Owners(workspace.store.root)
    for path in all_transcripts():
        try:
            transcript = describe(path)
        except (OSError, NotATranscript):
            continue
        project = None if is_skipped_folder(transcript.cwd or "") else owners.of(transcript)
        if project and project.id == workspace.project.id:
            yield Source(transcript, project)

"""Choosing the sessions to learn from, and the project that each belongs to."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ecc_git.detect.sayings import Saying
from ecc_git.detect.sessions import Session, recently_observed
from ecc_git.errors import EccError
from ecc_git.sessions.history import all_transcripts, find_session
from ecc_git.sessions.pausing import is_paused
from ecc_git.sessions.project import Project, identify
from ecc_git.sessions.transcript import NotATranscript, Transcript, describe
from ecc_git.store.workspace import Workspace

_RECENT = 3  # sessions searched for a quote that names none


class Source(NamedTuple):
    transcript: Transcript
    project: Project


class Chosen(NamedTuple):
    sources: list[Source]
    skipped: list[dict[str, str]]


def current_session() -> str:
    return os.environ.get("CLAUDE_CODE_SESSION_ID") or os.environ.get("CODEX_THREAD_ID") or ""


def named(workspace: Workspace, paths: list[Path]) -> Chosen:
    sources = []
    for path in paths:
        try:
            transcript = describe(path)
        except (OSError, NotATranscript) as error:
            message = (
                f"{path} cannot be read: {error.strerror}." if isinstance(error, OSError) else f"{error}."
            )
            hint = "Name a .jsonl file from ~/.claude/projects or ~/.codex/sessions."
            raise EccError("bad-transcript", message, hint) from None
        sources.append(Source(transcript, _project_of(transcript) or workspace.project))
    return Chosen(sources, [])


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
    """Return the past sessions, oldest first, of all projects or of `project`."""
    chosen = Chosen([], [])
    for path in all_transcripts():
        if last is not None and len(chosen.sources) + len(chosen.skipped) >= last:
            break
        try:
            if since is not None and path.stat().st_mtime < since:
                break
            transcript = describe(path)
        except (OSError, NotATranscript):
            chosen.skipped.append({"source": str(path), "reason": "it cannot be read as a transcript"})
            continue
        owner = _project_of(transcript)
        if project and not (owner and owner.id == project.id):
            continue
        if owner and store and is_paused(store, owner):
            chosen.skipped.append({"source": str(path), "reason": "recording is paused in its project"})
        elif owner:
            chosen.sources.insert(0, Source(transcript, owner))
        elif transcript.cwd:
            chosen.skipped.append({"source": str(path), "reason": f"its folder {transcript.cwd} is gone"})
    return chosen


def typed_in(workspace: Workspace, session: str, or_recent: bool) -> list[Saying]:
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
    for path in all_transcripts():
        try:
            transcript = describe(path)
        except (OSError, NotATranscript):
            continue
        if (project := _project_of(transcript)) and project.id == workspace.project.id:
            yield Source(transcript, project)


def _project_of(transcript: Transcript) -> Project | None:
    folder = transcript.cwd
    return identify(folder) if folder and os.path.isabs(folder) and os.path.isdir(folder) else None

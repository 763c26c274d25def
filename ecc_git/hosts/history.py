"""Find the transcripts that the hosts keep on this machine."""

import os
from pathlib import Path

from ecc_git.core.locations import claude_home, codex_home
from ecc_git.hosts.codex.transcript import starts_subagent
from ecc_git.hosts.transcripts import NotATranscript, describe, stem_of
from ecc_git.sessions.rows import COMPRESSED, parse_object, read_lines


def all_transcripts() -> list[Path]:
    """The top-level sessions of both hosts, newest first."""
    return list(filter(is_top_level, transcript_files()))


def transcript_files() -> list[Path]:
    """The files that may be sessions, newest first. None of them is opened."""
    return _newest_first([*_claude_files(), *_codex_files()])


def find_session(session_id: str) -> Path | None:
    """The transcript of a session. The id is only ever compared, so any string is safe."""
    if not session_id:
        return None
    named = [path for path in (*_claude_files(), *_codex_files()) if stem_of(path).endswith(session_id)]
    return next((path for path in _newest_first(named) if _holds_session(path, session_id)), None)


def _claude_files() -> list[Path]:
    # Subagents have a folder of their own now; earlier versions put them beside the sessions.
    projects = Path(claude_home()) / "projects"
    return [path for path in _matching(projects, "*/*.jsonl") if not path.name.startswith("agent-")]


def _codex_files() -> list[Path]:
    home = Path(codex_home())
    folders = (home / "sessions", home / "archived_sessions")
    plain = [path for folder in folders for path in _matching(folder, "**/*.jsonl")]
    compressed = (path for folder in folders for path in _matching(folder, f"**/*.jsonl{COMPRESSED}"))
    # Both files exist while Codex compresses a session or resumes it.
    return [*plain, *(path for path in compressed if not os.path.exists(path.with_suffix("")))]


def _matching(folder: Path, pattern: str) -> list[Path]:
    return list(filter(os.path.isfile, folder.glob(pattern))) if os.path.isdir(folder) else []


def is_top_level(path: Path) -> bool:
    """Whether a person opened the session. Only a Codex rollout has to be read to tell that."""
    if not path.is_relative_to(codex_home()):
        return True
    try:
        return not starts_subagent(parse_object(next(read_lines(path), "")))
    except OSError:
        return True  # whoever reads it reports the error


def _holds_session(path: Path, session_id: str) -> bool:
    try:
        return stem_of(path) == session_id or describe(path).session == session_id
    except (OSError, NotATranscript):
        return False


def _newest_first(paths: list[Path]) -> list[Path]:
    dated = []
    for path in paths:
        try:
            dated.append((path.stat().st_mtime_ns, path))
        except OSError:
            continue  # the host deletes old sessions while we look
    return [path for _, path in sorted(dated, reverse=True)]

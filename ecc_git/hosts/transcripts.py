"""Finding the transcripts that the hosts keep on this machine, and reading them as streams of events."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ecc_git.core import utf8
from ecc_git.hosts.host import Host
from ecc_git.hosts.table import DEFAULT, HOSTS, writer_of
from ecc_git.hosts.transcript_format import DatabaseFormat
from ecc_git.sessions.events import Disowned, Event, Message, Reply
from ecc_git.sessions.rows import COMPRESSED, Numbered, Row, parse_object, read_lines, read_rows

# Summaries and bookkeeping can fill many lines before the first of the conversation.
_HEAD_LINES = 2000


class NotATranscript(ValueError):
    """The file has content, but not in the format of any host."""


class Transcript(NamedTuple):
    path: Path
    host: str
    session: str
    cwd: str | None
    modified: float
    remote: str = ""  # of the checkout, where the host recorded it
    branch: str = ""


def all_transcripts() -> list[Path]:
    """Return the transcripts of the sessions that a person opened, in any host, newest first."""
    return [path for path, host in transcript_files().items() if is_top_level(path, host)]


def transcript_files(name_ending: str = "") -> dict[Path, Host]:
    """Return the files that may be transcripts, newest first, each with its host. None is opened."""
    dated = []
    for host in (host for host in HOSTS.values() if host.has_database or os.path.isdir(host.home)):
        if isinstance(database := host.transcripts(), DatabaseFormat):
            with suppress(OSError):  # `doctor` reports a database that cannot be read
                listed = (item for item in database.sessions().items() if item[0].name.endswith(name_ending))
                dated += [(int(time * 1e9), path, host.name) for path, time in listed]
        for path in host.transcripts().files(Path(host.home)):
            with suppress(OSError):  # the host deletes old sessions while we look
                if stem_of(path).endswith(host.transcript_ending(name_ending)) and path.is_file():
                    dated.append((path.stat().st_mtime_ns, path, host.name))
    return {path: HOSTS[name] for _, path, name in sorted(dated, reverse=True)}


def sessions_at(path: Path) -> list[Path]:
    """Return the sessions of a database, oldest first, or the path itself if it is no database."""
    for reader in (host.transcripts() for host in HOSTS.values() if host.has_database):
        with suppress(OSError):
            if isinstance(reader, DatabaseFormat) and (found := reader.sessions(path)):
                return sorted(found, key=found.__getitem__)
    return [path]


def is_in_database(path: Path) -> bool:
    return _database_of(path) is not None


def modified_at(path: Path) -> float:
    database = _database_of(path)
    return database.modified(path) if database else path.stat().st_mtime


def revision_of(path: Path) -> str:
    """Return a text that changes whenever the transcript does."""
    if database := _database_of(path):
        return database.revision(path)
    stat = path.stat()
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"


def is_top_level(path: Path, host: Host) -> bool:
    """Tell whether a person opened the session, and not another agent."""
    try:
        return not host.transcripts().is_subagent(path)
    except OSError:
        return True  # whoever reads the file reports the error


def find_session(session_id: str) -> Path | None:
    """Return the transcript of a session. The id is only compared, so any string is safe."""
    for path in transcript_files(session_id) if session_id else ():
        with suppress(OSError, NotATranscript):
            if stem_of(path) == session_id or describe(path).session == session_id:
                return path
    return None


def describe(path: Path) -> Transcript:
    """Read from the head of a file which host wrote it, for which session, and in which folder."""
    modified, host = modified_at(path), _host_of(path)
    session, cwd, remote, branch = host.transcripts().header(_head(path))
    session = session or utf8.well_formed(stem_of(path))
    cwd = cwd or host.folder_noted_beside(path)
    return Transcript(path, host.name, session, cwd or None, modified, remote, branch)


def read_with_disowned(path: Path) -> Iterator[Event | Disowned]:
    """Return the events, and between them the prompts that do not count as the person's."""
    return _read(describe(path))  # no generator, so that a file of another format is refused at once


def _read(transcript: Transcript) -> Iterator[Event | Disowned]:
    path, reader = transcript.path, HOSTS[transcript.host].transcripts()
    # A first pass lets the second stream, although a turn is taken back only by a later line.
    spans = reader.taken_back(_rows(path))
    try:
        for event in reader.read(_rows(path), transcript.session, transcript.cwd):
            if not isinstance(event, Message | Reply) or not any(event.line in span for span in spans):
                yield event
            elif isinstance(event, Message):
                yield Disowned(event.text, event.line)
    except RecursionError:
        raise NotATranscript(f"{path} holds a value that is nested too deeply") from None


def stem_of(path: Path) -> str:
    """Return the name that tells a transcript from others: its folder's, if the host names all alike."""
    if (host := writer_of(path.name)) and host.transcript_prefix == path.name:
        return path.absolute().parent.name
    return Path(path.name.removesuffix(COMPRESSED)).stem


def why_unreadable(error: OSError | NotATranscript) -> str:
    """Return the reason for skipping a file that raised this error."""
    if isinstance(error, OSError):
        return f"it cannot be read ({error.strerror or error})"
    return "it cannot be read as a transcript"


def read_events(path: Path) -> Iterator[Event]:
    """Yield the events of the top-level conversation, in order. What a subagent did is left out.

    A turn that the person took back keeps its tool calls and usage, but not what was said in it.
    Whatever the file holds, the only errors are OSError and NotATranscript. Both may come while iterating.
    """
    return (event for event in read_with_disowned(path) if not isinstance(event, Disowned))


def _database_of(path: Path) -> DatabaseFormat | None:
    """Return the format that supplies the session at this path, unless the path is a file's."""
    host = None if os.path.isfile(path) else writer_of(path.name)
    reader = host.transcripts() if host else None
    return reader if isinstance(reader, DatabaseFormat) and reader.holds(path) else None


def _exporter_of(path: Path) -> Host | None:
    """Return the host that exported this file from its database, if any."""
    for host in (host for host in HOSTS.values() if host.has_database and path.is_file()):
        if isinstance(reader := host.transcripts(), DatabaseFormat) and reader.holds(path):
            return host
    return None


def _whole_reader(path: Path) -> DatabaseFormat | None:
    """Return the format that supplies the rows, unless they are the lines of a file."""
    reader = host.transcripts() if (host := _exporter_of(path)) else _database_of(path)
    return reader if isinstance(reader, DatabaseFormat) else None


def _rows(path: Path) -> Numbered:
    database = _whole_reader(path)
    return enumerate(database.rows(path), 1) if database else read_rows(path)


def _head(path: Path) -> Iterator[Row]:
    if database := _whole_reader(path):
        return database.rows(path)
    return map(parse_object, islice(read_lines(path), _HEAD_LINES))


def _host_of(path: Path) -> Host:
    if is_in_database(path):
        return writer_of(path.name) or DEFAULT
    if exporter := _exporter_of(path):
        return exporter
    for row in _head(path):
        for host in reversed(list(HOSTS.values())):
            if host.transcripts().recognises(row):
                return host
    # The file may be blank, or the host may still be writing its first line.
    first = next((line for line in read_lines(path) if line.strip()), None)
    if first is None or (first.startswith('{"') and not first.endswith("\n") and not parse_object(first)):
        return writer_of(path.name) or DEFAULT
    *titles, last = (host.title for host in HOSTS.values())
    raise NotATranscript(f"{path} is not a transcript of {', '.join(titles)} or {last}")

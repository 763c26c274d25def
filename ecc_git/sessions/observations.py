"""The hook's local log: a folder for each project, a file for each day, a JSON object on each line.

A full file is followed by the next number and never renamed, so concurrent hooks need no lock to rotate.
"""

import os
import sys
import time

from ecc_git.core import clock, files
from ecc_git.core.lazy import JsonObject, json
from ecc_git.core.locations import StrPath, local
from ecc_git.sessions.project import Project, identify
from ecc_git.text.digest import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

FIELD_LIMIT = 5000
FILE_LIMIT = 10_000_000
KEPT_DAYS = 30
IDLE_SECONDS = 6 * 3600  # after which a session counts as ended
_REDACTED_LIMIT = 4 * FIELD_LIMIT
_LONGEST_SECRET = 1000


def cut(value: object) -> str:
    """Redact a value, then shorten it for the log. Cutting first could make a secret unrecognisable."""
    from ecc_git.text.secrets import redact

    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    clean = redact(text[:_REDACTED_LIMIT])
    return clean[: max(0, min(FIELD_LIMIT, len(clean) - _LONGEST_SECRET * (len(text) > _REDACTED_LIMIT)))]


def append(store: StrPath, project: Project, now: float, entry: JsonObject) -> None:
    line = json.dumps({"time": round(now, 3), **entry}).encode() + b"\n"
    path = _current_file(store, project, now)
    if sys.platform == "win32":  # where appending is not atomic
        from ecc_git.core.locks import Lock

        with Lock(local(store, "observations.lock"), wait=2):
            return files.append(path, line)
    files.append(path, line)


def _current_file(store: StrPath, project: Project, now: float) -> str:
    day, number = _day(now), 0
    while True:
        path = local(store, "observations", project.id, f"{day}.{number:03}.jsonl")
        try:
            if os.stat(path).st_size < FILE_LIMIT:
                return path
        except FileNotFoundError:
            files.write_state(local(store, "observations", project.id, "project.json"), project.state())
            delete_old(store, now)
            return path
        number += 1


def _day(moment: float) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(moment))


def projects(store: StrPath) -> list[Project]:
    names = files.names_in(local(store, "observations"))
    return list(filter(None, (_project_of_log(store, name) for name in names)))


def _project_of_log(store: StrPath, project_id: str) -> Project | None:
    """Read a log's project.json. If that is damaged, find the project from the folders that the log names."""
    if state := files.read_state(local(store, "observations", project_id, "project.json")):
        return Project(**state)
    logged = (entry for path in reversed(log_files(store, project_id)) for entry, _ in read_from(path))
    folders = dict.fromkeys(entry.get("worktree") or os.sep for entry in logged)
    return next((project for project in map(identify, folders) if project.id == project_id), None)


def log_files(store: StrPath, project_id: str) -> list[str]:
    """Return the paths of a project's log files, oldest first."""
    folder = local(store, "observations", project_id)
    return [os.path.join(folder, name) for name in files.names_in(folder) if name.endswith(".jsonl")]


def delete_old(store: StrPath, now: float) -> None:
    """Delete the log files and session states that are older than KEPT_DAYS."""
    oldest = _day(now - KEPT_DAYS * clock.DAY)
    for project_id in files.names_in(local(store, "observations")):
        for path in log_files(store, project_id):
            if os.path.basename(path) < oldest:
                files.remove(path)
    for name in files.names_in(local(store, "sessions")):
        try:  # by the real clock, as file times are
            if time.time() - os.path.getmtime(path := local(store, "sessions", name)) > KEPT_DAYS * clock.DAY:
                files.remove(path)
        except FileNotFoundError:  # another hook's draft
            continue


def lines_from(path: str, offset: int = 0) -> "Iterator[tuple[bytes, int]]":
    """Yield each complete line of a log file, with the offset at which it starts."""
    try:
        file = open(path, "rb")  # noqa: SIM115
    except FileNotFoundError:
        return
    with file:
        file.seek(offset)
        for line in file:
            if line.endswith(b"\n"):
                yield line, offset
            offset += len(line)


def mark_before(path: str, offset: int) -> str:
    """Hash a log's first bytes and the byte before an offset, which change if the log is damaged."""
    try:
        with open(path, "rb") as file:
            start = file.read(min(offset, 120))  # holds the time and the session of the first entry
            file.seek(max(0, offset - 1))
            return digest((start + file.read(min(offset, 1))).hex())
    except FileNotFoundError:
        return ""


def read_from(path: str, offset: int = 0, holding: str = "") -> "Iterator[tuple[JsonObject, int]]":
    """Yield each complete entry with the offset after it. Lines that lack `holding` are skipped unparsed."""
    needle = json.dumps(holding).encode() if holding else b""
    for line, start in lines_from(path, offset):
        if needle in line and (entry := _parsed(line)):
            yield entry, start + len(line)


def read_at(path: str, offsets: list[int]) -> list[JsonObject]:
    """Return the entries whose lines start at these offsets."""
    try:
        with open(path, "rb") as file:
            found = []
            for offset in offsets:
                file.seek(offset)
                found.append(_parsed(file.readline()))
    except FileNotFoundError:
        return []
    return list(filter(None, found))


def _parsed(line: bytes) -> JsonObject:
    try:  # a full disk can leave half a line, to which the next is glued
        return dict(json.loads(line[max(0, line.rfind(b'{"time": ')) :]))
    except (ValueError, TypeError):
        return {}


def entries(store: StrPath, project_id: str, key: str, value: str) -> list[JsonObject]:
    """Return the project's log entries in which `key` has this value, oldest first."""
    found = (entry for path in log_files(store, project_id) for entry, _ in read_from(path, 0, value))
    return [entry for entry in found if entry.get(key) == value]

"""Reading and replacing whole files so that a crash never leaves half of one."""

import os

from ecc_git.core import utf8
from ecc_git.core.lazy import JsonObject, json
from ecc_git.core.locations import StrPath

PRIVATE = 0o600


def read_bytes(path: StrPath) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def read_text(path: StrPath) -> str:
    """Return the text of a file that will only be read, or an empty string if the file is missing."""
    return utf8.decode(read_bytes(path) or b"")


def write_new(path: StrPath, data: bytes, mode: int = 0o666, *, sync: bool = True) -> None:
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(data)
        if sync:
            file.flush()
            os.fsync(file.fileno())


def replace(path: StrPath, data: bytes, mode: int = 0o666, *, sync: bool = True) -> None:
    """Replace a file atomically. A symbolic link is followed, and existing permissions are kept."""
    target = os.path.realpath(path)
    os.makedirs(os.path.dirname(target), exist_ok=True)
    draft = f"{target}.{os.getpid()}.tmp"
    try:
        write_new(draft, data, mode, sync=sync)
        if os.path.exists(target):
            os.chmod(draft, os.stat(target).st_mode & 0o7777)
        os.replace(draft, target)
    except BaseException:
        remove(draft)
        raise


def append(path: StrPath, data: bytes) -> None:
    """Append `data` in one write, so that the writes of concurrent processes do not interleave."""
    flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    fd = os.open(path, flags, PRIVATE)
    try:
        os.write(fd, data)
    finally:
        os.close(fd)


def remove(path: StrPath) -> None:
    try:
        os.unlink(path)
    except FileNotFoundError:
        pass


def remove_tree(folder: StrPath) -> None:
    """Delete as much of a folder as possible, including git's read-only objects on Windows."""
    import shutil

    shutil.rmtree(folder, ignore_errors=True)
    if os.name == "nt" and os.path.isdir(folder):
        for parent, _, names in os.walk(folder):
            for name in names:
                os.chmod(os.path.join(parent, name), 0o600)
        shutil.rmtree(folder, ignore_errors=True)


def names_in(folder: StrPath) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def read_state(path: StrPath) -> JsonObject:
    """Read a JSON file of local state. A missing or damaged file gives an empty object."""
    try:
        state = json.loads(read_bytes(path) or b"{}")
    except ValueError:
        return {}
    return state if isinstance(state, dict) else {}


def write_state(path: StrPath, state: object, *, sync: bool = False) -> None:
    replace(path, json.dumps(state, indent=1).encode(), PRIVATE, sync=sync)

"""The files of a save in progress, by which the next command knows that one was killed."""

import os
from pathlib import Path

from ecc_git.core.files import names_in, read_bytes
from ecc_git.core.locations import local

LOCK_MARK = b"ecc-git holds this lock. After a crash, any ecc-git command clears it.\n"


def lock_path(root: Path) -> Path:
    return Path(local(root, "write.lock"))


def journal_path(root: Path) -> Path:
    return Path(local(root, "journal.json"))


def index_lock_path(root: Path) -> Path:
    return root / ".git" / "index.lock"


def index_lock_is_ours(root: Path) -> bool:
    try:
        lock = index_lock_path(root)
        return read_bytes(lock) == LOCK_MARK or lock.samefile(lock_path(root))
    except OSError:
        return False


def exist(root: Path) -> bool:
    return journal_path(root).exists() or index_lock_is_ours(root) or _edited_aside(root)


def _edited_aside(root: Path) -> bool:
    """Return whether an editor wrote to a file, through an open handle, after a save replaced it."""
    for name in names_in(local(root, "aside")):
        try:
            saved = os.stat(local(root, "aside", name)).st_mtime
            for folder, _, files in os.walk(local(root, "aside", name)):
                if any(os.stat(os.path.join(folder, file)).st_mtime >= saved for file in files[:50]):
                    return True
        except OSError:
            continue  # a save has just cleared it away
    return False

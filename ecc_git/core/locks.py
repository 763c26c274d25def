"""A lock between processes that the system releases when its holder dies."""

import os
import sys
import time

from ecc_git.core.errors import EccError
from ecc_git.core.locations import StrPath


class Busy(EccError):
    def __init__(self) -> None:
        super().__init__("busy", "Another ecc-git command is still at work on the store.", "Try again.")


class Lock:
    def __init__(self, path: StrPath, wait: float = 120) -> None:
        self.path = path
        self.wait = wait

    def __enter__(self) -> "Lock":
        os.makedirs(os.path.dirname(self.path), mode=0o700, exist_ok=True)
        self.fd = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600)
        deadline = time.monotonic() + self.wait
        while not _take(self.fd):
            if time.monotonic() >= deadline:
                os.close(self.fd)
                raise Busy
            time.sleep(0.01)
        return self

    def __exit__(self, *error: object) -> None:
        os.close(self.fd)


def is_held(path: StrPath) -> bool:
    if not os.path.exists(path):
        return False
    try:
        with Lock(path, wait=0):
            return False
    except Busy:
        return True


def _take(fd: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            os.lseek(fd, 4096, os.SEEK_SET)  # past the content, which others must be able to read
            msvcrt.locking(fd, msvcrt.LK_NBLCK, 1)
            os.lseek(fd, 0, os.SEEK_SET)
        else:
            import fcntl

            fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True

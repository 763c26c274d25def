"""Refreshing the index after plain git has moved HEAD."""

import subprocess

from ecc_git.core.locations import local
from ecc_git.core.locks import Busy, Lock, is_held
from ecc_git.core.processes import detach, own_command

_SECONDS = 2


def wait_for_refresh(store: str) -> None:
    """Refresh the index and wait briefly. A slower refresh finishes by itself, for a later call."""
    try:
        if is_held(local(store, "index.lock")):
            with Lock(local(store, "index.lock"), wait=_SECONDS):
                return
        failed = detach(own_command("observer", "refresh", "--store", store)).wait(_SECONDS)
    except (Busy, subprocess.TimeoutExpired):
        raise TimeoutError("The index was still being refreshed, so no lesson applied that time") from None
    if failed:
        raise OSError("The store cannot be read, so no lesson applied; `ecc-git status` says why")

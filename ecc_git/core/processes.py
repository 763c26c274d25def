"""Starting ecc-git again, and starting work that outlives this process."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence


def own_command(*arguments: str) -> list[str]:
    """Return the command that runs this installation of ecc-git, whatever PATH holds."""
    return [sys.executable, "-P", "-m", "ecc_git", *arguments]


def detach(command: Sequence[str], env: Mapping[str, str] | None = None) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        command,
        env=env,
        cwd=os.path.abspath(os.sep),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
    )


def sync_in_background(store: str) -> None:
    """Start `ecc-git sync` without a terminal, so that git cannot prompt."""
    detach(own_command("sync", "--background", "--store", store))

"""The table of hosts, and look-ups across all of them."""

import os

from ecc_git.core.lazy import JsonObject
from ecc_git.hosts.claude import ClaudeCode
from ecc_git.hosts.codex import Codex
from ecc_git.hosts.host import Host

HOSTS: dict[str, Host] = {host.name: host for host in (ClaudeCode(), Codex())}
DEFAULT = next(iter(HOSTS.values()))  # other hosts imitate its formats, so it is always tried last
SKILL_FOLDERS = tuple(dict.fromkeys(folder for host in HOSTS.values() for folder in host.skill_folders))
MODEL_BACKENDS = (*HOSTS, "command")


def sender_of(payload: JsonObject) -> Host:
    return next((host for host in HOSTS.values() if host.sent(payload)), DEFAULT)


def writer_of(transcript: str) -> Host | None:
    """Return the host whose mark the file name of a transcript bears, if any."""
    marked = (host for host in HOSTS.values() if host.transcript_prefix)
    return next((h for h in marked if os.path.basename(transcript).startswith(h.transcript_prefix)), None)


def current_session() -> str:
    """Return the id of the session whose agent started this process, or ""."""
    return next(filter(None, (os.environ.get(host.session_variable) for host in HOSTS.values())), "")


def in_home(path: str) -> str:
    """Resolve a path below the home folder, following a host's folder to where a variable has moved it."""
    first, _, rest = path.partition("/")
    moved = (host.home for host in HOSTS.values() if host.folder == first)
    return os.path.join(next(moved, os.path.join(os.path.expanduser("~"), first)), rest)

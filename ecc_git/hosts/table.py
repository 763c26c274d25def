"""The table of hosts, and look-ups across all of them."""

import os

from ecc_git.core.lazy import JsonObject
from ecc_git.hosts.host import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# By the name of its folder: the host's class, and the payload keys or environment variables that may show
# that it called the hook. Only then is a host imported on a tool event, to say whether it did.
_TABLE: dict[str, tuple[str, tuple[str, ...]]] = {
    "claude": ("ClaudeCode", ()),
    "codex": ("Codex", ("turn_id", "transcript_path")),
    "gemini": ("Gemini", ("timestamp", "GEMINI_SESSION_ID")),
    "copilot": ("Copilot", ("sessionId", "COPILOT_CLI")),
    "opencode": ("OpenCode", ("opencode_event",)),
}


class _Hosts:
    """A mapping from name to host, which imports each host on first use."""

    def __init__(self) -> None:
        self._loaded: dict[str, Host] = {}

    def __getitem__(self, name: str) -> Host:
        if name not in self._loaded:
            class_name = _TABLE[name][0]
            self._loaded[name] = getattr(
                __import__(f"ecc_git.hosts.{name}", fromlist=[class_name]), class_name
            )()
        return self._loaded[name]

    def __iter__(self) -> "Iterator[str]":
        return iter(_TABLE)

    def __contains__(self, name: object) -> bool:
        return name in _TABLE

    def values(self) -> "Iterator[Host]":
        return (self[name] for name in _TABLE)


HOSTS = _Hosts()
DEFAULT = next(HOSTS.values())  # other hosts imitate its formats, so it is always tried last
MODEL_BACKENDS = (*HOSTS, "command")


def skill_folders() -> list[str]:
    return list(dict.fromkeys(folder for host in HOSTS.values() for folder in host.skill_folders))


def sender_of(payload: JsonObject, named: str = "") -> Host:
    """Return the host that called the hook: the one that the hook's command names, or else by its signs."""
    if named in HOSTS:
        return HOSTS[named]
    signs = ((name, row[1]) for name, row in _TABLE.items())
    likely = (HOSTS[name] for name, keys in signs if any(key in payload or key in os.environ for key in keys))
    return next((host for host in likely if host.sent(payload)), DEFAULT)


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

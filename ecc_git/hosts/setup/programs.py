"""The command lines that `install` gives a host, and how to recognise them after ecc-git has moved."""

import os
import re
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from ecc_git.core.lazy import JsonObject
from ecc_git.core.locations import xdg_folder
from ecc_git.core.processes import own_command

NAME = "ecc-git"
STORE_VARIABLE = "ECC_GIT_STORE"
_NEVER_FAILS = "|| true"
_HOOK_MODULE = ["-P", "-m", "ecc_git.hook"]
_RUNS_HOOK = re.compile(r"""(?:^|[\s/\\"'])(?:ecc-git-hook(?:\.exe)?|ecc_git\.hook)(?:$|[\s"';|&])""")


class Programs(NamedTuple):
    """The commands that run this installation of ecc-git on one store."""

    store: Path

    @property
    def environment(self) -> dict[str, str]:
        """Return the variables that name the store. XDG_DATA_HOME alone may not reach an MCP server."""
        defaults = {Path.home() / ".local" / "share", Path(xdg_folder("XDG_DATA_HOME", ".local", "share"))}
        plain = all(self.store == folder / NAME / "store" for folder in defaults)
        return {} if plain else {STORE_VARIABLE: str(self.store)}

    @property
    def hook(self) -> str:
        """Return the hook's command. It is never `python FILE`: a missing file would block every prompt."""
        words = _script("ecc-git-hook") or [sys.executable, *_HOOK_MODULE]
        return "".join(f"{k}={shlex.quote(v)} " for k, v in self.environment.items()) + shlex.join(words)

    def hook_for(self, host: str, event: str = "") -> str:
        """Return the hook's command for a host that must be named, and that a missing program would block."""
        return " ".join(filter(None, [self.hook, host, event, _NEVER_FAILS]))

    @property
    def harmless_hook(self) -> str:
        """Return the hook's command for a file that other hosts run too, so that it cannot name one."""
        return f"{self.hook} {_NEVER_FAILS}"

    @property
    def cli(self) -> str:
        store = ["--store", str(self.store)] if self.environment else []
        return shlex.join([*(_script(NAME) or own_command()), *store])

    def server(self, old: JsonObject) -> JsonObject:
        """Return the MCP server's entry, keeping what the person added to the `old` entry."""
        command, *arguments = own_command("mcp")
        kept = {key: value for key, value in old.items() if key != "env"}
        env = {k: v for k, v in (old.get("env") or {}).items() if k != STORE_VARIABLE} | self.environment
        return kept | {"command": command, "args": arguments} | ({"env": env} if env else {})


class HookCommand(NamedTuple):
    program: str
    store: str | None


def runs_hook(command: str) -> bool:
    """Tell whether a command runs our hook in any way, including through a wrapper."""
    return bool(_RUNS_HOOK.search(command))


def read_hook(command: str) -> HookCommand | None:
    """Parse a hook command of the form that `install` writes. Return None for any other command."""
    try:
        words = shlex.split(re.sub(rf"(?: \w+){{0,2}} {re.escape(_NEVER_FAILS)}$", "", command))
    except ValueError:
        return None
    store = words.pop(0).partition("=")[2] if words and words[0].startswith(f"{STORE_VARIABLE}=") else None
    alone = len(words) == 1 and Path(words[0]).stem == "ecc-git-hook"
    return HookCommand(words[0], store) if alone or words[1:] == _HOOK_MODULE else None


def is_our_server(server: object) -> bool:
    return isinstance(server, dict) and server.get("args") == own_command("mcp")[1:]


def _script(name: str) -> list[str]:
    path = os.path.join(os.path.dirname(sys.executable), name)
    return [path] if os.access(path, os.X_OK) else []

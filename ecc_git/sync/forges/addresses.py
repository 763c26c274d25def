"""Where a remote's URL leads, once git's shorthands and ssh's aliases are resolved."""

import os
import re
import shlex
import subprocess
from pathlib import Path
from typing import NamedTuple

from ecc_git.core import git, utf8
from ecc_git.sessions.project import without_credentials

_ADDRESS = re.compile(r"(?:([\w+]+)://|(?:[^@/]+@)?(?=[^/:]{2,}:))(\[[^]]+\]|[^/:]+)(?(1)(:\d+)?/|:/?)(.+)")
_CONVENTIONAL_ALIAS = re.compile(r"(github\.com|gitlab\.com|codeberg\.org)[-_][\w-]+")
_SSH_ONLY_PREFIX = re.compile(r"^(?:alt)?ssh\.(?=git(?:hub|lab)\.)")
_MACHINE_ADDRESS = re.compile(r"[\d.]+|.*:.*|localhost")
_SSH_SECONDS = 10


class Address(NamedTuple):
    """A repository on a server."""

    scheme: str
    host: str  # the name under which the server has its web pages and its API
    port: str  # with its colon, or empty
    path: str
    written_host: str  # as the URL has it, which may be an SSH alias

    @property
    def is_http(self) -> bool:
        return self.scheme in ("http", "https")

    @property
    def site(self) -> str:
        """Return the server's web address. For an SSH remote, that is taken to be https on the same host."""
        return f"{self.scheme}://{self.host}{self.port}" if self.is_http else f"https://{self.host}"


def locate(repository: Path, url: str) -> Address | None:
    """Return the address of a remote, with its real host. Return None for a local folder."""
    where = _parse(url)
    if where is None or "ssh" not in where.scheme:
        return where
    real = _ssh_host_name(repository, where.written_host) or where.host
    if conventional := _CONVENTIONAL_ALIAS.fullmatch(real):  # ssh gave no other name, and this is no domain
        real = conventional[1]
    elif _MACHINE_ADDRESS.fullmatch(real) and re.search(r"\.[a-z]+$", where.host):
        real = where.host  # A domain that ssh reaches through a tunnel or a fixed address keeps its name.
    return where._replace(host=_SSH_ONLY_PREFIX.sub("", real))


def expand_shorthand(repository: Path, url: str) -> str:
    """Return the URL that git's `insteadOf` makes of a shorthand such as `hub:acme/team`, or else `url`."""
    where = _parse(url)
    if where is None or "." in where.host:
        return url
    expanded = git.ask(repository, "ls-remote", "--get-url", url) or url
    return expanded if _parse(expanded) else url


def fork_url(url: str, where: Address, fork_path: str) -> str:
    """Return a fork's URL. It keeps the alias and the login of `url`, so that the same account pushes."""
    before, _, after = url.rpartition(where.path)
    return f"{before}{fork_path}{after}"


def _parse(url: str) -> Address | None:
    found = _ADDRESS.fullmatch(without_credentials(url))
    if not found or found[1] == "file":
        return None
    path = found[4].strip("/").removesuffix(".git")
    return Address((found[1] or "ssh").lower(), found[2].lower(), found[3] or "", path, found[2])


def _ssh_host_name(repository: Path, alias: str) -> str | None:
    """Ask the ssh command that git would run for an alias's host. With -G, ssh connects to nothing."""
    if alias.startswith("-"):
        return None
    command = os.environ.get("GIT_SSH_COMMAND") or git.ask(repository, "config", "core.sshCommand")
    program = ["sh", "-c", f"{command} -G {shlex.quote(alias)}"]
    if not command:
        program = [os.environ.get("GIT_SSH") or "ssh", "-G", alias]
    try:
        done = subprocess.run(program, input=b"", capture_output=True, cwd=repository, timeout=_SSH_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = re.search(r"(?m)^hostname (\S+)", utf8.decode(done.stdout))
    return found[1].lower() if found else None

"""Pushing a share branch and opening its pull request on GitHub, GitLab, Gitea or a plain git server."""

import json
import os
import re
import subprocess
import time
import urllib.request
from http.client import HTTPException
from typing import NamedTuple

from ecc_git.core import utf8
from ecc_git.core.errors import EccError
from ecc_git.sessions.project import without_credentials
from ecc_git.store.teams import Team
from ecc_git.sync.remote import Remote
from ecc_git.text.phrases import one_line
from ecc_git.text.secrets import redact

_BY_HOST = {"github": "github", "gitlab": "gitlab", "gitea": "gitea", "forgejo": "gitea", "codeberg": "gitea"}
_ADDRESS = re.compile(r"(?:(\w+)://|(?:[^@/]+@)?(?=[^/:]{2,}:))(\[[^]]+\]|[^/:]+)(?(1)(:\d+)?/|:/?)(.+)")
_REQUEST = re.compile(r"/(?:pulls?|merge_requests)/\d+$")
_PROBE_SECONDS = 5
_GH_SECONDS = 60
_FIRST_PUSH_SECONDS = 20


class PullRequest(NamedTuple):
    base: str
    branch: str
    title: str
    description: str


class Published(NamedTuple):
    url: str | None  # of the request, or else the server's link to open one
    is_request: bool = False
    problem: str = ""
    warning: str = ""


class Address(NamedTuple):
    scheme: str
    host: str
    port: str
    path: str


def address(url: str) -> Address | None:
    """Parse a remote's URL. Return None for a local folder."""
    found = _ADDRESS.fullmatch(without_credentials(url))
    if not found or found[1] == "file":
        return None
    path = found[4].strip("/").removesuffix(".git")
    return Address(found[1] or "ssh", found[2].lower(), found[3] or "", path)


def identify(team: Team) -> str:
    """Return the name of the forge that hosts the team's repository, or "none".

    The forge must be known before the push: a plain repository refuses push options, and accepts a push to
    refs/for/ as a ref that nobody will see.
    """
    where = address(team.url)
    if team.forge or where is None:
        return team.forge or "none"
    label = where.host.removeprefix("ssh.").partition(".")[0]
    return _BY_HOST.get(label) or ("gitea" if _answers_as_gitea(where) else "none")


def publish(forge: str, remote: Remote, commit: str, request: PullRequest) -> Published:
    """Push the branch and try to open its pull request. Only a failed push raises an error."""
    refspec = f"+{commit}:refs/heads/{request.branch}"
    if forge == "gitlab":
        return _gitlab(remote, refspec, request)
    pushed = _read_links(remote.push(refspec))
    try:
        if forge == "github":
            return Published(_github(remote, request), True)
        if forge == "gitea" and not pushed.is_request:  # someone may have opened one from the branch
            return Published(_gitea(remote, commit, request), True)
    except EccError as error:
        return pushed._replace(problem=f"{error.message} {error.hint}")
    return pushed


def _read_links(output: str) -> Published:
    lines = "\n".join(line for line in output.splitlines() if line.startswith("remote:"))
    links = [re.sub(r"//[^/]*@", "//", link) for link in re.findall(r"https?://\S+", redact(lines))]
    request = next(filter(_REQUEST.search, links), None)
    return Published(request or next(iter(links), None), request is not None)


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *arguments: object, **more: object) -> None:
        return None


def _answers_as_gitea(where: Address) -> bool:
    """Ask the server for its Gitea version, without credentials. Gitea may be served below a path."""
    if where.scheme not in ("http", "https"):
        return False
    root = "/".join([f"{where.scheme}://{where.host}{where.port}", *where.path.split("/")[:-2]])
    try:
        opener = urllib.request.build_opener(_NoRedirects)
        with opener.open(f"{root}/api/v1/version", timeout=_PROBE_SECONDS) as response:
            answer = json.loads(response.read(4096))
    except (OSError, ValueError, HTTPException):
        return False
    return isinstance(answer, dict) and isinstance(answer.get("version"), str)


def _gitea(remote: Remote, commit: str, request: PullRequest) -> str | None:
    """Open a pull request by pushing to refs/for/, which needs no API token, and return its URL.

    A push option holds only one line, so Gitea takes the description from the commit.
    """
    settings = [f"topic={request.branch}", f"title={request.title}", "force-push=true"]
    options = [f"--push-option={setting}" for setting in settings]
    deadline = time.monotonic() + _FIRST_PUSH_SECONDS
    while True:
        try:
            output = remote.push(f"{commit}:refs/for/{request.base}", *options)
            return _read_links(output).url or _gitea_request_at(remote, commit)
        except EccError as error:
            if re.search(r"same (?:with|as the) old commit", error.message):
                return _gitea_request_at(remote, commit)
            if "for an empty repository" not in error.message or time.monotonic() > deadline:
                raise
        time.sleep(0.5)  # Gitea takes note of a repository's first push in the background


def _gitea_request_at(remote: Remote, commit: str) -> str | None:
    where = address(remote.url)
    if where is None or where.scheme not in ("http", "https"):
        return None
    listed = remote.refs("refs/pull/*/head")
    number = max(map(int, re.findall(rf"{commit}\trefs/pull/(\d+)/head", listed)), default=None)
    return f"{where.scheme}://{where.host}{where.port}/{where.path}/pulls/{number}" if number else None


def _gitlab(remote: Remote, refspec: str, request: PullRequest) -> Published:
    description = request.description.strip().replace("\n", "<br>")[:15000]  # an option is one packet line
    settings = ["create", f"target={request.base}", f"title={request.title}", f"description={description}"]
    options = [f"--push-option=merge_request.{setting}" for setting in settings]
    try:
        return _read_links(remote.push(refspec, *options))
    except EccError as error:
        if "push options" not in error.message:
            raise
    return _read_links(remote.push(refspec))._replace(problem="The server takes no push options.")


def _github(remote: Remote, request: PullRequest) -> str | None:
    where = address(remote.url)
    if where is None:
        raise EccError("no-request", f"{remote.shown} names no GitHub repository.", "Check --forge.")
    repository = ("--repo", f"{where.host.removeprefix('ssh.')}/{where.path}")
    branches = ("--base", request.base, "--head", request.branch)
    # --head also matches a fork's branch of the same name.
    ours = ("--json", "url,isCrossRepository", "--jq", ".[] | select(.isCrossRepository | not) | .url")
    text = ("--title", request.title, "--body-file", "-")
    if existing := _gh(remote, "list", *repository, *branches, "--state", "open", *ours).split():
        _gh(remote, "edit", existing[0], *repository, *text, stdin=request.description)
        return existing[0]
    created = _gh(remote, "create", *repository, *branches, *text, stdin=request.description)
    return next(filter(_REQUEST.search, created.split()), None)


def _gh(remote: Remote, *arguments: str, stdin: str = "") -> str:
    try:
        done = subprocess.run(
            ["gh", "pr", *arguments],
            input=stdin.encode(),
            capture_output=True,
            cwd=remote.folder,
            env={**os.environ, "GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1"},
            timeout=_GH_SECONDS,
        )
    except OSError:
        raise EccError("no-request", "The gh program was not found.", "Install it and share again.") from None
    except subprocess.TimeoutExpired:
        raise EccError("no-request", f"gh gave no answer in {_GH_SECONDS} s.", "Share again.") from None
    if done.returncode:
        output = one_line(redact(utf8.decode(done.stderr)), 400)
        raise EccError("no-request", f"gh failed: {output}", "Check `gh auth status`, and share again.")
    return utf8.decode(done.stdout)

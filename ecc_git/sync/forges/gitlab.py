"""Merge requests on GitLab, which push options open. For a user who may only read, `glab` makes a fork."""

import time
from urllib.parse import quote

from ecc_git.core.errors import EccError
from ecc_git.sync.forges import programs, pushing
from ecc_git.sync.forges.addresses import Address, fork_url
from ecc_git.sync.forges.pushing import Published, PullRequest, ReadOnly
from ecc_git.sync.remote import Remote

_LONGEST_DESCRIPTION = 15000  # characters; a push option must fit in one packet line


def publish(remote: Remote, where: Address | None, commit: str, request: PullRequest) -> Published:
    try:
        return _push(remote, commit, request)
    except ReadOnly:
        if where is None:
            raise
    try:
        fork = Remote(remote.folder, fork_url(remote.url, where, _fork(remote, where)))
    except EccError as error:
        raise pushing.no_fork(remote, error) from None
    upstream = f"target_project={where.path}"
    return pushing.push_to_fork(fork, lambda target: _push(target, commit, request, upstream))


def _push(remote: Remote, commit: str, request: PullRequest, *more: str) -> Published:
    """Push the new commit even if its files are the same, because GitLab acts only when a branch moves."""
    refspec = f"+{commit}:refs/heads/{request.branch}"
    description = request.description.strip().replace("\n", "<br>")[:_LONGEST_DESCRIPTION]
    settings = ["create", f"target={request.base}", f"title={request.title}", f"description={description}"]
    options = [f"--push-option=merge_request.{setting}" for setting in (*settings, *more)]
    try:
        return pushing.push(remote, refspec, *options)
    except EccError as error:
        if "push options" not in error.message:
            raise
    return pushing.push(remote, refspec)._replace(problem="The server takes no push options.")


def _fork(remote: Remote, where: Address) -> str:
    """Return the path of the user's own fork, after making it if there is none and waiting for its copy."""

    def ask(method: str, project: str, rest: str = "") -> object:
        endpoint = f"projects/{quote(project, safe='')}{rest}"
        return programs.api(remote.folder, "glab", where.host, method, endpoint)

    owned = ask("GET", where.path, "/forks?owned=true")
    forks = owned if isinstance(owned, list) else []
    personal = (fork for fork in forks if programs.text_of(fork, "namespace", "kind") == "user")
    try:
        fork = next(personal, None) or ask("POST", where.path, "/fork")
    except EccError as error:
        hint = f"Fork it yourself at {where.site}/{where.path}, under any name, and try again."
        raise EccError(error.code, error.message, hint) from None
    path = programs.text_of(fork, "path_with_namespace")
    deadline = time.monotonic() + pushing.FORK_SECONDS
    while path and programs.text_of(fork, "import_status") in ("scheduled", "started"):
        if time.monotonic() > deadline:
            raise EccError("no-fork", f"GitLab is still copying to {path}.", "Try again later.")
        time.sleep(1)
        fork = ask("GET", path)
    if not path:
        raise EccError("no-fork", "glab did not name the fork.", "Try again.")
    return path

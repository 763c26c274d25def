"""Pull requests on Gitea and Forgejo. A push to refs/for/ opens one, with no token and no write access."""

import json
import re
import time
import urllib.request
from http.client import HTTPException

from pygit2 import Repository

from ecc_git.core.errors import EccError
from ecc_git.store import objects
from ecc_git.sync.forges import pushing
from ecc_git.sync.forges.addresses import Address
from ecc_git.sync.forges.pushing import Published, PullRequest, ReadOnly
from ecc_git.sync.remote import Remote

_PROBE_SECONDS = 5
_FIRST_PUSH_SECONDS = 20
_FIRST_DESCRIPTION = "Gitea keeps an open request's first description. Paste the new one in, from its commit."


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *arguments: object, **more: object) -> None:
        return None


def answers_at(where: Address) -> bool:
    """Ask the server for its Gitea version, without credentials. Gitea may be served below a path."""
    if not where.is_http:
        return False
    root = "/".join([where.site, *where.path.split("/")[:-2]])
    try:
        opener = urllib.request.build_opener(_NoRedirects)
        with opener.open(f"{root}/api/v1/version", timeout=_PROBE_SECONDS) as response:
            answer = json.loads(response.read(4096))
    except (OSError, ValueError, HTTPException):
        return False
    return isinstance(answer, dict) and isinstance(answer.get("version"), str)


def publish(remote: Remote, where: Address | None, commit: str, request: PullRequest) -> Published:
    earlier, repo = pushing.last_sent(remote, request), Repository(remote.folder)
    is_reworded = earlier is not None and earlier.message != objects.commit_at(repo, commit).message
    commit = pushing.unless_unchanged(remote, commit, earlier)
    try:
        branch = pushing.push(remote, f"+{commit}:refs/heads/{request.branch}")
    except ReadOnly:
        branch = None
    try:
        # Someone may have opened a request from the branch, and the push has then updated it.
        url = branch.url if branch and branch.is_request else _push_for_review(remote, where, commit, request)
    except EccError as error:
        if branch:
            return branch._replace(problem=f"{error.message} {error.hint}")
        hint = "Nothing was sent. Ask the repository's owner to turn on pull requests, or for write access."
        is_refusal = error.code == "push-refused"
        raise EccError(error.code, error.message, hint if is_refusal else error.hint) from None
    repo.references.create(pushing.sent_ref(remote, request), commit, force=True)
    return Published(url, True, warning=_FIRST_DESCRIPTION if is_reworded else "")


def _push_for_review(remote: Remote, where: Address | None, commit: str, request: PullRequest) -> str | None:
    """Open or update the user's request for a topic, and return its URL.

    A push option holds only one line, so Gitea takes the description from the commit.
    """
    settings = [f"topic={request.branch}", f"title={request.title}", "force-push=true"]
    options = [f"--push-option={setting}" for setting in settings]
    deadline = time.monotonic() + _FIRST_PUSH_SECONDS
    while True:
        try:
            pushed = pushing.push(remote, f"{commit}:refs/for/{request.base}", *options)
            return pushed.url or _request_at(remote, where, commit)
        except EccError as error:
            if re.search(r"same (?:with|as the) old commit", error.message):
                return _request_at(remote, where, commit)
            if "for an empty repository" not in error.message or time.monotonic() > deadline:
                raise
        time.sleep(0.5)  # Gitea takes note of a repository's first push in the background.


def _request_at(remote: Remote, where: Address | None, commit: str) -> str | None:
    listed = remote.refs("refs/pull/*/head")
    number = max(map(int, re.findall(rf"{commit}\trefs/pull/(\d+)/head", listed)), default=None)
    return f"{where.site}/{where.path}/pulls/{number}" if where and number else None

"""What all forges have in common: pushing a request's branch, to the repository itself or to a fork."""

import re
import time
from collections.abc import Callable
from typing import NamedTuple

from pygit2 import Commit, Repository

from ecc_git.core.errors import EccError
from ecc_git.store import objects
from ecc_git.sync.remote import Remote
from ecc_git.text.digest import digest
from ecc_git.text.secrets import redact

REQUEST_LINK = re.compile(r"/(?:pulls?|merge_requests)/\d+$")
FORK_SECONDS = 60
# A wrong password or a push rule is not among these, because a fork is no answer to either.
_MAY_NOT_WRITE = re.compile(
    r"permission to \S+ denied|permission denied(?! \()|not (?:allowed|authorized) to (?:push|upload|write)"
    r"|write access|error: 403|read.only",
    re.IGNORECASE,
)
_NOT_THERE_YET = re.compile(
    r"not (?:be )?found|not exist|not appear to be|not ready|error: 404", re.IGNORECASE
)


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
    fork: str | None = None  # the fork that holds the branch, if the user may not push to the repository


class ReadOnly(EccError):
    """The server knows the user, and does not let them push."""


def push(remote: Remote, refspec: str, *options: str) -> Published:
    """Push, and return the link that the server printed. Raise ReadOnly if the user may not write there."""
    try:
        output = remote.push(refspec, *options)
    except EccError as error:
        if not _MAY_NOT_WRITE.search(error.message):
            raise
        reason = error.message.partition(": ")[2]
        hint = "Nothing is lost. Ask for write access, or name the server's kind with --forge."
        raise ReadOnly("push-refused", f"You may not push to {remote.shown}: {reason}", hint) from None
    lines = "\n".join(line for line in output.splitlines() if line.startswith("remote:"))
    links = [re.sub(r"//[^/]*@", "//", link) for link in re.findall(r"https?://\S+", redact(lines))]
    request = next(filter(REQUEST_LINK.search, links), None)
    return Published(request or next(iter(links), None), request is not None)


def push_branch(remote: Remote, commit: str, request: PullRequest) -> Published:
    commit = unless_unchanged(remote, commit, last_sent(remote, request))
    return push(remote, f"+{commit}:refs/heads/{request.branch}")


def sent_ref(remote: Remote, request: PullRequest) -> str:
    """Return the local ref that holds the commit last sent for a request."""
    return f"refs/ecc/sent/{digest(remote.shown, request.branch)}"


def last_sent(remote: Remote, request: PullRequest) -> Commit | None:
    """Return the commit of the request's branch on the server, or else the one that this clone last sent."""
    ref = sent_ref(remote, request)
    if remote.tip(request.branch).commit:
        remote.fetch(request.branch, ref)
    found = Repository(remote.folder).references.get(ref)
    return found.peel(Commit) if found else None


def unless_unchanged(remote: Remote, commit: str, earlier: Commit | None) -> str:
    """Return the earlier commit if it makes the same change, since a new one would dismiss the reviews."""
    new = objects.commit_at(Repository(remote.folder), commit)
    if earlier is not None and (earlier.tree_id, earlier.parent_ids) == (new.tree_id, new.parent_ids):
        return str(earlier.id)
    return commit


def push_to_fork(fork: Remote, send: Callable[[Remote], Published]) -> Published:
    """Send to a fork, and wait for it if the forge is still making it in the background."""
    deadline = time.monotonic() + FORK_SECONDS
    while True:
        try:
            return send(fork)._replace(fork=fork.shown)
        except ReadOnly as error:
            hint = "Nothing is lost. Sign in to git and to the forge's program as one account that may push."
            raise EccError(error.code, error.message, hint) from None
        except EccError as error:
            if not _NOT_THERE_YET.search(error.message) or time.monotonic() > deadline:
                raise
        time.sleep(1)


def no_fork(remote: Remote, cause: EccError) -> EccError:
    message = f"You may not push to {remote.shown}, and no fork could be made. {cause.message}"
    return EccError("no-fork", message, f"Nothing was sent. {cause.hint} Or ask for write access.")

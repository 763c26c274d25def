"""Opening a pull request on GitHub, GitLab or Gitea, or pushing its branch to a plain git server."""

from pathlib import Path

from ecc_git.sync.forges import gitea, github, gitlab
from ecc_git.sync.forges.addresses import Address, expand_shorthand, locate
from ecc_git.sync.forges.pushing import Published, PullRequest, push_branch
from ecc_git.sync.remote import Remote

__all__ = ["NAMES", "Published", "PullRequest", "identify", "open_request"]

_BY_HOST = {"github": "github", "gitlab": "gitlab", "gitea": "gitea", "forgejo": "gitea", "codeberg": "gitea"}
_PUBLISHERS = {"github": github.publish, "gitlab": gitlab.publish, "gitea": gitea.publish}
NAMES = (*_PUBLISHERS, "none")


def open_request(repository: Path, url: str, commit: str, request: PullRequest, forge: str = "") -> Published:
    """Offer a commit of a local repository to the repository at `url`, which the user need only read.

    A second call with the same branch updates the same request. An error means that the commit was not
    sent. If it was sent but has no request, the result's `problem` says why.
    """
    remote = Remote(repository, expand_shorthand(repository, url))
    where = locate(repository, remote.url)
    if publish := _PUBLISHERS.get(forge or identify(where)):
        return publish(remote, where, commit, request)
    return push_branch(remote, commit, request)


def identify(where: Address | None) -> str:
    """Return the name of the forge at an address, or "none".

    The forge must be known before the push: a plain repository refuses push options, and accepts a push to
    refs/for/ as a ref that nobody will see.
    """
    if where is None:
        return "none"
    for name in (where.host, where.written_host):
        if forge := _BY_HOST.get(name.removeprefix("ssh.").partition(".")[0]):
            return forge
    return "gitea" if gitea.answers_at(where) else "none"

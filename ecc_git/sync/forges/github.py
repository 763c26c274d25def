"""Pull requests on GitHub, which `gh` opens. A user who may only read goes through a fork."""

import json

from ecc_git.core.errors import EccError
from ecc_git.sync.forges import programs, pushing
from ecc_git.sync.forges.addresses import Address, fork_url
from ecc_git.sync.forges.pushing import Published, PullRequest, ReadOnly
from ecc_git.sync.remote import Remote


def publish(remote: Remote, where: Address | None, commit: str, request: PullRequest) -> Published:
    if where is None:
        problem = f"{remote.shown} names no GitHub repository. Check --forge."
        return pushing.push_branch(remote, commit, request)._replace(problem=problem)
    try:
        pushed, fork_owner = pushing.push_branch(remote, commit, request), ""
    except ReadOnly:
        path = _fork(remote, where)
        fork, fork_owner = Remote(remote.folder, fork_url(remote.url, where, path)), path.partition("/")[0]
        pushed = pushing.push_to_fork(fork, lambda target: pushing.push_branch(target, commit, request))
    try:
        return pushed._replace(url=_create_or_edit(remote, where, request, fork_owner), is_request=True)
    except EccError as error:
        return pushed._replace(problem=f"{error.message} {error.hint}")


def _fork(remote: Remote, where: Address) -> str:
    """Return the `owner/name` of the user's fork. GitHub answers with the existing fork if there is one."""
    try:
        answer = programs.api(remote.folder, "gh", where.host, "POST", f"repos/{where.path}/forks")
        if path := programs.text_of(answer, "full_name"):
            return path
        raise EccError("no-fork", "gh did not name the fork.", "Try again.")
    except EccError as error:
        raise pushing.no_fork(remote, error) from None


def _create_or_edit(remote: Remote, where: Address, request: PullRequest, fork_owner: str) -> str | None:
    def gh(*arguments: str, stdin: str = "") -> list[str]:
        return programs.run(remote.folder, "gh", "pr", *arguments, stdin=stdin).split()

    repository = ("--repo", f"{where.host}/{where.path}")
    branches = ("--base", request.base, "--head")
    text = ("--title", request.title, "--body-file", "-")
    # `gh pr list --head` takes no owner, and matches a branch of that name in anybody's fork.
    is_ours, head = ".isCrossRepository | not", request.branch
    if fork_owner:
        is_ours, head = f".headRepositoryOwner.login == {json.dumps(fork_owner)}", f"{fork_owner}:{head}"
    ours = ("--json", "url,isCrossRepository,headRepositoryOwner", "--jq", f".[] | select({is_ours}) | .url")
    if existing := gh("list", *repository, *branches, request.branch, "--state", "open", *ours):
        gh("edit", existing[0], *repository, *text, stdin=request.description)
        return existing[0]
    created = gh("create", *repository, *branches, head, *text, stdin=request.description)
    return next(filter(pushing.REQUEST_LINK.search, created), None)

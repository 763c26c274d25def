"""Publishing by pull request. The commit is built on the remote's default branch, from objects alone.

The person's files, index and branches are neither read nor changed, so no unpushed work can be sent.
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from pygit2 import GitError, Repository, Tree
from pygit2.enums import FileMode

from ecc_git.core import git, utf8
from ecc_git.core.errors import EccError
from ecc_git.hosts.loading import LOADINGS
from ecc_git.kinds.instincts.confidence import CONFIRM
from ecc_git.publish import plan as planning
from ecc_git.publish.checkout import TOP_NAMES
from ecc_git.publish.items import Selection
from ecc_git.store import history, objects
from ecc_git.store.evidence import events_of
from ecc_git.store.index.lessons import Lesson
from ecc_git.store.messages import RECORD, SESSION
from ecc_git.store.workspace import Workspace
from ecc_git.sync import forges, unsent
from ecc_git.sync.remote import Remote
from ecc_git.text.digest import digest
from ecc_git.text.phrases import counted

_BASE_REF = "refs/ecc/publish/base"
_TITLE = "Update the lessons for coding agents"
_INTRODUCTION = "Coding agents load these files by themselves, so the lessons need nothing installed."
_NOTHING_SENT = "Nothing was sent. Take the secret out of the lesson or the file, and publish again."


class Offer(NamedTuple):
    """Everything that a pull request would send."""

    remote: Remote
    repo: Repository
    base: str  # the commit
    plan: planning.Plan
    request: forges.PullRequest


def prepare(workspace: Workspace, selection: Selection, wishes: planning.Wishes) -> Offer:
    """Fetch the default branch and work out what to send. Nothing is sent yet."""
    root = Path(workspace.project.worktree)
    if not (url := git.ask(root, "config", "--get", "remote.origin.url")):
        hint = "Add one with `git remote add origin URL`, or publish without --pr."
        raise EccError("no-remote", "This project has no remote called origin.", hint)
    remote = Remote(root, url)
    tip = remote.tip(preferred="")
    if tip.commit is None:
        raise EccError("no-remote", f"{remote.shown} has no branch yet.", "Push the project first.")
    base = remote.fetch(tip.branch, _BASE_REF)
    with TemporaryDirectory() as folder:
        try:
            repo = Repository(root)
            _lay_out(objects.commit_at(repo, base).tree, Path(folder))
        except (GitError, KeyError) as error:
            hint = "Publish without --pr, then commit and push the files yourself."
            raise EccError("git-failed", f"This repository's objects cannot be read: {error}", hint) from None
        plan = planning.make(folder, selection, wishes)
    # The store's first commit gives one user the same branch name on all their machines.
    first = git.ask(workspace.store.root, "rev-list", "--max-parents=0", "HEAD") or ""
    branch = f"ecc-git/publish-{digest(*first.split()[-1:], length=8)}"
    request = forges.PullRequest(tip.branch, branch, _TITLE, _description(workspace, selection, plan))
    return Offer(remote, repo, base, plan, request)


def send(offer: Offer, forge: str = "") -> forges.Published:
    repo, request = offer.repo, offer.request
    tree = objects.tree_of(repo, offer.base)
    changes: dict[str, objects.File | None] = {}
    for name, _, new in offer.plan.changes:
        file = objects.read(tree, name) or objects.File(b"")
        changes[name] = None if new is None else file._replace(data=utf8.encode_exactly(new))
    message = f"{request.title}\n\n{request.description}"
    commit = objects.write_commit(repo, objects.write_tree(repo, tree, changes), [offer.base], message)
    unsent.refuse_secrets(repo, commit, offer.base, _NOTHING_SENT)
    return forges.open_request(offer.remote.folder, offer.remote.url, commit, request, forge)


def _lay_out(tree: Tree, folder: Path) -> None:
    """Write the files of a commit that may hold instructions, or show that a host is in use."""
    marks = {*TOP_NAMES, *(mark for loading in LOADINGS.values() for mark in loading.marks)}
    links = {}
    for name in objects.changed_paths(None, tree):
        parts = name.split("/")
        is_wanted = name.endswith(".md") or name in marks or parts[0] in marks or "/".join(parts[:2]) in marks
        if is_wanted and not {"", "..", ".git"} & set(parts) and (file := objects.read(tree, name)):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            if file.mode == FileMode.LINK:
                links[name] = os.fsdecode(file.data)
            else:
                (folder / name).write_bytes(file.data)
    for name, target in links.items():  # Links come last, so that nothing is written through one.
        (folder / name).symlink_to(target)


def _description(workspace: Workspace, selection: Selection, plan: planning.Plan) -> str:
    """Describe the lessons by their published text, never by the records, which hold private quotes."""
    commits = history.changes(workspace.store, f"--grep=^{SESSION}: ")
    counts = {
        item: _sessions(workspace, lesson, commits)
        for item, lesson in selection.lessons.items()
        if item in plan.published
    }
    lines = [
        f"- {item.text}\n  - "
        + (f"It had to be said in {counted(count, 'session')}." if count else "No session of it is recorded.")
        for item, count in sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
    ]
    withdrawn = [f"- {item.text}" for item in plan.withdrawn]
    parts = [_INTRODUCTION, "\n".join(lines), "Withdrawn:" * bool(withdrawn), "\n".join(withdrawn)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _sessions(workspace: Workspace, lesson: Lesson, commits: list[history.Change]) -> int:
    """Count the sessions that taught a lesson, and those in which the person said it again."""
    own = (commit for commit in commits if lesson.id in commit.trailers(RECORD))
    taught = {digest(session) for commit in own for session in commit.trailers(SESSION)}
    events = (event.data for event in events_of(workspace.index, lesson))
    return len(taught | {event["occasion"] for event in events if event["event"] == CONFIRM})

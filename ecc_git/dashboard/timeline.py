"""The latest commits with their diffs, bounded so that one import cannot swell the page."""

from typing import Any

import pygit2

from ecc_git.core import git, utf8
from ecc_git.store import history
from ecc_git.store.store import Store

MOST_COMMITS, MOST_FILES, MOST_CHARACTERS = 100, 8, 4000


def timeline(store: Store) -> dict[str, Any]:
    changes = history.changes(store, f"--max-count={MOST_COMMITS}")
    standing = {change.commit for change in history.standing(changes)}
    commits = [
        {
            "commit": change.commit[:7],
            "time": change.time,
            "subject": change.subject[:MOST_CHARACTERS],
            "reverted": change.commit not in standing,
            "is_lesson": change.is_lesson,
            **_files(store, change),
        }
        for change in changes
    ]
    total = int(git.run(store.root, "rev-list", "--count", "HEAD")) if changes else 0
    return {"commits": commits, "total": total}


def _files(store: Store, change: history.Change) -> dict[str, Any]:
    """Return the diffs of a commit. A merge is compared with its first parent."""
    tree = store.repo[change.commit].peel(pygit2.Tree)
    if change.parents:
        diff = store.repo[change.parents[0]].peel(pygit2.Tree).diff_to_tree(tree)
    else:
        diff = tree.diff_to_tree(swap=True)
    patches = (diff[number] for number in range(min(len(diff), MOST_FILES)))
    return {"files": [_file(patch) for patch in patches if patch], "file_count": len(diff)}


def _file(patch: pygit2.Patch) -> dict[str, Any]:
    _, mark, hunks = patch.data.partition(b"\n@@")
    text = utf8.decode(mark[1:] + hunks).rstrip("\n")
    return {
        "path": utf8.decode(patch.delta.new_file.raw_path),
        "diff": text[:MOST_CHARACTERS],
        "cut": len(text) > MOST_CHARACTERS,
    }

"""Replaying commits of a pre-purge history onto the purged history.

This machine is never told the secret. It infers the secret from the differences between old commits and
their rewritten twins, and removes it from the replayed commits too. The secret is only held in memory.
"""

import re
from collections.abc import Iterable

from pygit2 import Commit, Oid, Repository, Signature, Tag, Tree
from pygit2.enums import ObjectType

from ecc_git.core import utf8
from ecc_git.records.merge import merge
from ecc_git.records.validate import inspect
from ecc_git.store import objects
from ecc_git.store.objects import File
from ecc_git.store.store import Store
from ecc_git.sync import epochs
from ecc_git.sync.leak import Leak, replaced_in, reports_secret
from ecc_git.text.secrets import REDACTED, redact


class Replay:
    """Reads the old history from `source` and writes into the store, whose new history ends at `onto`."""

    def __init__(self, store: Store, source: Repository, onto: str, leak: Leak) -> None:
        self.store = store
        self.source = source
        self.leak = leak
        self.count = 0
        self.redacted: set[str] = set()  # paths in which the scan found something
        revived = epochs.revived_commits(store.repo, [onto])
        purged = (commit for commit in store.repo.walk(onto) if str(commit.id) not in revived)
        self._twins = {name: str(commit.id) for commit in purged for name in epochs.aliases(commit)}
        self._new: dict[str, str] = {}

    def carry(self, tips: Iterable[str]) -> dict[str, str]:
        """Replay the history of these commits or tags, and return the new id of each."""
        targets = list(tips)
        unmatched = [commit for commit in epochs.walk(self.source, targets) if not self._match(commit)]
        for commit in self.store.progress(unmatched, "Replaying"):
            self._new[str(commit.id)] = self._commit(commit)
        return {target: self._target(target) for target in targets}

    def _match(self, old: Commit) -> bool:
        twin = next((self._twins[name] for name in epochs.aliases(old) if name in self._twins), None)
        if twin:
            self._new[str(old.id)] = twin
            if twin != str(old.id):
                self._infer_secrets(old, objects.commit_at(self.store.repo, twin))
        return twin is not None

    def _infer_secrets(self, old: Commit, new: Commit) -> None:
        texts = list(zip(old.raw_message.splitlines(), new.raw_message.splitlines(), strict=False))
        before, after = _files_written(old), _files_written(new)
        for path, file in after.items():
            alike = [p for p in before.keys() - after.keys() if replaced_in(p.encode(), path.encode())]
            if origin := path if path in before else alike[0] if len(alike) == 1 else None:
                texts += [(before[origin].data, file.data), (origin.encode(), path.encode())]
        for was, now in texts:
            for secret, marker in replaced_in(was, now) if was != now else ():
                self.leak.add(secret, marker)

    def _commit(self, old: Commit) -> str:
        repo, parents = self.store.repo, [self._new[str(parent)] for parent in old.parent_ids]
        if old.message.startswith(epochs.SUBJECT) and len(parents) == 1:
            return parents[0]  # a local purge gives way to the remote's purge
        trees = [objects.commit_at(repo, parent).tree for parent in parents]
        tree = objects.write_tree(repo, trees[0] if trees else None, self._changes(old, trees))
        message = self._message(old.raw_message)
        self.count += len(parents) < 2
        if (tree, parents, message) != (old.tree_id, list(map(str, old.parent_ids)), old.raw_message):
            message = epochs.add_was_trailer(message, str(old.id))
        people = self._person(old.author), self._person(old.committer)
        ids = [Oid(hex=parent) for parent in parents]
        return str(repo.create_commit(None, *people, message.decode(), tree, ids))

    def _changes(self, old: Commit, parents: list[Tree]) -> dict[str, File | None]:
        base = old.parents[0].tree if old.parents else None
        paths = list(objects.changed_paths(base, old.tree))
        self.leak.add_cut_ids(part for path in paths for part in path.split("/"))
        changes: dict[str, File | None] = {}
        # Removals first: a file that the purge renamed and its old name come to the same path.
        for old_path in sorted(paths, key=lambda name: objects.lookup(old.tree, name) is not None):
            path, file = self.leak.scrub_name(old_path), objects.read(old.tree, old_path)
            versions = [objects.read(tree, path) for tree in parents]
            if file:
                data = self.leak.scrub(file.data)
                if (was := objects.read(base, old_path)) and versions[0]:
                    # Should the purge have changed more than we could tell, its text wins.
                    data = merge(self.leak.scrub(was.data), versions[0].data, data, favour_ours=True).data
                file = file._replace(data=data)
            changes[path] = self._redact_secrets(path, file) if file and file not in versions else file
        return changes

    def _redact_secrets(self, path: str, file: File) -> File:
        problems = inspect(self.store.kinds, path, *file).problems
        if not any(reports_secret(problem.message) for problem in problems):
            return file
        self.redacted.add(path)
        data = utf8.encode_exactly(redact(utf8.decode_exactly(file.data)))
        if inspect(self.store.kinds, path, data).problems:  # YAML takes the brackets for a list
            data = data.replace(REDACTED.encode(), b"redacted")
        return file._replace(data=data)

    def _message(self, message: bytes) -> bytes:
        text = redact(utf8.decode(self.leak.scrub(message)))
        return re.sub(r"\b[0-9a-f]{40}\b", lambda found: self._new.get(found[0], found[0]), text).encode()

    def _person(self, person: Signature) -> Signature:
        name, email = map(self.leak.scrub_name, (person.name or "unknown", person.email or "unknown"))
        return Signature(name, email, person.time, person.offset)

    def _target(self, target: str) -> str:
        tag = self.source[target]
        if not isinstance(tag, Tag):
            return self._new[target]
        rest = self.leak.scrub(tag.read_raw().partition(b"\n")[2])
        data = f"object {self._target(str(tag.target))}\n".encode() + rest
        return str(self.store.repo.odb.write(ObjectType.TAG, data))


def _files_written(commit: Commit) -> dict[str, File]:
    paths = objects.changed_paths(commit.parents[0].tree if commit.parents else None, commit.tree)
    return {path: file for path in paths if (file := objects.read(commit.tree, path))}

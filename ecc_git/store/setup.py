"""Making a store."""

import os
from pathlib import Path

from ecc_git.core import files, git, resources
from ecc_git.core.errors import EccError
from ecc_git.store import wiring
from ecc_git.store.indexed import IndexedStore
from ecc_git.store.journal import disk_errors
from ecc_git.store.refresh import manifest_at_head
from ecc_git.store.transaction import Transaction, begin

_DRAFT = ".ecc-git-new-"
# pygit2 opens neither SHA-256 nor reftable, whatever the user's defaults are.
PLAIN_FORMATS = {"GIT_DEFAULT_HASH": "sha1", "GIT_DEFAULT_REF_FORMAT": "files"}
_SKELETON = {
    "ecc-git.toml": "store/ecc-git.toml",
    "README.md": "store/README.md",
    ".gitattributes": "store/gitattributes",
    ".gitignore": "store/gitignore",
    ".pre-commit-config.yaml": "store/pre-commit-config.yaml",
    ".github/pull_request_template.md": "store/pull_request_template.md",
}


def create(store: IndexedStore) -> bool:
    if store.exists and store.head:
        manifest_at_head(store)
        config = store.repo.config
        hooks = config["core.hooksPath"] if "core.hooksPath" in config else ""  # noqa: SIM401 (it has no `get`)
        with disk_errors(store):
            if not store.local(wiring.MARKER).exists():  # a plain `git clone` of a store
                wiring.wire(store.root)
            elif hooks not in ("", wiring.hooks_folder(store.root)):  # as when a global one was set since
                wiring.configure(store.root)
        return False
    create_empty(store)
    with begin(store) as transaction:
        if transaction.base:  # another process was quicker
            return False
        add_skeleton(transaction)
        transaction.commit("TX(store): create the store")
    return True


def create_empty(store: IndexedStore) -> None:
    """Make a repository with our hooks and merge driver, and no commit."""
    with disk_errors(store):
        refuse_foreign_folder(store)
        if not store.exists:
            _init_repository(store.root)
        wiring.wire(store.root)


def add_skeleton(transaction: Transaction) -> None:
    for path, source in _SKELETON.items():
        if not transaction.file(path):
            transaction.write(path, resources.template(source))


def refuse_foreign_folder(store: IndexedStore) -> None:
    entries = set(files.names_in(store.root)) - {".git", ".DS_Store"}
    names = [name for name in entries if not name.startswith(_DRAFT)]
    if store.root.is_file() or (names and not store.head):
        message = f"{store.root} holds other files, and is not a store."
        raise EccError("not-a-store", message, "Name a new or empty folder with --store.")


def _init_repository(root: Path) -> None:
    """Make the repository appear whole or not at all, however many processes make it at once."""
    root.mkdir(0o700, parents=True, exist_ok=True)  # it will hold what a person typed
    draft = root / f"{_DRAFT}{os.getpid()}"
    try:
        env = git.environment(**PLAIN_FORMATS)
        git.run(root, "init", "-q", "--template=", "-b", "main", draft.name, env=env)
        os.rename(draft / ".git", root / ".git")
    except OSError:
        if not (root / ".git").exists():
            raise
    finally:
        files.remove_tree(draft)

"""Making a store, and wiring a clone's hooks and merge driver."""

import os
import shlex
import shutil
from pathlib import Path

from ecc_git.core import files, git, resources
from ecc_git.core.errors import EccError
from ecc_git.core.locks import Lock
from ecc_git.core.processes import own_command
from ecc_git.store.indexed import IndexedStore
from ecc_git.store.journal import disk_errors
from ecc_git.store.refresh import manifest_at_head
from ecc_git.store.transaction import Transaction, begin

HOOKS = ("pre-commit", "commit-msg", "pre-rebase")
_HOOK_MARK = b"# Installed by ecc-git"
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
        if not store.local("wired").exists():  # a plain `git clone` of a store
            with disk_errors(store):
                wire(store.root)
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
        wire(store.root)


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


def wanted_config() -> dict[str, str]:
    return {
        "core.hooksPath": ".git/hooks",  # in place of a global folder, which we never write into
        "core.autocrlf": "false",
        "core.fsmonitor": "false",
        "merge.ecc-git.name": "ecc-git records",
        "merge.ecc-git.driver": shlex.join(own_command("git", "merge")) + " %O %A %B %P",
    }


def hook_script(name: str) -> bytes:
    command = own_command()
    values = {"python": shlex.quote(command[0]), "command": shlex.join(command), "hook": name}
    return resources.fill("store/hook.sh", **values).encode()


def wire(root: Path) -> None:
    """Install our hooks and merge driver. A hook that someone else wrote is kept, and runs before ours."""
    local = root / ".git" / "ecc"
    with Lock(local / "wire.lock"):
        local.chmod(0o700)
        config = root / ".git" / "config"
        draft = shutil.copyfile(config, local / "config")  # a kill must leave no config.lock behind
        files.remove(f"{draft}.lock")
        for key, value in wanted_config().items():
            git.run(root, "config", "--file", str(draft), "--replace-all", key, value)
        os.replace(draft, config)
        for name in HOOKS:
            hook = root / ".git" / "hooks" / name
            if _HOOK_MARK not in (files.read_bytes(hook) or _HOOK_MARK):
                hook.replace(hook.with_name(f"{name}.kept"))
            files.replace(hook, hook_script(name), 0o755, sync=False)
        (local / "wired").touch()

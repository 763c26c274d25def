"""Creating a team's store: the usual layout, plus a CI workflow that validates each pull request."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from pygit2 import Repository

from ecc_git.core import git, resources
from ecc_git.core.errors import EccError
from ecc_git.records.manifest import MANIFEST
from ecc_git.sessions.project import without_credentials
from ecc_git.store import objects, setup
from ecc_git.store.objects import File
from ecc_git.store.store import Store
from ecc_git.store.transaction import begin

WORKFLOW = ".github/workflows/validate.yml"
_SUBJECT = "TX(store): create the team store"
_VARIABLE = "vars.ECC_GIT_SOURCE"
_TEMPLATES = {
    MANIFEST: "store/ecc-git.toml",
    "README.md": "team/README.md",
    ".gitattributes": "store/gitattributes",
    ".gitignore": "store/gitignore",
    ".pre-commit-config.yaml": "store/pre-commit-config.yaml",
    ".github/pull_request_template.md": "store/pull_request_template.md",
    WORKFLOW: "team/validate.yml",
}
# A URL that pip accepts, without a password or any character that could end a quoted workflow expression.
_SOURCE = re.compile(r"(?:git\+)?(?:https?://|file://|ssh://(?:[\w.-]+@)?)[\w.-]*(?::\d+)?/[\w./@+~%-]+")


class TeamStore(NamedTuple):
    path: str
    created: bool
    bare: bool
    remote: str | None


def skeleton(source: str = "") -> dict[str, File]:
    if source and not _SOURCE.fullmatch(source):
        hint = "Give one without a password, such as https://HOST/OWNER/ecc-git.git@TAG."
        raise EccError("bad-url", "--source is not a git URL that is safe to commit.", hint)
    texts = {path: resources.template(name) for path, name in _TEMPLATES.items()}
    if source:
        texts[WORKFLOW] = texts[WORKFLOW].replace(_VARIABLE, f"{_VARIABLE} || '{source}'")
    return {path: File(text.encode()) for path, text in texts.items()}


def first_commit(repo: Repository, files: dict[str, File]) -> str:
    return objects.write_commit(repo, objects.write_tree(repo, None, files), [], f"{_SUBJECT}\n")


def create(own: Store, path: Path, source: str = "") -> TeamStore:
    """Create a team's store at `path`. Files that already exist are kept, so the call can be repeated."""
    root, files = Path(os.path.abspath(path.expanduser())), skeleton(source)
    if root.resolve().is_relative_to(own.root.resolve()):
        hint = "Name another folder: your store holds your quotes, and a team's is a second repository."
        raise EccError("own-store", f"{root} is in your own store.", hint)
    if (root / "HEAD").is_file() and _ask_bare(root, "rev-parse", "--is-bare-repository") == "true":
        return TeamStore(str(root), _fill_bare(root, files), True, None)
    try:
        created = _fill(Store(root, lambda: own.kinds), files)
    except EccError as error:
        raise _in_use(root) if error.code == "not-a-store" else error from None
    remote = git.ask(root, "config", "remote.origin.url")
    return TeamStore(str(root), created, False, remote and without_credentials(remote))


def _fill(store: Store, files: dict[str, File]) -> bool:
    if store.exists and store.head:
        store.create()  # refuses a repository that is no store, before any hook is written
    setup.create_empty(store)
    with begin(store) as transaction:
        for path, file in files.items():
            if not transaction.file(path):
                transaction.put(path, file)
        return transaction.commit(_SUBJECT) is not None


def _fill_bare(root: Path, files: dict[str, File]) -> bool:
    if _ask_bare(root, "for-each-ref", "--count=1"):
        if _ask_bare(root, "cat-file", "-e", f"HEAD:{MANIFEST}") is None:
            raise _in_use(root)
        return False
    if _ask_bare(root, "config", "--get-regexp", r"^extensions\.(objectformat|refstorage)$"):
        hint = "Make the repository with SHA-1 objects and plain ref files."
        raise EccError("not-a-store", f"{root} has a format that a store cannot have.", hint)
    git.run(root, f"--git-dir={root}", "update-ref", "HEAD", first_commit(Repository(root), files), "")
    return True


def _ask_bare(root: Path, *arguments: str) -> str | None:
    """Query a bare repository that the user named. `safe.bareRepository` may forbid git to discover it."""
    return git.ask(root, f"--git-dir={root}", *arguments)


def _in_use(root: Path) -> EccError:
    hint = "Name a new folder, an empty clone or an empty bare repository."
    return EccError("not-a-store", f"{root} holds other files, and is not a store.", hint)

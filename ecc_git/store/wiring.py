"""The git hooks, merge driver and git settings of a store, which every clone needs anew."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from ecc_git.core import files, git
from ecc_git.core.locations import local
from ecc_git.core.locks import Lock

HOOKS = ("pre-commit", "commit-msg", "pre-rebase")
MARKER = "wired"  # in the local state; it holds the value that we gave core.hooksPath
_UNSET = "unset"
_HOOK_MARK = b"# Installed by ecc-git"


def wire(root: Path) -> None:
    """Install our hooks and merge driver. A hook that someone else wrote is kept, and runs before ours."""
    with Lock(local(root, "wire.lock")):
        os.chmod(local(root), 0o700)
        for name in HOOKS:
            hook = _hook_file(root, name)
            if _HOOK_MARK not in (files.read_bytes(hook) or _HOOK_MARK):
                hook.replace(hook.with_name(f"{name}.kept"))
            files.replace(hook, _hook_script(name), 0o755, sync=False)
    configure(root)


def configure(root: Path) -> None:
    """Write our git settings, through a copy so that a kill leaves no config.lock behind."""
    with Lock(local(root, "wire.lock")):
        config, draft, wanted = root / ".git" / "config", local(root, "config"), _wanted_config(root)
        files.write_new(draft, config.read_bytes(), sync=False)
        files.remove(f"{draft}.lock")
        for key, value in wanted.items():
            if value is None:
                git.ask(root, "config", "--file", draft, "--unset-all", key)
            else:
                git.run(root, "config", "--file", draft, "--replace-all", key, value)
        os.replace(draft, config)
        files.replace(local(root, MARKER), os.fsencode(wanted["core.hooksPath"] or _UNSET), sync=False)


def is_outdated(root: Path) -> bool:
    """Return whether an earlier release wired the store, or it has moved away from its hooks' path."""
    marker = files.read_bytes(local(root, MARKER))
    return marker is not None and os.fsdecode(marker) not in (_UNSET, hooks_folder(root))


def stale_parts(root: Path) -> Iterator[str]:
    """Yield the name of each git setting and hook that is missing or out of date."""
    for key, value in _wanted_config(root).items():
        if git.ask(root, "config", "--local", "--get", key) != value:
            yield key
    for name in HOOKS:
        hook = _hook_file(root, name)
        if files.read_bytes(hook) != _hook_script(name) or not os.access(hook, os.X_OK):
            yield f"the {name} hook"


def hooks_folder(root: Path) -> str:
    return os.path.realpath(root / ".git" / "hooks")


def _wanted_config(root: Path) -> dict[str, str | None]:
    from ecc_git.core.processes import own_command

    # The pre-commit program refuses any core.hooksPath, so it is set only to override a global folder.
    # It must be absolute, or a linked worktree would have no hooks.
    levels = (
        git.ask(root, "config", "--includes", level, "core.hooksPath") for level in ("--global", "--system")
    )
    return {
        "core.hooksPath": hooks_folder(root) if any(levels) else None,
        "core.autocrlf": "false",
        "core.fsmonitor": "false",
        "merge.ecc-git.name": "ecc-git records",
        "merge.ecc-git.driver": shlex.join(own_command("git", "merge")) + " %O %A %B %P",
    }


def _hook_file(root: Path, name: str) -> Path:
    """Return where our hook is. `pre-commit install` renames it to NAME.legacy, and still runs it."""
    hook, moved = root / ".git" / "hooks" / name, root / ".git" / "hooks" / f"{name}.legacy"
    is_wrapped = b"hook-impl" in (files.read_bytes(hook) or b"")
    return moved if is_wrapped and _HOOK_MARK in (files.read_bytes(moved) or b"") else hook


def _hook_script(name: str) -> bytes:
    from ecc_git.core import resources
    from ecc_git.core.processes import own_command

    command = own_command()
    values = {"python": shlex.quote(command[0]), "command": shlex.join(command), "hook": name}
    return resources.fill("store/hook.sh", **values).encode()

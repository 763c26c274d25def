"""Running the git program. No other module starts it."""

import os
from collections.abc import Mapping

from ecc_git.core import utf8
from ecc_git.core.errors import EccError
from ecc_git.core.locations import StrPath

# Inside another repository's hook, the other GIT_ variables would point us at that repository.
_KEPT = (
    "GIT_ALLOW_PROTOCOL",
    "GIT_ASKPASS",
    "GIT_AUTHOR_EMAIL",
    "GIT_AUTHOR_NAME",
    "GIT_COMMITTER_EMAIL",
    "GIT_COMMITTER_NAME",
    "GIT_CEILING_DIRECTORIES",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_KEY_",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_VALUE_",
    "GIT_EXEC_PATH",
    "GIT_HTTP_",
    "GIT_PROXY_",
    "GIT_SSH",
    "GIT_SSL_",
    "GIT_TERMINAL_PROMPT",
)
_OPERATIONS = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "REVERT_HEAD": "revert",
    "CHERRY_PICK_HEAD": "cherry-pick",
}


class GitFailed(EccError):
    def __init__(self, command: str, output: str) -> None:
        super().__init__("git-failed", f"git {command} failed: {output}", "Fix what git reports, then retry.")
        self.output = output


def environment(**extra: str) -> dict[str, str]:
    kept = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith(_KEPT)}
    return {**kept, "GIT_OPTIONAL_LOCKS": "0", **extra}


def _naming_own_bare(folder: StrPath) -> list[str]:
    """Return the option that names a bare repository in a store's local state, such as a team's clone.

    With `safe.bareRepository=explicit`, git uses a bare repository only if it is named. No other folder is
    named, because that setting guards against a repository hidden among a project's files.
    """
    path = os.path.abspath(folder)
    is_own = f"{os.sep}.git{os.sep}ecc{os.sep}" in path
    return [f"--git-dir={path}"] if is_own and os.path.isfile(os.path.join(path, "HEAD")) else []


class Running:
    """A git command that has been started. The caller can do other work before it calls `finish`."""

    def __init__(self, folder: StrPath, *arguments: str, env: Mapping[str, str] | None = None) -> None:
        import subprocess  # not at the top: commands that start no git are spared its cost

        self.name = next(word for word in arguments if not word.startswith("-") and "=" not in word)
        try:
            self.process = subprocess.Popen(
                ["git", "-C", os.fspath(folder), *_naming_own_bare(folder), *arguments],
                env=environment() if env is None else env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
        except FileNotFoundError:
            raise EccError("no-git", "The git program was not found.", "Install git.") from None
        self.messages = ""

    def finish(self, stdin: bytes = b"", timeout: float | None = None) -> bytes:
        import subprocess

        try:
            output, messages = self.process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            self.process.terminate()
            raise GitFailed(self.name, f"no answer in {timeout:.0f} s") from None
        self.messages = utf8.decode(messages).strip()
        if self.process.returncode:
            raise GitFailed(self.name, self.messages or utf8.decode(output).strip())
        return output


def run(folder: StrPath, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
    return Running(folder, *arguments, env=env).finish(stdin)


def text(folder: StrPath, *arguments: str) -> str:
    """Run git and return what it prints."""
    return utf8.decode(run(folder, *arguments))


def ask(folder: StrPath, *arguments: str) -> str | None:
    """Run a git query and return its stripped output, or None if git fails."""
    try:
        return os.fsdecode(run(folder, *arguments)).strip()
    except GitFailed:
        return None


def operation_under_way(git_dir: StrPath) -> str | None:
    """Return the name of the merge, rebase or the like that a repository has stopped in."""
    found = (name for marker, name in _OPERATIONS.items() if os.path.exists(os.path.join(git_dir, marker)))
    return next(found, None)


def why_no_commit(folder: StrPath) -> str | None:
    """Return why a commit of ours does not belong in a person's checkout right now, or None."""
    git_dir = ask(folder, "rev-parse", "--absolute-git-dir") or ""
    if operation := operation_under_way(git_dir) or (os.path.exists(f"{git_dir}/BISECT_LOG") and "bisect"):
        return f"a {operation} is under way"
    return None if ask(folder, "symbolic-ref", "-q", "HEAD") else "its HEAD is detached"


def split(output: bytes) -> list[str]:
    """Split NUL-separated output into paths."""
    return [os.fsdecode(item) for item in output.split(b"\0") if item]


def join(items: list[str]) -> bytes:
    return b"".join(os.fsencode(item) + b"\0" for item in items)

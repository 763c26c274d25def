"""The ref that holds a purge until the remote has it. `status` imports this, so it loads no git library."""

from pathlib import Path

from ecc_git.core import files, git

REF = "refs/ecc/purged"


def notices(root: Path) -> list[str]:
    """Warn if plain git has moved the store's branch back to before a purge that is not pushed yet."""
    if not (root / ".git" / REF).exists() and REF not in files.read_text(root / ".git/packed-refs"):
        return []
    if not git.ask(root, "diff-tree", "--name-only", "-G^purges *=", REF, "HEAD", "--", "ecc-git.toml"):
        return []
    return ["Plain git has undone a purge that was not pushed yet. `ecc-git purge --push` restores it."]

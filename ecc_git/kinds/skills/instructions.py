"""A project's instruction files, such as CLAUDE.md and AGENTS.md, as each host loads them."""

from ecc_git.hosts.table import DEFAULT, HOSTS


def main_file(worktree: str, host: str) -> str | None:
    """Return the instruction file to edit: the named host's own, or else that of another host."""
    hosts = (HOSTS.get(host, DEFAULT), *HOSTS.values())
    return next((h.instructions_to_edit(worktree) for h in hosts if h.loaded_instructions(worktree)), None)


def loaded_text(worktree: str, host: str) -> str:
    """Return the instructions that the named host, or else the default host, gives its agent."""
    return HOSTS.get(host, DEFAULT).instruction_text(worktree)


def comparable(text: str) -> str:
    """Return a rule without the differences of case, spacing and final full stop."""
    return " ".join(text.casefold().split()).rstrip(".。")

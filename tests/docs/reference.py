"""Writes docs/reference.md from the commands' own help: `make reference`."""

import click

from ecc_git.cli.main import COMMANDS
from tests.support.commands import all_commands
from tests.support.world import REPOSITORY

PAGE = REPOSITORY / "docs/reference.md"
WIDTH = 100
OPENING = """# Command reference

The `--help` of every command. `make reference` writes this page.

| Exit code | Meaning |
|---|---|
| 0 | Done |
| 1 | Refused, invalid or not ready |
| 2 | Wrong usage |
| 3 | A bug in ecc-git; the message names a log |
| 130 | Interrupted |

`--json` prints one object and nothing else on stdout. A failure is `{"error": {"code", "message", "hint"}}`.
With no terminal and no `--yes`, a command that would ask exits 1. `git ecc` is the same program.
"""


def public_commands():
    commands = all_commands()
    return {
        words: command
        for words, command in commands.items()
        if not command.hidden and not commands[words.partition(" ")[0]].hidden
    }


def help_of(words, command):
    context = click.Context(
        command,
        info_name=f"ecc-git {words}".strip(),
        terminal_width=WIDTH,
        max_content_width=WIDTH,
        help_option_names=["-h", "--help"],
    )
    return "\n".join(line.rstrip() for line in command.get_help(context).splitlines())


def render():
    commands = public_commands()
    parts = [OPENING, "| Group | Commands |", "|---|---|"]
    for title, group in COMMANDS.items():
        if links := [f"[{name}](#ecc-git-{name})" for name in group if name in commands]:
            parts.append(f"| {title} | {', '.join(links)} |")
    for words, command in commands.items():
        heading = f"{'###' if ' ' in words else '##'} ecc-git {words}".strip()
        parts.append(f"\n{heading}\n\n```text\n{help_of(words, command)}\n```")
    return "\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(render(), "utf-8")

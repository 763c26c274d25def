"""Writes docs/reference.md from the commands' own help: `make reference`."""

import inspect
import re
from collections import Counter

import click

from ecc_git.cli.commands import AREAS
from tests.support.commands import all_commands
from tests.support.world import REPOSITORY

PAGE = REPOSITORY / "docs/reference.md"
SHARED_FROM = 4  # an option that this many commands have in common is described once
UNIVERSAL = ("--store", "--json", "--yes")
OPENING = """# Command reference

This page describes every command. `ecc-git help COMMAND` prints the same text in a terminal, and
`make reference` writes this page from it. `git ecc` is the same program as `ecc-git`.
"""
CONVENTIONS = """
## Exit codes

| Code | Meaning |
|---|---|
| 0 | Done |
| 1 | Refused, invalid or not ready |
| 2 | Wrong usage |
| 3 | A bug in ecc-git; the message names a log file |
| 130 | Interrupted |

## Shared options

Every command takes these options:

- `--store PATH`: Use this store instead of `ECC_GIT_STORE` or the default one.
- `--json`: Print one JSON object and nothing else on stdout. A failure is \
`{"error": {"code", "message", "hint"}}`.
- `-y, --yes`: Answer yes to every confirmation. Without it and without a terminal, a command that \
would ask exits with 1.
- `-h, --help`: Show the command's help. `ecc-git --version` shows the version.

The following options mean the same wherever a command lists them under "Also takes":
"""


def public_commands():
    commands = all_commands()
    return {
        words: command
        for words, command in commands.items()
        if not command.hidden and not commands[words.partition(" ")[0]].hidden
    }


def escaped(text):
    """Return help text as one line of Markdown, leaving its code spans alone."""
    spans = " ".join(text.split()).split("`")
    spans[::2] = [re.sub(r"([*<\\])", r"\\\1", span) for span in spans[::2]]
    return "`".join(spans)


def options_of(command):
    """Return the first flag and the list item of each visible option that is not universal."""
    context = click.Context(command)
    options = (p for p in command.params if isinstance(p, click.Option) and p.opts[0] not in UNIVERSAL)
    records = ((option.opts[0], option.get_help_record(context)) for option in options)
    return [(flag, f"- `{record[0]}`: {escaped(record[1])}") for flag, record in records if record]


def description(command):
    """Return the lines of a command's help text. A paragraph marked with \\b keeps its layout."""
    lines = []
    for paragraph in inspect.cleandoc(command.help).split("\n\n"):
        if paragraph.startswith("\b"):
            lines += ["```text", *paragraph.splitlines()[1:], "```"]
        elif paragraph.startswith("Example: "):
            lines.append(f"Example: `{' '.join(paragraph.split()[1:])}`")
        else:
            lines.append(escaped(paragraph))
    return lines


def section(words, command, shared):
    context = click.Context(command)
    arguments = [p.make_metavar(context) for p in command.params if isinstance(p, click.Argument)]
    lines = ["", f"{'###' if ' ' in words else '##'} ecc-git {words}", *description(command)]
    if arguments:
        lines.append(f"- Arguments: `{' '.join(arguments)}`")
    options = options_of(command)
    lines += [item for _, item in options if item not in shared]
    if flags := [f"`{flag}`" for flag, item in options if item in shared]:
        lines.append(f"- Also takes {', '.join(flags)}.")
    return lines


def render():
    commands = {words: command for words, command in public_commands().items() if words}
    uses = Counter(item for command in commands.values() for _, item in options_of(command))
    shared = sorted(item for item, count in uses.items() if count >= SHARED_FROM)
    lines = [OPENING, "| Area | Commands |", "|---|---|"]
    for title, entries in AREAS.items():
        links = [f"[{entry.name}](#ecc-git-{entry.name})" for entry in entries]
        lines.append(f"| {title} | {', '.join(links)} |")
    lines += [CONVENTIONS, *shared]
    for words, command in commands.items():
        lines += section(words, command, shared)
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(render(), "utf-8")

"""The `help` and `completion` commands."""

import click
from click.shell_completion import get_completion_class

from ecc_git.cli.commands import AREAS
from ecc_git.cli.options import Result, command
from ecc_git.cli.output import print_json, say
from ecc_git.store.workspace import Workspace

# Git's bash completion calls this function for `git ecc`, after setting `words` and `cword`.
_AFTER_GIT = """
_git_ecc() {
    local at=${__git_cmd_idx:-1}
    local COMP_WORDS=(ecc-git "${words[@]:at+1}") COMP_CWORD=$((cword - at))
    _ecc_git_completion ecc-git
}
"""


@click.command("help")
@click.argument("words", metavar="[COMMAND]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="List every command and subcommand.")
@click.option("--json", "as_json", is_flag=True, hidden=True)
@click.option("--store", hidden=True, expose_value=False)
@click.option("--yes", "-y", is_flag=True, hidden=True, expose_value=False)
def help_(words: tuple[str, ...], everything: bool, as_json: bool) -> None:
    """Show the help of a command, or list every command.

    Example: ecc-git help memory add
    """
    if words and everything:
        raise click.UsageError("Give a command or --all, but not both.")
    context = click.get_current_context().find_root()
    for word in words:
        group = context.command
        if not isinstance(group, click.Group) or not (command := group.get_command(context, word)):
            context.fail(f"No such command {word!r}.")
        context = click.Context(command, context, word)
    text = _all_commands(context) if everything else context.get_help()
    if as_json:
        print_json({"text": text})
    else:
        say(text)


def _all_commands(root: click.Context) -> str:
    """Return every command with its summary and its subcommands, which means importing all of them."""
    formatter = root.make_formatter()
    root.command.format_usage(root, formatter)
    click.Command.format_options(root.command, root, formatter)
    for title, entries in AREAS.items():
        rows = []
        for entry in entries:
            rows.append((f"{entry.name:<10}", entry.summary))
            if isinstance(group := entry.load(), click.Group):
                names = group.list_commands(root)
                shown = [name for name in names if (sub := group.get_command(root, name)) and not sub.hidden]
                rows.append(("", f"Subcommands: {', '.join(shown)}"))
        with formatter.section(title):
            formatter.write_dl(rows)
    return formatter.getvalue().rstrip("\n")


@command(lambda result: print(result["script"], end=""))
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(workspace: Workspace, shell: str) -> Result:
    """Print a script that makes your shell complete ecc-git's commands.

    \b
    bash, in ~/.bashrc:    eval "$(ecc-git completion bash)"
    zsh, in ~/.zshrc:      eval "$(ecc-git completion zsh)"
    fish, in config.fish:  ecc-git completion fish | source

    Example: ecc-git completion bash
    """
    root, completer = click.get_current_context().find_root().command, get_completion_class(shell)
    assert completer
    scripts = [completer(root, {}, name, "_ECC_GIT_COMPLETE").source() for name in ("ecc-git", "git-ecc")]
    return {"script": "\n".join(scripts) + (_AFTER_GIT if shell == "bash" else "")}

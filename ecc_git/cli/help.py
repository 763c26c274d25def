import click

from ecc_git.cli.commands import AREAS
from ecc_git.cli.output import print_json, say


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

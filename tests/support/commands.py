"""The tree of commands, as the command line itself knows it."""

import click

from ecc_git.cli.main import cli


def all_commands(command=cli, words=()):
    """Each command by its words, the program itself first, under ""."""
    found = {" ".join(words): command}
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            found |= all_commands(command.get_command(context, name), (*words, name))
    return found


def parse(arguments):
    """The command that these arguments name. Wrong usage raises; nothing is run."""
    command, context, name, words = cli, None, "ecc-git", []
    while True:
        context = click.Context(command, context, name, **command.context_settings)
        if isinstance(command, click.Group):
            context.allow_interspersed_args = False
        values, rest, _ = command.make_parser(context).parse_args(list(arguments))
        if not isinstance(command, click.Group):
            break
        if not rest:
            return " ".join(words)
        name, command, arguments = command.resolve_command(context, rest)
        words.append(name)
    if rest:
        context.fail(f"Extra arguments: {rest}")
    for parameter in command.params:
        value = values.get(parameter.name)
        given = isinstance(value, str | list | tuple) and len(value) > 0
        if parameter.required and not given:
            context.fail(f"Missing: {parameter.name}")
        if given and isinstance(parameter.type, click.Choice):
            parameter.type_cast_value(context, value)
    return " ".join(words)

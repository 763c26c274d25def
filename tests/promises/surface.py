"""The public surface, as lines that may never disappear. `make promises` adds today's to surface.txt."""

import asyncio
import dataclasses
import inspect
import tempfile
from pathlib import Path

import click

import ecc_git
from ecc_git.core.settings import SETTINGS
from ecc_git.mcp.server import build
from tests.promises import tour
from tests.support.commands import all_commands

SNAPSHOT = Path(__file__).with_name("surface.txt")
REQUIRED = " (required)"


def promised():
    return set(SNAPSHOT.read_text("utf-8").splitlines()) if SNAPSHOT.exists() else set()


def current(fields):
    """Each line is `owner` or `owner: part`. A required part has a second line that says so."""
    answers = (f"json {command}: {field}" for command, names in fields.items() for field in names)
    settings = (f"setting {name}: {type(entry[0]).__name__}" for name, entry in SETTINGS.items())
    return {*_command_line(), *_tools(), *_python(), *settings, *answers}


def broken(before, now):
    """What is gone, and what an old caller would now have to give."""
    gone = {f"gone: {line}" for line in before - now if not line.endswith(REQUIRED)}
    demands = {line for line in now - before if line.endswith(REQUIRED)}
    return sorted(gone | {f"new: {line}" for line in demands if line.partition(": ")[0] in before})


def _part(owner, name, required):
    yield f"{owner}: {name}"
    if required:
        yield f"{owner}: {name}{REQUIRED}"


def _command_line():
    for words, command in all_commands().items():
        yield (owner := f"command ecc-git {words}".strip())
        arguments = [p for p in command.params if isinstance(p, click.Argument)]
        for parameter in command.params:
            if parameter in arguments:  # a caller knows its place, and not its name
                names = [f"argument {arguments.index(parameter) + 1}"]
            else:
                names = parameter.opts + parameter.secondary_opts
            for name in names:
                yield from _part(owner, name, parameter.required and name == names[0])
            if parameter.nargs == -1 or parameter.multiple:
                yield f"{owner}: {names[0]} repeats"
            if parameter not in arguments:
                yield f"{owner}: {names[0]} takes {'no' if parameter.is_flag else 'a'} value"
            yield from (
                f"{owner}: {names[0]} = {choice}" for choice in getattr(parameter.type, "choices", ())
            )


def _tools():
    for tool in asyncio.run(build(None).list_tools()):
        yield (owner := f"mcp {tool.name}")
        yield from _properties(owner, tool.input_schema)
        for name, schema in tool.input_schema.get("$defs", {}).items():
            yield f"{owner} {name}"
            yield from _properties(f"{owner} {name}", schema)


def _properties(owner, schema):
    for name, value in schema.get("properties", {}).items():
        yield from _part(owner, name, name in schema.get("required", ()))
        yield from (f"{owner}: {name} = {choice}" for choice in value.get("enum", ()))


def _python():
    for name in ecc_git.__all__:
        value = getattr(ecc_git, name)
        yield from _signature(f"python {name}", value)
        fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
        yield from (f"python {name}.{field.name}" for field in fields)
        for member, item in vars(value).items() if inspect.isclass(value) else ():
            if not member.startswith("_"):
                yield from _signature(f"python {name}.{member}", item)


def _signature(owner, value):
    yield owner
    if not callable(value):
        return
    parameters = [p for p in inspect.signature(value).parameters.values() if p.name != "self"]
    for place, parameter in enumerate(parameters, 1):
        stars = {parameter.VAR_POSITIONAL: "*", parameter.VAR_KEYWORD: "**"}.get(parameter.kind)
        yield from _part(owner, stars or parameter.name, not stars and parameter.default is parameter.empty)
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            yield f"{owner}: {parameter.name} is argument {place}"


def main():
    with tempfile.TemporaryDirectory() as folder:
        before, now = promised(), current(tour.take(Path(folder)))
    if problems := broken(before, now):
        raise SystemExit("\n".join(["These promises are broken, so nothing was added:", *problems]))
    # A parameter that has become optional is promised as such from now on.
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(now)), "utf-8")
    print(f"Added {len(now - before)} promises.")


if __name__ == "__main__":
    main()

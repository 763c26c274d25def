import re
import shlex

import click

from tests.docs import reference
from tests.support.commands import parse


def test_the_reference_is_current_in_any_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    assert reference.PAGE.read_text("utf-8") == reference.render(), "Run `make reference`."


def test_every_command_has_help():
    assert [words for words, command in reference.public_commands().items() if not command.help] == []


def test_every_command_has_an_example_that_parses_as_that_command():
    for words, command in reference.public_commands().items():
        if not isinstance(command, click.Group) and words != "mcp":  # only a host starts that
            example = re.search(r"Example:.*?\becc-git (.*)", " ".join(command.help.split()))
            assert example, f"`{words}` has no example."
            assert parse(shlex.split(example[1].partition(" < ")[0])) == words

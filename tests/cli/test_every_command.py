"""What holds for every command, tried with the example in its own help."""

import json
import shlex

import click
import pytest

from ecc_git.cli.main import cli
from tests.support.world import instinct_text

# These answer git or an MCP client, not a person.
_PROTOCOLS = ("git", "mcp")
# One downloads a model, and the other has a slow test of its own.
_NOT_RUN = ("semantic setup", "demo")

# The error with which each example exits 1 on a new machine. The others exit 0, unless they need a study.
_REFUSALS = {
    name: code
    for code, names in {
        "not-found": "reject, show, why, promote, share, migrate ecc, migrate workbuddy, session show,"
        " instinct confirm, instinct contradict, instinct edit, instinct guard, instinct remove,"
        " projects delete, projects link, projects merge, insights confirm, insights reject,"
        " memory edit, memory forget, memory helpful, memory import, memory unhelpful,"
        " skill add, skill deprecate, skill link, skill unlink, team mute, team remove, team unmute",
        "no-task": "task cancel, task confirm, task done, task result, task step,"
        " feedback bad, feedback good, feedback neutral",
        "bad-input": "study answer, study card, study comparison, study correct, study mapping",
        "no-project": "publish",
        "no-secret": "purge",
        "not-ready": "evolve",
        "nothing-to-export": "export",
        "nothing-to-import": "import",
        "nothing-to-revert": "revert",
        "unhealthy": "doctor",
        "unreachable": "sync, team add",
    }.items()
    for name in names.split(", ")
}
_NEED_NO_STUDY = ("study list", "study start")


def _commands(group, path=()):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            yield from _commands(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


COMMANDS = {name: command for name, command in _commands(cli) if name.split()[0] not in _PROTOCOLS}


def _flags(name):
    return {flag for parameter in COMMANDS[name].params for flag in parameter.opts}


def _example(name):
    line = COMMANDS[name].help.partition("Example: ecc-git ")[2].splitlines()[0]
    return shlex.split(line.partition(" < ")[0])


def _refusal(name):
    needs_study = name.startswith("study ") and name not in _NEED_NO_STUDY
    return _REFUSALS.get(name, "not-found" if needs_study else None)


def _write_input_file(world, example):
    """Create an empty JSON input for the example, since naming a missing file is wrong usage."""
    if "--from-json" in example:
        world.write(world.cwd / example[example.index("--from-json") + 1], "{}")


def _answer(world, *arguments, refusal=None):
    """Run a command that must exit 0, or exit 1 with the error code `refusal`, and return its JSON."""
    done = world.run(*arguments, "--json", "--yes")
    answer = json.loads(done.out)
    error = answer.get("error", {})
    assert (done.code, error.get("code")) == (1 if refusal else 0, refusal), (arguments, error)
    if refusal:
        assert error["hint"]
        assert "cannot be opened" not in error["message"]
    return answer


def _files(world):
    """Without the index, which is derived, and the empty files that serve as locks."""
    paths = (path for path in world.folder.rglob("*") if not path.match("index.*") and path.suffix != ".lock")
    return {path: path.is_file() and path.read_bytes() for path in paths}


def test_every_command_takes_the_shared_flags_and_has_an_example():
    for name in COMMANDS:
        assert {"--json", "--yes", "--store"} <= _flags(name), name
        assert " ".join(_example(name)).startswith(name)


def test_a_flag_has_the_same_short_form_everywhere():
    for name in COMMANDS.keys() - {"study scenario"}:  # its --output is a column of the ledger
        for long, short in (("--limit", "-n"), ("--output", "-o"), ("--yes", "-y")):
            assert (long in _flags(name)) == (short in _flags(name)), name


@pytest.mark.parametrize("name", [name for name in COMMANDS if name not in _NOT_RUN])
def test_with_no_store_and_no_project_a_command_works_or_says_why_not(world, name):
    world.cwd = world.home
    _write_input_file(world, _example(name))
    _answer(world, *_example(name), refusal=_refusal(name))


@pytest.mark.parametrize("has_store", [False, True])
def test_a_dry_run_writes_nothing(world, has_store):
    world.write(world.project / "team-instincts.yaml", instinct_text("tabs", "Indent with tabs."))
    notes = world.write(world.project / "notes.md", "- The API runs on port 8080.\n")
    world.session("Always run the linter before committing.")
    succeeding = {"import", "publish"}
    if has_store:
        succeeding |= {"revert", "promote", "projects link"}
        world.add("use-uv")
        world.report("Never push to main.")
    examples = {name: _example(name) for name in COMMANDS if "--dry-run" in _flags(name)}
    for example in examples.values():
        _write_input_file(world, example)
    before = _files(world)
    for name, example in examples.items():
        _answer(world, *example, "--dry-run", refusal=None if name in succeeding else _refusal(name))
        assert _files(world) == before, example
    assert len(_answer(world, "memory", "import", notes, "--dry-run")["added"]) == 1
    assert _files(world) == before

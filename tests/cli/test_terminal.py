"""Help, completion, colour, pipes and Ctrl-C."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from ecc_git import __version__
from ecc_git.cli import output
from ecc_git.cli.commands import AREAS, LISTED
from tests.support.commands import all_commands

_GIT_COMPLETION = Path("/usr/share/bash-completion/completions/git")
needs_bash = pytest.mark.skipif(not shutil.which("bash"), reason="bash is absent")


def test_the_help_fits_one_screen_and_names_every_command(world):
    world.env["COLUMNS"] = "80"
    out = world.spawn("--help").communicate()[0]
    assert len(out.splitlines()) <= 24
    assert max(map(len, out.splitlines())) <= 80
    assert set(LISTED) <= set(out.replace(",", " ").split())


def test_help_all_lists_every_command_and_subcommand(world):
    world.env["COLUMNS"] = "80"
    out = world.spawn("help", "--all").communicate()[0]
    assert all(f"{title}:\n" in out for title in AREAS)
    assert [name for name, entry in LISTED.items() if f"  {name:<10}  {entry.summary}\n" not in out] == []
    joined = re.sub(r"-\n +", "-", out)  # a line may break at a hyphen
    sections = dict(re.findall(r"^  ([a-z]+) (.*(?:\n   .*)*)", joined, re.MULTILINE))
    for words, command in all_commands().items():
        group, _, name = words.partition(" ")
        if name and group in LISTED:
            listed = sections[group].partition("Subcommands:")[2].replace(",", " ").split()
            assert (name in listed) != command.hidden, words


@pytest.mark.parametrize("words", [[], ["review"], ["memory"], ["memory", "add"], ["study", "start"]])
def test_help_with_a_command_is_that_commands_help(world, words):
    assert world.run("help", *words) == world.run(*words, "--help")
    assert world.json("help", *words)["text"] + "\n" == world.run(*words, "--help").out


@pytest.mark.parametrize("words", [["stats"], ["memory", "nothing"], ["review", "all"], ["review", "--all"]])
def test_help_on_an_unknown_command_is_wrong_usage(world, words):
    assert world.run("help", *words).code == 2


def test_the_help_opens_with_the_daily_commands_and_loads_none(world):
    world.env["PYTHONPROFILEIMPORTTIME"] = "1"
    out, imports = world.spawn("--help").communicate()
    daily = out.partition("Every day:\n")[2].partition("\n\n")[0]
    assert [line.split()[0] for line in daily.splitlines() if line[2] != " "] == [
        "install",
        "review",
        "status",
    ]
    assert "ecc_git.cli.output" in imports
    assert "ecc_git.cli.options" not in imports


def test_no_command_shows_the_help_and_version_the_version(world):
    assert world.run() == world.run("--help")
    assert world.run("--version").out == f"ecc-git, version {__version__}\n"


@pytest.mark.parametrize(
    "group", ["config", "feedback", "memory", "projects", "session", "study", "task", "team"]
)
def test_a_group_alone_lists(world, group):
    assert world.json(group) == world.json(group, "list")


def _completed(world, script):
    whole = f'eval "$(ecc-git completion bash)"\n{script}\necho "${{COMPREPLY[*]}}"'
    done = subprocess.run(["bash", "-c", whole], env=world.env, cwd=world.cwd, capture_output=True, text=True)
    assert list(world.home.iterdir()) == []
    return done.stdout.split()


@needs_bash
@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ecc-git rev", ["review", "revert"]),
        ("git-ecc memory ad", ["add"]),
        ("ecc-git search --scope g", ["global"]),
    ],
)
def test_bash_completes(world, typed, offered):
    program, *words = typed.split()
    function = f"$(complete -p {program} | awk '{{print $(NF-1)}}')"
    script = f"COMP_WORDS=({typed}); COMP_CWORD={len(words)}; {function} {program}"
    assert _completed(world, script) == offered


@needs_bash
@pytest.mark.skipif(not _GIT_COMPLETION.exists(), reason="git's completion is absent")
def test_gits_own_completion_reaches_ours(world):
    script = f". {_GIT_COMPLETION}; COMP_WORDS=(git ecc task sta); COMP_CWORD=3; __git_wrap__git_main"
    assert _completed(world, script) == ["start"]


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_get_a_script_for_both_programs(world, shell):
    script = world.run("completion", shell).out
    assert "_ecc_git_completion" in script
    assert "_git_ecc_completion" in script


def test_columns_align_with_chinese_text(capsys):
    output.table([["苹果公司", "a"], [("apple", "name"), "b"], ["cafe\u0301", "c"]])
    assert capsys.readouterr().out == "苹果公司  a\napple     b\ncafe\u0301      c\n"


@pytest.mark.skipif(os.name != "posix", reason="it needs a pseudo-terminal")
@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_colour_unless_no_color(world, no_color):
    world.env["NO_COLOR"] = no_color
    ours, theirs = os.openpty()
    world.spawn("show", "nothing", stderr=theirs).communicate()
    assert (b"\x1b[" in os.read(ours, 4096)) == (not no_color)
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize("arguments", [["--help"], ["config", "list"], ["config", "list", "--json"]])
def test_a_closed_pipe_ends_a_command_quietly(world, arguments):
    reading, writing = os.pipe()
    os.close(reading)
    process = world.spawn(*arguments, stdout=writing)
    os.close(writing)
    assert (process.communicate()[1], process.returncode) == ("", 1)


@pytest.mark.skipif(os.name != "posix", reason="it needs a pseudo-terminal")
def test_ctrl_c_at_a_question_changes_nothing(world):
    world.report("Never push to main.")
    ours, theirs = os.openpty()
    # A test run in the background inherits an ignored SIGINT.
    process = world.spawn(
        "review", stdin=theirs, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    process.stdout.read(1)
    process.send_signal(signal.SIGINT)
    os.write(ours, b"\n")  # Python sees a signal that came just before its read only when the read ends
    assert "Traceback" not in process.communicate()[1]
    assert (process.returncode, len(world.json("proposals")["proposals"])) == (130, 1)
    os.close(ours)
    os.close(theirs)

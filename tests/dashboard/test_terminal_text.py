"""On a real terminal: click strips colours from anything else, which would hide a leak."""

import os

import pytest

from ecc_git.core import files
from tests.support.world import World, instinct_text

pty = pytest.importorskip("pty")

MARKUP = "[bold red]loud[/bold red] [/nothing] {0} %s"
CODES = "\x1b[35m\x1b]0;title\x07\x9b2J\u202e"


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("marked"))
    world.json("init")
    why = f"\n## Evidence\n\n- {MARKUP}\n"
    world.write("global/instincts/loud.md", instinct_text("loud", f"Say {MARKUP}") + why)
    world.write("global/instincts/coded.md", instinct_text("coded", f"Say {MARKUP} {CODES}"))
    world.git("add", ".")
    world.git("commit", "--no-verify", "-m", f"{MARKUP} {CODES}")
    world.report(f"Always greet with {MARKUP}")
    # The codes go straight into the file, as if they had got past every check on the way in.
    (path,) = (world.store / ".git/ecc/proposals").glob("*.json")
    state = files.read_state(path)
    state["rule"] += CODES
    state["signals"][0]["quote"] += CODES
    files.write_state(path, state)
    return world


def on_a_terminal(world, words):
    ours, theirs = pty.openpty()
    process = world.spawn(*words.split(), stdout=theirs, stderr=theirs)
    os.close(theirs)
    printed = b""
    try:
        while chunk := os.read(ours, 4096):
            printed += chunk
    except OSError:  # how Linux says that the other end has closed
        pass
    os.close(ours)
    assert process.wait() == 0, printed
    return printed.decode()


@pytest.mark.parametrize(
    "words", ["status", "log", "search loud", "show loud", "show coded", "proposals", "why loud", "why coded"]
)
def test_markup_and_escape_codes_arrive_as_plain_text(marked, words):
    printed = on_a_terminal(marked, words)
    assert MARKUP in printed
    assert [code for code in ("\x1b[35m", "\x1b]", "\x07", "\x9b", "\u202e") if code in printed] == []

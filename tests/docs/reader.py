"""A reader of the manual, who types its commands on a scratch machine."""

import os
import re
import shlex
import subprocess
import sys

from tests.support.terminal import ENTER, Terminal
from tests.support.world import NOW, World

_HOME = "/home/me"
_LEAVE_ALTERNATE_SCREEN = b"\x1b[?1049l"
_UNWRAPPED_WIDTH = 200
_GIT_CONFIG = "[user]\n\tname = Me\n\temail = me@example.com\n"


class Reader:
    def __init__(self, folder):
        self.folder = folder.resolve()
        self.world = self.new_machine("desktop")
        self.placeholders = {}  # what the reader types in place of a word on the page
        self.stdin = ""
        self.review_keys = []  # pairs of the keys to press and the text that then appears

    def new_machine(self, name):
        world = World(self.folder / name)
        world.write(world.home / ".gitconfig", _GIT_CONFIG)
        world.env |= {"GIT_AUTHOR_DATE": NOW, "GIT_COMMITTER_DATE": NOW}
        return world

    def run(self, command):
        """Run a command and return its output, with the paths of an ordinary home folder."""
        if command == "ecc-git review" and self.review_keys:
            output = self._review()
        elif command.startswith("ecc-git ") and " | " not in command:
            output = self._run_in_process(command)
        else:
            output = self._run_in_shell(command)
        output = output.replace(os.path.dirname(sys.executable), f"{_HOME}/.local/bin")
        for word, typed in self.placeholders.items():
            if typed.startswith(str(self.folder)):
                output = output.replace(typed, word)
        output = re.sub(rf"{re.escape(str(self.folder))}/\w+(/home)?", _HOME, output)
        return [line.rstrip() for line in output.strip("\n").splitlines()]

    def _run_in_process(self, command):
        words = [self.placeholders.get(word, word) for word in shlex.split(command, comments=True)[1:]]
        words = [re.sub("^~", lambda _: str(self.world.home), word) for word in words]
        if words == ["review"]:
            done = self.world.run("review", stdin="a\n" * 20, terminal=True)
        else:
            done = self.world.run(*words, stdin=self.stdin)
        assert done.code == 0, f"{command}\n{done.out}{done.err}"
        return done.err + done.out

    def _run_in_shell(self, command):
        done = subprocess.run(
            ["sh", "-ec", command], env=self.world.env, cwd=self.world.cwd, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
        return done.stderr + done.stdout

    def _review(self):
        """Return the checklist as it looks just before Enter, then what the command prints after it."""
        terminal = Terminal(self.world, "review")
        try:
            screen = terminal.press("", until="space tick")
            for keys, until in self.review_keys:
                screen = terminal.press(keys, until)
            assert terminal.finish(ENTER) == 0, terminal.text
            # The emulator has no alternate screen, so replay on a clean one what followed the checklist.
            terminal.screen.resize(columns=_UNWRAPPED_WIDTH)
            terminal.screen.reset()
            terminal.stream.feed(terminal.written.rpartition(_LEAVE_ALTERNATE_SCREEN)[2])
            return re.sub(r"\n{3,}", "\n\n", f"{screen}\n\n{terminal.text}")
        finally:
            terminal.close()

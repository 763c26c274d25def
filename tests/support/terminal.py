"""The real command in a pseudo-terminal, with the screen that a person would see."""

import os
import select
import signal
import time

import pyte

DOWN, END, ENTER, ESCAPE, CTRL_C, CTRL_U = "\x1b[B", "\x1b[F", "\r", "\x1b", "\x03", "\x15"
_PATIENCE = 60  # only a failing test waits this long


class Terminal:
    def __init__(self, world, *arguments, columns=80, rows=24):
        self.ours, theirs = os.openpty()
        self.screen = pyte.Screen(columns, rows)
        self.stream = pyte.ByteStream(self.screen)
        self.written = b""
        self._set_size(columns, rows)
        world.env.setdefault("TERM", "xterm-256color")
        self.process = world.spawn(*arguments, stdin=theirs, stdout=theirs, stderr=theirs)
        os.close(theirs)

    @property
    def text(self):
        rows = ([row[x].data for x in range(self.screen.columns)] for row in self._rows())
        return "\n".join("".join(row).rstrip() for row in rows)

    def _rows(self):
        return [self.screen.buffer[y] for y in range(self.screen.lines)]

    def press(self, keys, until):
        """Returns the screen once it shows that text."""
        os.write(self.ours, keys.encode())
        while until not in self.text:
            assert self._read(), f"{until!r} is not on this screen:\n{self.text}"
        return self.text

    def finish(self, keys):
        """Returns the exit code."""
        os.write(self.ours, keys.encode())
        while self._read():
            pass
        return self.process.wait(_PATIENCE)

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        self.screen.reset()
        self._set_size(columns, rows)
        self.process.send_signal(signal.SIGWINCH)

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.ours)

    def _set_size(self, columns, rows):
        import termios

        termios.tcsetwinsize(self.ours, (rows, columns))

    def _read(self):
        """Reads until the program pauses, so that a screen is seldom seen half drawn."""
        before, deadline = len(self.written), time.monotonic() + _PATIENCE
        while select.select([self.ours], [], [], 0.05 if len(self.written) > before else _PATIENCE)[0]:
            try:
                data = os.read(self.ours, 1 << 16)
            except OSError:  # the program has ended
                break
            self.written += data
            self.stream.feed(data)
            if not data or time.monotonic() > deadline:
                break
        return len(self.written) > before

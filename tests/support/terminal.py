"""A program in a real pseudo-terminal, with a screen to read."""

import os
import signal
import time

import pexpect
import pyte

from tests.support.cli import PROGRAM


class Terminal:
    def __init__(self, *args, rows=24, columns=80, program=PROGRAM):
        env = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES")}
        self.child = pexpect.spawn(
            program[0],
            [*program[1:], *args],
            dimensions=(rows, columns),
            env=env | {"TERM": "xterm-256color"},
            encoding="utf-8",
            # A suite that was started in the background would pass on its deafness to Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.child.delaybeforesend = None
        self.screen = pyte.Screen(columns, rows)
        # The prompt asks where the cursor is before it draws its bar.
        self.screen.write_process_input = self.child.send
        self.feed = pyte.Stream(self.screen).feed
        self.type = self.child.send

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display)

    @property
    def line(self):
        """The line that the cursor is on."""
        return self.screen.display[self.screen.cursor.y].rstrip()

    def read(self, seconds=0.05):
        try:
            self.feed(data := self.child.read_nonblocking(65_536, seconds))
        except pexpect.TIMEOUT:
            return ""
        return data

    def until(self, condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, f"Still waiting, at:\n{self.text}"
            try:
                self.read()
            except pexpect.EOF:
                assert condition(), f"It closed, at:\n{self.text}"

    def see(self, text):
        self.until(lambda: text in self.text)

    def enter(self, line, answer):
        self.until(lambda: self.line == ">")
        self.type(f"{line}\r")
        self.see(answer)

    def finish(self):
        """Reads to the end, and returns the exit code."""
        try:
            self.until(lambda: not self.read() and not self.child.isalive())
        except pexpect.EOF:
            self.child.wait()
        return self.child.exitstatus

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.child.close(force=True)

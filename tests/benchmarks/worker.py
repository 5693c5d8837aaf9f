"""Run by either release's Python: the CPU seconds of one line, without start-up."""

import gc
import io
import sys
import time
from contextlib import closing, redirect_stdout

import alembic.command  # noqa: F401 - start-up, for a command that makes a database

from ledger.cli.run import Run
from ledger.cli.script import play_line

if __name__ == "__main__":
    db, line = sys.argv[1:]
    with closing(Run(db, None, "gm")) as run, redirect_stdout(io.StringIO()):
        play_line(run, "help")
        gc.freeze()  # As the program does with its imports.
        start = time.process_time()
        assert play_line(run, line) == 0, line
        seconds = time.process_time() - start
    print(seconds)

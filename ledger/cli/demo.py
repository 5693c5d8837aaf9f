"""A short campaign, played through the real commands into a file of its own."""

from contextlib import closing, nullcontext, redirect_stdout
from io import StringIO
from itertools import count
from pathlib import Path

from rich.text import Text

from ledger.cli.app import Exit
from ledger.cli.run import Run
from ledger.cli.script import play_line
from ledger.commands.call import Result
from ledger.errors import LedgerError
from ledger.exchange import files
from ledger.reports.render.base import dim, say
from ledger.store import catalog

AUTHOR = "the demo"
# A line that starts with # is told to the reader, and one that starts with - is played unseen.
SCRIPT = """
# A night at the Brass Lantern. Every line after a $ is a real command.
-init "The Brass Lantern (demo)"
-session start "Last orders"
add "Marlo Quince" --endurance 4 --drive 3
add "Ida Sparrow" --endurance 3 --protection 1 --drive 2
add Docker --count 2 --endurance 3
combat start "Cellar brawl"
hit marlo 9 --by d1 --location arm --type cutting
hit d1 10 --by ida --location head --type blunt
round
drive marlo
roll marlo --dice 7,6,2,9,6 --for "a left hook"
hit d2 6 --by marlo
hit ida 5 --by d2 --location ribs
combat end --clear
bleed
bandage marlo --by ida
rest --all
-session end
# How everyone stands now, and how they stood in mid-fight:
status
status --at combat:1:1
# Later it comes out that the first hit was a 6, not a 9.
amend 8 6 --reason "a 6, read upside down"
# Nothing was erased. The audit has the fight as played and as corrected:
audit
"""
_NEXT = ("why marlo", "status --known-at 22", "stats", "audit --html brawl.html", "play")


def _is_untouched_demo(path: Path) -> bool:
    try:
        with closing(catalog.connect(path)) as db:
            logs = catalog.logs(db)
            records = (r for log in logs for r in log.backward(log.length()))
            return len(logs) == 1 and all(record.author == AUTHOR for record in records)
    except LedgerError:
        return False


def _free_path() -> Path:
    paths = (Path(f"ledger-demo{f'-{n}' if n > 1 else ''}.db") for n in count(1))
    return next(path for path in paths if not path.exists() or _is_untouched_demo(path))


def _play(run: Run) -> None:
    for line in SCRIPT.strip().splitlines():
        if line.startswith("#"):
            run.show(["", say(line[2:], "bold")])
            continue
        if not line.startswith("-"):
            run.show([Text(f"$ ledger {line}", "cyan")])
        with redirect_stdout(StringIO()) if line.startswith("-") else nullcontext():
            if play_line(run, line.lstrip("-")):
                raise Exit


def play_demo(outer: Run) -> Result:
    path = _free_path()
    with (
        files.writing(path, force=True) as draft,
        closing(Run(str(draft), None, AUTHOR)) as run,
        redirect_stdout(StringIO()) if outer.json else nullcontext(),
    ):
        _play(run)
    tips = [dim(f"  ledger --db {path} {command}") for command in _NEXT]
    ending = say('For a campaign of your own: ledger init "Its name"')
    return Result(
        {"file": str(path)},
        lambda: ["", say(f"The demo is in {path}. Try:", "bold"), *tips, ending],
    )

"""A short campaign, played through the real commands into a file of its own."""

from contextlib import closing, nullcontext, redirect_stdout
from io import StringIO
from itertools import count
from pathlib import Path

from ledger.cli.app import Exit
from ledger.cli.run import Run
from ledger.cli.script import play_line
from ledger.commands.reply import Reply
from ledger.errors import LedgerError
from ledger.files import user_files
from ledger.maintenance.copies import DEMO
from ledger.reports.document import GAP, say, soft
from ledger.store import catalog, opening

AUTHOR = f"GM {DEMO}"
# A line that starts with # is told to the reader, and one that starts with - is played unseen.
SCRIPT = """
# A night at the Brass Lantern. Every line after a $ is a real command.
-init "The Brass Lantern (demo)"
-session start "Last orders"
add "Marlo Finch" --endurance 4 --drive 3
add "Ida Sparrow" --endurance 3 --protection 1 --drive 2
# The GM prepared the fight beforehand, so starting it brings the foes in.
-bestiary add Docker --endurance 3
encounter add "Cellar brawl" Docker --count 2
combat start "Cellar brawl"
initiative d1 14 ida 11 marlo 8
# The ledger keeps the turns, and does the arithmetic.
next
hit marlo 9 --by d1 --location arm --type cutting
next
hit d2 10 --by ida --location head --type blunt
next
drive marlo
roll marlo --dice 7,6,2,9,6 --for "a left hook" --against d1
hit d1 6 --by marlo
-next
next
hit ida 5 --by d1 --location ribs
status
-combat end --clear
-bleed
-bandage marlo --by ida
-rest --all
# After the fight, Marlo's player Kim objects to the first hit, and proposes a remedy.
dispute 14 "That 9 was a 6, read upside down" --amend 6 --author "Kim (demo)"
# The GM accepts it. Everything since is played again with a 6.
settle 32 --accept "A 6 it is"
-session end
# Nothing was erased. The audit sets the fight as played beside the fight as corrected:
audit --brief
"""
_NEXT = ("why marlo", "status --at 14", "status --known-at 14", "audit --html brawl.html", "play")


def _is_untouched_demo(path: Path) -> bool:
    try:
        with closing(opening.connect(path)) as db:
            logs = catalog.logs(db)
            records = (r for log in logs for r in log.backward(log.length()))
            return len(logs) == 1 and all(record.author.endswith(DEMO) for record in records)
    except LedgerError:
        return False


def _free_path() -> Path:
    paths = (Path(f"ledger-demo{f'-{n}' if n > 1 else ''}.db") for n in count(1))
    return next(path for path in paths if not path.exists() or _is_untouched_demo(path))


def _play(run: Run) -> None:
    for line in SCRIPT.strip().splitlines():
        if line.startswith("#"):
            run.show([GAP, say(line[2:], "strong")])
            continue
        if not line.startswith("-"):
            run.show([say(f"$ ledger {line}", "accent")])
        with redirect_stdout(StringIO()) if line.startswith("-") else nullcontext():
            if play_line(run, line.lstrip("-")):
                raise Exit


def play_demo(outer: Run) -> Reply:
    path = _free_path()
    with (
        user_files.writing(path, force=True) as draft,
        closing(Run(str(draft), None, AUTHOR)) as run,
        redirect_stdout(StringIO()) if outer.json else nullcontext(),
    ):
        _play(run)
    tips = [soft(f"  ledger --db {path} {command}") for command in _NEXT]
    ending = say('For a campaign of your own: ledger init "Its name"')
    return Reply(
        {"file": str(path)},
        lambda: [GAP, say(f"The demo is in {path}. Try:", "strong"), *tips, ending],
    )

"""One command being run: where it works, and how it answers."""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path
from typing import Any, ClassVar

import msgspec
from rich.console import Console, Group

from ledger.cli import streams
from ledger.commands.builtin.founding import DEFAULT_DB
from ledger.commands.call import Call
from ledger.commands.declare import Command, Fields
from ledger.commands.reply import Reply
from ledger.commands.unit import UnitOfWork
from ledger.errors import LedgerError, MissingGame, Refused, StoreError
from ledger.fields import Switch, not_together
from ledger.fields import Text as Words
from ledger.files import csv_out
from ledger.games import registry
from ledger.games.game import Game
from ledger.progress import Progress
from ledger.reading.audience import GM
from ledger.reports.answer import Answer
from ledger.reports.document import Document, say, soft
from ledger.reports.layouts import answers
from ledger.reports.render import terminal
from ledger.store.db.address import Address

SETTINGS: Fields = {
    "database": Words(
        "A file or PostgreSQL URL (LEDGER_DB; campaign.db).", flag="--db", metavar="PATH"
    ),
    "campaign_name": Words(
        "If it holds several (LEDGER_CAMPAIGN).", flag="--campaign", metavar="NAME"
    ),
    "author": Words("Who records (LEDGER_AUTHOR; your login).", metavar="NAME"),
    "json": Switch("Print one JSON object."),
}


def _setting(variable: str) -> Any:
    return field(default_factory=lambda: os.environ.get(variable) or None)


@dataclass
class Run(Call):
    database: str | None = _setting("LEDGER_DB")
    campaign_name: str | None = _setting("LEDGER_CAMPAIGN")
    author: str | None = _setting("LEDGER_AUTHOR")
    json: bool = False
    playing: bool = False
    sandbox: bool = False
    line: int | None = None
    """Its line in a script."""
    opened: dict[tuple[str, str | None], UnitOfWork] = field(default_factory=dict)
    """Shared by every line of a `play`, so that a campaign is opened once."""

    settings: ClassVar[Fields] = SETTINGS
    own: ClassVar[tuple[str, ...]] = (
        *("init", "demo", "play", "table", "invite", "serve", "discord", "campaigns"),
        *("export", "import", "merge", "backup", "backups", "restore", "rebuild"),
        *("bestiary import", "campaign remove"),
    )
    modules: ClassVar[tuple[str, ...]] = (
        "ledger.cli.start",
        "ledger.cli.serving",
        "ledger.cli.file_commands",
        "ledger.cli.importing",
    )

    def __post_init__(self) -> None:
        self.audience = GM  # Whoever has the command line has the database too.
        self._defaults = {name: getattr(self, name) for name in SETTINGS}
        self._failed: dict[tuple[str, str | None], LedgerError] = {}

    def next_line(self, number: int | None) -> "Run":
        return replace(self, playing=True, line=number)

    def foresee(self, args: list[str]) -> None:
        """A line's settings choose the campaign, and so the game whose options it is read with."""
        flags = {field.option(name): name for name, field in SETTINGS.items()}
        words, settings = [*takewhile("--".__ne__, args)], dict[str, object]()
        for word, following in zip(words, [*words[1:], None], strict=False):
            flag, joined, value = word.partition("=")
            if flag in flags:
                settings[flags[flag]] = True if flag == "--json" else value if joined else following
        self.configure(settings)

    def configure(self, settings: Mapping[str, Any]) -> None:
        vars(self).update(self._defaults | dict(settings))
        self.wants_data = self.json
        if self.sandbox:  # Its lines must not reach the real thing.
            self.database, self.campaign_name = self._defaults["database"], None

    def permit(self, command: Command, given: Mapping[str, Any]) -> None:
        if self.sandbox and (
            command.name in self.own or given.keys() & {"database", "campaign_name"}
        ):
            raise Refused(
                "A sandbox reaches no file or database but its own", "Leave it first, with `exit`."
            )

    @property
    def asks(self) -> bool:
        return not self.playing and all(s and s.isatty() for s in (sys.stdin, sys.stdout))

    def confirm(self, preview: Answer) -> None:
        question = say("No number was given (a shell drops #3). Enter goes ahead; Ctrl-C stops.")
        self.show(
            [soft("It would say:"), *answers.news(preview), *answers.warnings(preview), question],
            error=True,
        )
        if (typed := sys.stdin.readline()).strip().lower() not in ("", "y", "yes") or not typed:
            raise Refused("Nothing was recorded", "Name an event without its #, as in `undo 3`.")

    def agree(self, question: str) -> None:
        """Raises Refused, unless someone at a terminal answers yes."""
        if not (sys.stdin and sys.stdin.isatty()):
            raise Refused("That is asked first, and nobody is there to answer", "Add --force.")
        self.show([say(f"{question} [y/N]")], error=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise Refused("Nothing was changed", "Answer y to go ahead.")

    @contextmanager
    def sandboxed(self) -> Iterator["Run"]:
        from ledger.maintenance.copy_log import throwaway

        with throwaway(self.unit.log) as log:
            copy = replace(
                self, database=str(log.db.path), campaign_name=None, sandbox=True, opened={}
            )
            copy.opened[copy.db, None] = UnitOfWork(log)
            if not self.json:
                self.show(
                    [soft("This is a sandbox: a throwaway copy. Nothing here is stored.")],
                    error=True,
                )
            yield copy

    @property
    def db(self) -> str:
        return DEFAULT_DB if self.database is None else self.database

    @property
    def label(self) -> str:
        """The database's address, without any password."""
        return Address(self.db).label

    @property
    def path(self) -> Path | None:
        return Address(self.db).path

    @property
    def unit(self) -> UnitOfWork:
        if (which := (self.db, self.campaign_name)) in self._failed:
            raise self._failed[which]
        if which not in self.opened:
            self.opened[which] = UnitOfWork.open(*which)
        return self.opened[which]

    def game(self) -> Game:
        """With no campaign to ask, a line is still read, so that wrong usage is told first."""
        try:
            return self.unit.log.game
        except MissingGame:
            if "--help" not in self.words:
                raise
        except LedgerError as error:
            self._failed[self.db, self.campaign_name] = error
        return registry.load(registry.DEFAULT)

    def adopt(self, name: str) -> None:
        """The lines that follow in a `play` go to the campaign that this one made."""
        if old := self.opened.pop((self.db, self.campaign_name), None):
            old.close()
        if self.playing:
            self.opened[self.db, self.campaign_name] = UnitOfWork.open(self.db, name)

    def close(self) -> None:
        while self.opened:
            self.opened.popitem()[1].close()

    def show(self, document: Document, *, error: bool = False) -> None:
        console = Console(stderr=error, markup=False, emoji=False, highlight=False)
        if console.is_terminal:
            for part in terminal.drawn(document, console.width):
                console.print(part)
        else:
            console.file.writelines(terminal.plain(console, document))
        console.file.flush()

    def print_json(self, data: Mapping[str, Any]) -> None:
        where = {} if self.line is None else {"line": self.line}
        print(json.dumps({**data, **where}), flush=True)

    def answer(self, result: Reply) -> None:
        if self.json and result.rows:
            raise not_together("--csv", "--json")
        self.show(map(soft, result.remarks), error=True)
        if self.json:
            self.print_json(result.data)
        elif rows := result.rows:
            csv_out.write(sys.stdout, rows.columns, rows.rows)
            sys.stdout.flush()
            self.show([soft(rows.label)], error=True)
        elif result.as_markdown:
            sys.stdout.write(result.markdown)
        else:
            console = Console()
            while result.shorten and console.is_terminal:
                drawn = Group(*terminal.drawn(result.layout(), console.width))
                fits = len(console.render_lines(drawn)) < console.height
                if fits or not result.shorten():
                    break
            self.show(result.layout())

    @property
    def _where(self) -> str:
        return "" if self.line is None else f"line {self.line}: "

    def warn(self, message: str) -> None:
        self.show([say("Warning: ", "alert") + say(self._where + message)], error=True)

    def refuse(self, error: LedgerError) -> int:
        if isinstance(error, StoreError):
            from ledger.maintenance import copies

            with suppress(StoreError):
                copies.advise(error, Address(self.db))
        if self.json:
            with suppress(streams.OutputLost):
                words = {"error": error.message, "hint": error.hint}
                self.print_json({"ok": False, **msgspec.to_builtins(error.details), **words})
        first, *rest = (self._where + error.message).split("\n")
        hint = say("Hint: ", "accent") + say(error.hint)
        self.show([say("Error: ", "danger") + say(first), *map(say, rest), hint], error=True)
        return error.exit_code

    @contextmanager
    def progress(self, doing: str) -> Iterator[Progress | None]:
        """A bar that appears only once the work proves long, and only on a terminal."""
        if not sys.stderr.isatty():
            yield None
            return
        import rich.progress

        bar = rich.progress.Progress(console=Console(stderr=True), transient=True)
        task = bar.add_task(doing)

        def advance(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)
            bar.start()

        try:
            yield advance
        finally:
            if bar.live.is_started:
                bar.stop()

"""One command being run: where it works, and how it answers."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec
from rich.console import Console, RenderableType
from rich.text import Text

from ledger.campaign.api import DEFAULT_DB, Campaign
from ledger.cli import streams
from ledger.errors import LedgerError
from ledger.reports.lens import Lens
from ledger.rules import limits
from ledger.store.address import Address
from ledger.store.rebuild import Progress
from ledger.text import visible

Shown = Iterable[RenderableType]


def _setting(variable: str) -> Any:
    return field(default_factory=lambda: os.environ.get(variable) or None)


@dataclass
class Run:
    database: str | None = _setting("LEDGER_DB")
    campaign_name: str | None = _setting("LEDGER_CAMPAIGN")
    author: str | None = _setting("LEDGER_AUTHOR")
    json: bool = False
    options: dict[str, Any] = field(default_factory=dict)
    """The options that every recording command shares."""
    words: list[str] = field(default_factory=list)
    """The command line as it was typed."""
    playing: bool = False
    line: int | None = None
    """Its line in a script."""
    stored: str | None = None
    """What the command has done for good, to be said if its answer can't be."""
    opened: dict[tuple[str, str | None], Campaign] = field(default_factory=dict)
    """Shared by every line of a `play`, so that a campaign is opened once."""

    def next_line(self, number: int | None) -> "Run":
        return replace(self, options={}, stored=None, playing=True, line=number)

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
    def dry_run(self) -> bool:
        return bool(self.options.get("dry_run"))

    @property
    def campaign(self) -> Campaign:
        if (which := (self.db, self.campaign_name)) not in self.opened:
            self.opened[which] = Campaign.open(*which, author=self.author)
        self.opened[which].author = self.author
        return self.opened[which]

    def adopt(self, name: str) -> None:
        """The lines that follow in a `play` go to the campaign that this one made."""
        if old := self.opened.pop((self.db, self.campaign_name), None):
            old.close()
        if self.playing:
            self.opened[self.db, self.campaign_name] = Campaign.open(self.db, name)

    def close(self) -> None:
        while self.opened:
            self.opened.popitem()[1].close()

    def lens(
        self, at: str | None = None, known_at: str | None = None, player: bool = False
    ) -> Lens:
        return Lens.on(self.campaign, at, known_at, player=player)

    def show(self, shown: Shown, *, error: bool = False) -> None:
        console = Console(stderr=error, markup=False, emoji=False, highlight=False)
        for part in shown:
            if console.is_terminal:
                console.print(part)
                continue
            # A sentence stays on one line in a pipe, where a script may look for it.
            with console.capture() as captured:
                console.print(part, soft_wrap=isinstance(part, Text))
            console.file.writelines(f"{line.rstrip()}\n" for line in captured.get().splitlines())
        console.file.flush()

    def print_json(self, data: object, **more: object) -> None:
        where = {} if self.line is None else {"line": self.line}
        whole = {"ok": True, **msgspec.to_builtins(data), **msgspec.to_builtins(more), **where}
        print(json.dumps(whole), flush=True)

    def answer(self, data: object, shown: Shown, **more: object) -> None:
        """`shown` is a generator, so that JSON never pays for it."""
        if "dry_run" in self.options and not self.dry_run:  # It is one that records.
            self.stored = self.stored or "It was stored"
        if self.json:
            self.print_json(data, **more)
        else:
            self.show(shown)

    def print_csv(
        self, label: str, columns: Sequence[str], rows: Iterable[Iterable[object]]
    ) -> None:
        from ledger.exchange import csv_out

        if self.json:
            raise limits.not_together("--csv", "--json")
        csv_out.write(streams.Data(), columns, rows)
        sys.stdout.flush()
        self.show([Text(visible(label), "dim")], error=True)

    @property
    def _where(self) -> str:
        return "" if self.line is None else f"line {self.line}: "

    def warn(self, message: str) -> None:
        said = Text.assemble(("Warning: ", "bold yellow"), self._where + visible(message))
        self.show([said], error=True)

    def refuse(self, error: LedgerError) -> int:
        if self.json:
            with suppress(streams.OutputLost):
                self.print_json(error.details, ok=False, error=error.message, hint=error.hint)
        message = self._where + visible(error.message, lines=True)
        said = [
            Text.assemble(("Error: ", "bold red"), message),
            Text.assemble(("Hint: ", "bold cyan"), visible(error.hint)),
        ]
        self.show(said, error=True)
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

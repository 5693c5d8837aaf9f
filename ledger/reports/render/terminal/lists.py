"""The log, and the plain tables."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from rich.console import Console, ConsoleOptions, RenderableType
from rich.text import Text

from ledger.history import times
from ledger.history.chain import Listing
from ledger.history.steps import COUNTS
from ledger.reading.reader import View
from ledger.reports.describe.lines import Line
from ledger.reports.queries.log import Listed, Recorded
from ledger.reports.queries.periods import Periods
from ledger.reports.queries.rulebook import Rulebook
from ledger.reports.render.terminal import answers
from ledger.reports.render.terminal.base import LongTable, dim, filled, hanging, heading, say, table
from ledger.text import counted

_MOST_ROWS = 2_000
_FEWEST = 5


def _logged(line: Line) -> Text:
    text = answers.told(line, f"#{line.number} ", brief=True)
    if isinstance(line, Recorded):
        tags = [
            line.placed_before and f"placed before #{line.placed_before}",
            line.placed_after and f"placed after #{line.placed_after}",
            line.amended and "since amended",
            line.status != COUNTS and line.status,
        ]
        if said := ", ".join(tag for tag in tags if isinstance(tag, str)):
            text.append_text(say(f" [{said}]", "yellow"))
    return text


def _sitting(line: Line) -> str:
    if isinstance(line, Recorded):
        return f"Recorded {times.local(line.recorded, '%Y-%m-%d')} by {line.author}"
    return ""


def log(found: Listed) -> Iterator[RenderableType]:
    title = "The log as recorded" if found.as_recorded else "The story"
    more = f"the latest {len(found.events)} (--all for more)" if found.earlier else ""
    yield heading(title, found.view, more)
    for part, lines in groupby(found.events, _sitting) if found.as_recorded else found.chapters:
        yield from [say(part, "dim" if found.as_recorded else "bold underline")] if part else ()
        yield from map(_logged, lines)
    if not found.events:
        yield say("No event matches.")


def less_log(found: Listed) -> bool:
    if len(found.events) <= _FEWEST:
        return False
    del found.events[0]
    found.earlier = True
    return True


def periods(found: Periods, sort: str) -> Iterator[RenderableType]:
    yield heading(f"{sort.capitalize()}s", found.view)
    columns = (
        f">{sort.capitalize()}",
        "Name",
        "Played",
        "Events",
        ">Rounds" * (sort == "combat"),
        "",
    )
    rows = (
        (
            *(one.number, one.name, times.local(one.played)),
            *(f"#{one.first_event}–#{one.last_event}", one.rounds, "open" * one.open),
        )
        for one in found.periods
    )
    yield LongTable(columns, [*rows]) if found.periods else say(f"None yet: `{sort} start`.")


def campaigns(found: list[Listing]) -> Iterator[RenderableType]:
    rows = ((one.name, one.game, one.events, times.local(one.last_recorded)) for one in found)
    yield filled(table("Campaign", "Game", ">Events", "Last recorded"), rows)


def rules(book: Rulebook) -> Iterator[RenderableType]:
    yield heading(f"The rules of {book.view.plays.title}", book.view)
    fixed = ((one.rule, one.value, one.mark) for one in book.rules if not one.key)
    yield filled(table("Rule", "Value", "Mark"), fixed)
    yield ""
    changeable = (
        (one.key, say(one.value, "" if one.value == one.default else "bold"), one.mark, one.rule)
        for one in book.rules
        if one.key
    )
    yield filled(table("House rule", "Value", "Mark", "Meaning"), changeable)
    yield dim("Change one with `rules set KEY VALUE`.")


class Queried(NamedTuple):
    """A query's answer: as a table if that fits, or else a row at a time."""

    view: View
    columns: list[str]
    found: Sequence[Sequence[object]]

    def __rich_console__(
        self, console: Console, options: ConsoleOptions
    ) -> Iterator[RenderableType]:
        return _rows(*self, options.max_width)


def _rows(
    view: View, columns: list[str], found: Sequence[Sequence[object]], width: int
) -> Iterator[RenderableType]:
    yield heading(counted(len(found), "row"), view)
    shown = found[:_MOST_ROWS]
    down = list(zip(columns, *shown, strict=True))
    # Text may wrap, but a number cut short would be a wrong number.
    needed = sum(2 + max(min(say(value).cell_len, 20) for value in column) for column in down)
    if needed <= width:
        numeric = (any(isinstance(value, int | float) for value in column) for column in down)
        titles = (">" * n + title.lstrip(">") for title, n in zip(columns, numeric, strict=True))
        yield filled(table(*titles), shown)
    else:
        for row in shown:
            yield ""
            yield hanging(zip(map(dim, columns), map(say, row), strict=True))
    if len(found) > _MOST_ROWS:
        yield say(f"Those are the first {_MOST_ROWS:,}. --csv and --json give them all.")

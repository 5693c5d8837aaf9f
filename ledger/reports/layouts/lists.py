"""The log, and the plain tables."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby

from ledger.history import times
from ledger.history.chain import Listing
from ledger.history.steps import COUNTS
from ledger.reading.reader import View
from ledger.reports.describe.lines import Line
from ledger.reports.document import (
    GAP,
    Document,
    Drawing,
    Heading,
    Paragraph,
    Table,
    Title,
    labelled,
    say,
    soft,
)
from ledger.reports.layouts import answers
from ledger.reports.queries.log import Listed, Recorded
from ledger.reports.queries.periods import Periods
from ledger.reports.queries.rulebook import Rulebook
from ledger.text import counted

_MOST_ROWS = 2_000
_FEWEST = 5


def _logged(line: Line) -> Paragraph:
    text = answers.event(line, f"#{line.number} ", brief=True)
    if not isinstance(line, Recorded):
        return text
    tags = {
        f"placed before #{line.placed_before}": line.placed_before,
        f"placed after #{line.placed_after}": line.placed_after,
        "since amended": line.amended,
        line.status: line.status != COUNTS,
    }
    applying = ", ".join(tag for tag, applies in tags.items() if applies)
    return text + say(f" [{applying}]", "warning") if applying else text


def _sitting(line: Line) -> str:
    assert isinstance(line, Recorded)
    return f"Recorded {times.local(line.recorded, '%Y-%m-%d')} by {line.author}"


def log(report: Listed) -> Document:
    title = "The log as recorded" if report.as_recorded else "The story"
    more = f"the latest {len(report.events)} (--all for more)" if report.earlier else ""
    yield Title(title, report.view, more)
    for part, lines in groupby(report.events, _sitting) if report.as_recorded else report.chapters:
        if part:
            yield soft(part) if report.as_recorded else Heading(part)
        yield from map(_logged, lines)
    if not report.events:
        yield say("No event matches.")


def shorten_log(report: Listed) -> bool:
    if len(report.events) <= _FEWEST:
        return False
    del report.events[0]
    report.earlier = True
    return True


def periods(report: Periods, sort: str) -> Document:
    yield Title(f"{sort.capitalize()}s", report.view)
    columns = (
        f">{sort.capitalize()}",
        "Name",
        "Played",
        "Events",
        ">Rounds" if sort == "combat" else "",
        "",
    )
    rows = [
        (
            *(period.number, period.name, times.local(period.played)),
            *(
                f"#{period.first_event}–#{period.last_event}",
                period.rounds,
                "open" if period.open else "",
            ),
        )
        for period in report.periods
    ]
    yield Table(columns, rows) if rows else say(f"None yet: `{sort} start`.")


def campaigns(listings: list[Listing]) -> Document:
    rows = [(c.name, c.game, c.events, times.local(c.last_recorded)) for c in listings]
    yield Table(("Campaign", "Game", ">Events", "Last recorded"), rows)


def rules(book: Rulebook) -> Document:
    yield Title(f"The rules of {book.view.plays.title}", book.view)
    fixed = [(rule.rule, rule.value, rule.mark) for rule in book.rules if not rule.key]
    changeable = [
        (
            rule.key,
            say(rule.value, "" if rule.value == rule.default else "strong")
            + soft(f" (since #{rule.since})" if rule.since else ""),
            rule.mark,
            rule.rule,
        )
        for rule in book.rules
        if rule.key
    ]
    yield from (Table(("Rule", "Value", "Mark"), fixed), GAP)
    yield Table(("House rule", "Value", "Mark", "Meaning"), changeable)
    yield soft("Change one with `rules set KEY VALUE`.")


def queried(view: View, columns: list[str], rows: Sequence[Sequence[object]]) -> Document:
    yield Title(counted(len(rows), "row"), view)
    yield Drawing(partial(_rows, columns, rows[:_MOST_ROWS]))
    if len(rows) > _MOST_ROWS:
        yield say(f"Those are the first {_MOST_ROWS:,}. --csv and --json give them all.")


def _rows(columns: list[str], rows: Sequence[Sequence[object]], width: int) -> Document:
    """As a table if that fits, or else a row at a time."""
    down = list(zip(columns, *rows, strict=True))
    # Text may wrap, but a number cut short would be a wrong number.
    if sum(2 + max(min(len(str(say(value))), 20) for value in column) for column in down) <= width:
        signs = (">" if any(isinstance(v, int | float) for v in column) else "" for column in down)
        yield Table(
            [sign + title.lstrip(">") for title, sign in zip(columns, signs, strict=True)], rows
        )
    else:
        for row in rows:
            yield from (GAP, labelled(zip(map(soft, columns), map(say, row), strict=True)))

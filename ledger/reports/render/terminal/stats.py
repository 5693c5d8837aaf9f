"""`stats`."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from ledger.reports.render import tables
from ledger.reports.render.terminal.base import dim, filled, hanging, heading, say, table
from ledger.reports.stats.stats import PERIODS, Stats
from ledger.text import capital

_MOST = 25
_BAR = 12


def _behind(events: list[int]) -> str:
    latest = ", ".join(f"#{number}" for number in events[-4:])
    return f" ({'…, ' if events[4:] else ''}{latest})"


def _table(found: Stats, one: tables.Table) -> Iterator[RenderableType]:
    shown = one.rows[-_MOST:] if found.periods else one.rows[:_MOST]
    columns = [one.columns[0], *(f">{title}" for title in one.columns[1:])]
    rows: list[list[object]] = [[row.name, *row.values] for row in shown]
    if sizes := [p.hits if p.damage is None else p.damage for p in found.periods[-_MOST:]]:
        columns.append("Taken")
        for row, size in zip(rows, sizes, strict=True):
            row.append(say("█" * round(_BAR * size / (max(sizes) or 1)), "cyan"))
    yield from ("", filled(table(*columns), rows))
    if more := len(one.rows) - len(shown):
        yield say(f"And {more:,} {'earlier' if found.periods else 'more'}: --json has them all.")
    if one.note:
        yield dim(one.note)


def stats(found: Stats) -> Iterator[RenderableType]:
    yield heading(found.title, found.view)
    yield from map(say, filter(None, (found.answer, found.headline)))
    yield from (say(text) for text, _ in (found.record.sentences if found.record else ()))
    if found.leaders and not found.by:
        yield ""
        yield hanging(
            (
                say(f"{one.question}:", "bold"),
                Text.assemble(say(one.text), dim(_behind(one.events))),
            )
            for one in found.leaders
        )
    if found.by and not (found.periods or found.groups):
        yield say(f"There is no {found.by if found.by in PERIODS else 'hit'} yet.")
    for one in tables.tables(found):
        yield from _table(found, one)
    for key in () if found.by else found.view.plays.breakdowns:
        if words := list(getattr(found, key).items())[:_MOST]:
            said = ", ".join(f"{word} {count}" for word, count in words)
            yield from ("", say(f"{capital(key.replace('_', ' '))}: {said}"))

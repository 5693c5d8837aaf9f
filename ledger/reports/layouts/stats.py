"""`stats` and `timeline`."""

from functools import partial

from ledger.reports.document import GAP, Document, Drawing, Table, Title, labelled, say, soft
from ledger.reports.layouts import stats_tables
from ledger.reports.render import text_charts
from ledger.reports.stats.party import Party
from ledger.reports.stats.stats import PERIODS, Stats
from ledger.reports.stats.timeline import Timeline
from ledger.text import capital, event_numbers

_MOST = 25
_BAR = 12


def _behind(events: list[int]) -> str:
    latest = ", ".join(f"#{number}" for number in events[-4:])
    return f" ({'…, ' if events[4:] else ''}{latest})"


def _table(report: Stats, table: stats_tables.Table) -> Document:
    shown = table.rows[-_MOST:] if report.periods else table.rows[:_MOST]
    columns = [table.columns[0], *(f">{title}" for title in table.columns[1:])]
    rows: list[list[object]] = [[row.name, *row.values] for row in shown]
    if sizes := [p.hits if p.damage is None else p.damage for p in report.periods[-_MOST:]]:
        columns.append("Taken")
        for row, size in zip(rows, sizes, strict=True):
            row.append(say("█" * round(_BAR * size / (max(sizes) or 1)), "accent"))
    yield from (GAP, Table(columns, rows))
    if more := len(table.rows) - len(shown):
        yield say(f"And {more:,} {'earlier' if report.periods else 'more'}: --json has them all.")
    if table.note:
        yield soft(table.note)


def stats(report: Stats) -> Document:
    yield Title(report.title, report.view)
    yield from map(say, filter(None, (report.answer, report.headline)))
    yield from (say(text) for text, _ in (report.record.sentences if report.record else ()))
    if report.leaders and not report.by:
        yield GAP
        yield labelled(
            (say(f"{leader.question}:", "strong"), say(leader.text) + soft(_behind(leader.events)))
            for leader in report.leaders
        )
    if report.by and not (report.periods or report.groups):
        yield say(f"There is no {report.by if report.by in PERIODS else 'hit'} yet.")
    for table in stats_tables.tables(report):
        yield from _table(report, table)
    for key in () if report.by else report.view.plays.breakdowns:
        if words := list(getattr(report, key).items())[:_MOST]:
            counts = ", ".join(f"{word} {count}" for word, count in words)
            yield from (GAP, say(f"{capital(key.replace('_', ' '))}: {counts}"))


def timeline(report: Timeline) -> Document:
    yield Title(report.name, report.view, report.title)
    chart = Drawing(partial(text_charts.character, report))
    yield chart if report.points else say("Nothing happened to them.")
    for kind, title in report.view.plays.milestones.items():
        if events := [point.event for point in report.points if point.kind == kind and point.event]:
            yield say(f"{title}: {event_numbers(events)}.")


def party(report: Party) -> Document:
    def picture() -> str:
        from ledger.reports.render.html import template

        return template("picture.html", party=report, linked=False)

    yield Title("The party", report.view, report.title)
    chart = Drawing(partial(text_charts.party, report), picture)
    yield chart if report.characters else say("No player's character took part.")

from contextlib import closing
from typing import Annotated

from ledger.cli import options as o
from ledger.cli import sheets
from ledger.cli.catalogue import command
from ledger.cli.render import lists
from ledger.cli.render import stats as render_stats
from ledger.cli.render import timeline as render_timeline
from ledger.cli.render.base import dim, screenful
from ledger.cli.run import Run
from ledger.events import KINDS
from ledger.reports import log, periods, stats, timeline
from ledger.reports.effects import BECAME
from ledger.rules import limits
from ledger.rules.state import SEVERITIES
from ledger.store import catalog, query


@command("log", "log john --kind hit --severity serious")
def log_(
    run: Run,
    names: o.AnyNames = None,
    character: Annotated[list[str] | None, o.someone("--character", "The same as NAME.")] = None,
    by: o.By = None,
    kind: Annotated[list[str] | None, o.choice("--kind", "KIND", "Only", tuple(KINDS))] = None,
    session: o.Session = None,
    combat: o.Combat = None,
    start: Annotated[str | None, o.option("--from", "POINT", "From the start of this.")] = None,
    end: Annotated[str | None, o.option("--to", "POINT", "To the end of this.")] = None,
    severity: Annotated[
        str | None, o.choice("--severity", "LEVEL", "At least this wound level, or", SEVERITIES[1:])
    ] = None,
    location: o.Location = None,
    text: Annotated[str | None, o.option("--text", "TEXT", "Words in the line or note.")] = None,
    became: Annotated[str | None, o.choice("--became", "STATE", "It left someone", BECAME)] = None,
    limit: Annotated[int | None, o.number("--limit", f"The latest N, not {log.SCREENFUL}.")] = None,
    all: Annotated[bool, o.switch("--all", "Every match, as --csv gives.")] = False,
    recorded: Annotated[bool, o.switch("--recorded", "The log, with its corrections.")] = False,
    recorded_by: Annotated[
        str | None, o.option("--recorded-by", "NAME", "Only what this author recorded.")
    ] = None,
    at: o.At = None,
    known_at: o.KnownAt = None,
    player: o.Player = False,
    csv: o.Csv = False,
) -> None:
    """List the story, a line an event. Filters combine."""
    who = [*(names or ()), *(character or ())]
    filters = log.Filters(
        who,
        by,
        kind or (),
        session,
        combat,
        start,
        end,
        severity,
        location,
        text,
        became,
        recorded_by,
    )
    if recorded_by is None and any(word.partition("=")[0] == "--author" for word in run.words):
        run.show([dim("--author says who records. To filter, use --recorded-by NAME.")], error=True)
    if fitted := limit is None and not (all or csv):
        limit = log.SCREENFUL
    found = log.log(run.lens(at, known_at, player), filters, limit, recorded=recorded)
    if csv:
        return sheets.print_lines(run, found)
    shown = screenful(found, lists.log, lists.less_log) if fitted else lists.log(found)
    return run.answer(found, shown)


@command("stats", "stats --combat 1")
def stats_(
    run: Run,
    session: o.Session = None,
    combat: o.Combat = None,
    at: o.At = None,
    known_at: o.KnownAt = None,
    player: o.Player = False,
    csv: o.Csv = False,
) -> None:
    """Add up damage, injuries, knockouts, Drive, blood and who hit whom."""
    found = stats.stats(run.lens(at, known_at, player), session, combat)
    if csv:
        return sheets.print_tallies(run, found)
    return run.answer(found, render_stats.stats(found))


@command("timeline", "timeline john")
def timeline_(
    run: Run,
    name: o.Name,
    session: o.Session = None,
    combat: o.Combat = None,
    at: o.At = None,
    known_at: o.KnownAt = None,
    csv: o.Csv = False,
) -> None:
    """Chart a character's Resistance, health, Base TN and blood."""
    found = timeline.timeline(run.lens(at, known_at), name, session, combat)
    if csv:
        return sheets.print_structs(run, found.view, timeline.Mark, found.points)
    return run.answer(found, [render_timeline.Chart(found)])


def _periods(run: Run, sort: str, known_at: str | None, csv: bool) -> None:
    found = periods.every(run.lens(None, known_at), sort)
    if csv:
        return sheets.print_structs(run, found.view, periods.Period, found.periods)
    return run.answer({"view": found.view, f"{sort}s": found.periods}, lists.periods(found, sort))


@command("sessions", "sessions")
def sessions(run: Run, known_at: o.KnownAt = None, csv: o.Csv = False) -> None:
    """List the sessions."""
    _periods(run, "session", known_at, csv)


@command("combats", "combats")
def combats(run: Run, known_at: o.KnownAt = None, csv: o.Csv = False) -> None:
    """List the combats."""
    _periods(run, "combat", known_at, csv)


@command("campaigns", "campaigns")
def campaigns(run: Run, csv: o.Csv = False) -> None:
    """List the campaigns in the database."""
    with closing(catalog.connect(run.db)) as db:
        found = periods.campaigns(db)
    if csv:
        return sheets.print_structs(run, None, periods.Listing, found)
    return run.answer({"campaigns": found}, lists.campaigns(found))


@command("sql", 'sql "SELECT name, sum(net_damage) FROM hits GROUP BY name"')
def sql(
    run: Run,
    text: Annotated[
        str, o.argument("QUERY", "A SELECT over story, hits, states, wounds, characters.")
    ],
    seconds: Annotated[
        int | None, o.number("--seconds", f"Stop it after this long, not {query.SECONDS}.")
    ] = None,
    csv: o.Csv = False,
) -> None:
    """Ask the corrected story anything, in read-only SQL."""
    if seconds is not None:
        limits.between(1, 3_600)("--seconds", seconds)
    lens = run.lens()
    found = query.ask(lens.story.log, text, seconds or query.SECONDS)
    if csv:
        return run.print_csv(sheets.label(lens.view), found.columns, found.rows)
    return run.answer(found._asdict(), lists.rows(lens.view, *found), view=lens.view)

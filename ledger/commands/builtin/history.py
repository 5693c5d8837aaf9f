"""The commands that list, add up and prove."""

from dataclasses import replace
from functools import cache, partial
from typing import Annotated, Any

from ledger.commands.builtin.audits import write_page
from ledger.commands.call import Call
from ledger.commands.declare import (
    CHARACTERS,
    FILES,
    HISTORY,
    POINTS,
    TIME,
    At,
    Combat,
    Csv,
    Force,
    Gm,
    Html,
    KnownAt,
    Names,
    Phrase,
    Player,
    Session,
    Turns,
    command,
)
from ledger.commands.reply import Reply
from ledger.errors import Refused, UsageError, quoted
from ledger.fields import Choice, Number, Someone, Switch, Text
from ledger.history.chain import Receipt
from ledger.history.positions import LAST
from ledger.reading import entries
from ledger.reports.document import say
from ledger.reports.layouts import lists
from ledger.reports.layouts import stats as layout
from ledger.reports.queries import log, periods
from ledger.reports.queries.rulebook import Stated, rulebook
from ledger.reports.render import csv_rows
from ledger.reports.stats import stats, timeline
from ledger.reports.stats.party import party as whole_party
from ledger.store import catalog, user_sql
from ledger.text import counted, listed

_NOT_A_FILTER = "--author says who records. To filter, use --recorded-by NAME."


@command(
    "log",
    HISTORY,
    "log john --kind hit --limit 5",
    more=lambda game: {name: one.field for name, one in game.filters.items()},
    open=True,
    slash=True,
    reads_all=True,
)
def log_(
    call: Call,
    *names: Names,
    character: Annotated[
        list[str] | None, Someone("The same as NAME.", many=True, open=True)
    ] = None,
    by: Annotated[str | None, Someone("Who did it.", short="-b", open=True)] = None,
    kind: Annotated[
        list[str] | None, Text("Only this kind of event.", metavar="KIND", many=True, open=True)
    ] = None,
    session: Session = None,
    combat: Combat = None,
    start: Annotated[
        str | None,
        Text("From the start of this.", flag="--from", metavar="POINT", open=True, also=POINTS),
    ] = None,
    end: Annotated[
        str | None,
        Text("To the end of this.", flag="--to", metavar="POINT", open=True, also=POINTS),
    ] = None,
    text: Annotated[str | None, Text("Words in the line or note.", open=True)] = None,
    became: Annotated[
        str | None, Text("It left someone so, as unconscious.", metavar="STATE", open=True)
    ] = None,
    limit: Annotated[int | None, Number(f"The latest N, not {log.SCREENFUL}.", open=True)] = None,
    all: Annotated[bool, Switch("Every match.", open=True)] = False,
    recorded: Annotated[
        bool, Switch("The log, with its corrections.", open=True, caption="Show corrections")
    ] = False,
    turns: Turns = False,
    undone: Annotated[
        bool, Switch("The undone events too, in their places.", caption="Show undone events")
    ] = False,
    recorded_by: Annotated[
        str | None, Text("Only what this author recorded.", metavar="NAME", open=True)
    ] = None,
    at: At = None,
    known_at: KnownAt = None,
    player: Player = False,
    csv: Csv = False,
    **own: Any,
) -> Reply:
    """List the story, a line an event. Filters combine, and a number finds that event."""
    who = [*names, *(character or ())]
    filters = log.Filters(
        who, by, kind or (), session, combat, start, end, text, became, recorded_by, own
    )
    if fitted := limit is None and not (all or csv):
        limit = log.SCREENFUL
    make = partial(log.log, call.reader(at, known_at, player), limit=limit, recorded=recorded)
    # Data keeps every event.
    filters.undone, shown = undone, cache(lambda: make(replace(filters, turns=turns)))
    report = make(filters) if (call.wants_data or csv) and not turns else shown()
    mistaken = recorded_by is None and any(w.partition("=")[0] == "--author" for w in call.words)
    return Reply(
        report,
        lambda: lists.log(shown()),
        rows=csv_rows.log(report) if csv else None,
        shorten=(lambda: lists.shorten_log(shown())) if fitted else None,
        remarks=[_NOT_A_FILTER] if mistaken else [],
    )


@command("stats", HISTORY, "stats --combat 1", open=True, reads_all=True)
def stats_(
    call: Call,
    *names: Names,
    party: Annotated[bool, Switch("Leave out the non-player characters.", open=True)] = False,
    by: Annotated[
        str | None,
        Choice(
            "A row for each session, combat, damage type or weapon.",
            metavar="SORT",
            choices=stats.SORTS,
            open=True,
        ),
    ] = None,
    session: Session = None,
    combat: Combat = None,
    at: At = None,
    known_at: KnownAt = None,
    player: Player = False,
    csv: Csv = False,
) -> Reply:
    """Say who took, dealt and healed the most, and add up everyone's figures."""
    report = stats.stats(
        call.reader(at, known_at, player), session, combat, names, party=party, by=by
    )
    return Reply(
        report, lambda: layout.stats(report), rows=csv_rows.tallies(report) if csv else None
    )


@command("timeline", HISTORY, "timeline john", open=True, reads_all=True)
def timeline_(
    call: Call,
    *name: Annotated[str, Someone("Whose.", metavar="[NAME]", many=True, open=True)],
    party: Annotated[
        bool, Switch("All the players' characters, fight by fight.", open=True)
    ] = False,
    session: Session = None,
    combat: Combat = None,
    at: At = None,
    known_at: KnownAt = None,
    player: Player = False,
    csv: Csv = False,
    html: Html = None,
    gm: Gm = False,
    force: Force = False,
) -> Reply:
    """Chart a character's main numbers, or draw the whole campaign."""
    if not (name or party):
        raise UsageError("Missing argument NAME", "Give a name, or --party.")
    if party or html:
        make = partial(whole_party, who=name, session=session, combat=combat)
        drawn, shown = call.report(make, at, known_at, player=player, gm=gm, handout=bool(html))
        if html:
            return write_page(call, drawn, layout.party(shown), html, force)
        rows = csv_rows.party(drawn) if csv else None
        return Reply(drawn, lambda: layout.party(drawn), rows=rows)
    report = timeline.timeline(call.reader(at, known_at, player), name, session, combat)
    table = (
        csv_rows.structs(report.view, timeline.mark_of(report.view.plays), report.points)
        if csv
        else None
    )
    return Reply(report, lambda: layout.timeline(report), rows=table)


def _periods(call: Call, sort: str, known_at: str | None, csv: bool) -> Reply:
    report = periods.every(call.reader(None, known_at), sort)
    table = csv_rows.structs(report.view, periods.Period, report.periods) if csv else None
    return Reply(
        {"view": report.view, f"{sort}s": report.periods},
        lambda: lists.periods(report, sort),
        rows=table,
    )


@command("sessions", HISTORY, "sessions", public=True)
def sessions(call: Call, *, known_at: KnownAt = None, csv: Csv = False) -> Reply:
    """List the sessions."""
    return _periods(call, "session", known_at, csv)


@command("combats", HISTORY, "combats", public=True)
def combats(call: Call, *, known_at: KnownAt = None, csv: Csv = False) -> Reply:
    """List the combats."""
    return _periods(call, "combat", known_at, csv)


@command("rules", TIME, "rules", open=True, group=True)
def rules(call: Call, *, at: At = None, known_at: KnownAt = None, csv: Csv = False) -> Reply:
    """Show each rule with its value and its mark."""
    book = rulebook(call.reader(at, known_at))
    table = csv_rows.structs(book.view, Stated, book.rules) if csv else None
    return Reply(book, lambda: lists.rules(book), rows=table)


@command("seats", CHARACTERS, "seats", public=True)
def seats_(call: Call) -> Reply:
    """List who plays whom."""
    reader = call.reader()
    every = ((seat.player, [*seat.characters]) for seat in reader.seats().values())
    taken = [
        {"player": player, "characters": ids, "names": [reader.name_of(id, LAST) for id in ids]}
        for player, ids in every
        if ids
    ]
    sentences = [f"{seat['player']} plays {listed(seat['names'])}." for seat in taken]  # type: ignore[arg-type]
    return Reply(
        {"seats": taken}, lambda: map(say, sentences or ["Nobody has a seat: `seat PLAYER NAME`."])
    )


@command("sql", HISTORY, 'sql "SELECT name, count(*) FROM hits GROUP BY name"', local=True)
def sql(
    call: Call,
    text: Annotated[
        str, Text("A SELECT over views such as story, hits and states.", metavar="QUERY")
    ],
    *,
    seconds: Annotated[
        int | None, Number(f"Stop it after this long, not {user_sql.SECONDS}.")
    ] = None,
    csv: Csv = False,
) -> Reply:
    """Ask the corrected story anything, in read-only SQL."""
    reader = call.reader()
    rows = user_sql.ask(call.unit.log, text, user_sql.SECONDS if seconds is None else seconds)
    table = csv_rows.CsvRows(reader.view, *rows) if csv else None
    return Reply(
        rows._asdict(),
        lambda: lists.queried(reader.view, *rows),
        {"view": reader.view},
        rows=table,
    )


@command("receipt", FILES, "receipt", public=True)
def receipt(call: Call, *, known_at: KnownAt = None) -> Reply:
    """Print a token of the log so far, for the players to keep."""
    reader = call.reader(None, known_at)
    if (token := entries.token(reader)) is None:
        raise Refused("A sandbox gives no receipts", "Leave it with `exit`, and ask the real log.")
    return Reply(
        {"receipt": token, "campaign": reader.view.campaign, "event": reader.known},
        lambda: [say(token)],
    )


@command("verify", FILES, "verify", public=True, reads_all=True)
def verify_(
    call: Call,
    *,
    receipt: Annotated[
        str | None, Text("Also check that the log continues this one.", metavar="TOKEN")
    ] = None,
) -> Reply:
    """Check the file, the numbering, the hash chain, the guards and the projections."""
    from ledger.maintenance.verify import verify

    token = None if receipt is None else Receipt.parse(receipt)
    log = call.unit.current_log()
    with call.progress("Verifying") as progress:
        length = verify(log, token, progress)
    sentences = [f"Verified {counted(length, 'event')}: numbering, hashes, guards and projections."]
    data: dict[str, Any] = {"verified": length, "receipt": log.token(length), "receipt_check": None}
    if token:
        held = entries.held(reader := call.reader().as_known_at(length), token)
        rewrites = entries.rewrites(reader, held)
        data |= {"receipt_check": "continues", "rewrites": rewrites}
        later = counted(length - held.shared - len(held.later), "event")
        sentences.append(
            f"This log continues the receipt's: the same up to #{token.number}, then {later}."
        )
        verb = "rewrites" if len(rewrites) == 1 else "rewrite"
        sentences += (
            [f"{len(rewrites):,} of those {verb} the past. `since RECEIPT` shows how."]
            if rewrites
            else []
        )
        sentences += (
            ["None of those rewrites the past."] if not rewrites and length > held.shared else []
        )
    return Reply.saying(data, *sentences)


@command("campaign", FILES, 'campaign rename "Noir days"', group=True)
def campaign(
    call: Call, word: Annotated[str | None, Phrase(metavar="rename|remove")] = None
) -> None:
    """Rename this campaign, or remove it."""
    hint = "Use `campaign rename NAME` or `campaign remove`; `campaigns` lists them."
    raise UsageError("No such command: `campaign` needs rename or remove", hint)


@command("campaign rename", FILES, 'campaign rename "Noir days"')
def rename_campaign(
    call: Call, name: Annotated[str, Phrase("Its new name.", metavar="NAME")]
) -> Reply:
    """Give this campaign another name. Its receipts and links go on working."""
    was = (log := call.unit.log).name
    catalog.rename(log, name)
    call.stored = "It was renamed"
    sentence = f"{quoted(was)} is now called {quoted(log.name)}."
    return Reply.saying({"campaign": log.name, "was": was}, sentence)

"""`status`: the table at a glance, and one character's full sheet."""

from collections.abc import Iterator
from functools import partial

from ledger.games.state import Vitals
from ledger.games.tracks import CONDITIONS, COUNTERS, MARKERS
from ledger.reports.describe.standing import standing
from ledger.reports.document import (
    GAP,
    Block,
    Document,
    Drawing,
    Item,
    Items,
    Paragraph,
    Title,
    labelled,
    say,
    soft,
)
from ledger.reports.queries import disputes
from ledger.reports.queries.status import Status, in_turn_order, moment_in_words
from ledger.reports.render import status_table
from ledger.text import capital, event_numbers


def _loose_ends(report: Status) -> Iterator[Paragraph]:
    if report.hidden_turns:
        yield say(report.hidden_turns, "warning")
    if report.disputes:
        yield say(disputes.reminder(report.disputes), "warning")
    if report.newly_stranded:
        latest, earlier = report.newly_stranded[-5:], report.newly_stranded[:-5]
        more = f" ({len(earlier):,} earlier too)" if earlier else ""
        yield say(f"Stranded: {event_numbers(latest)}{more}. `show N` says why.", "warning")


def in_words(report: Status) -> Items:
    game = report.view.plays

    def item(who: Vitals) -> Item:
        line = say(who.name, "strong") + say(f": {', '.join(standing(game, who, pools=True))}")
        if who.initiative is not None:
            line += say(f" · initiative {who.initiative}")
        if who.id == report.clock.turn:
            line += say(" ← their turn", "strong")
        return Item(None, [line, *map(soft, game.details(who))])

    return Items([*map(item, in_turn_order(report))])


def _as_a_table(report: Status, width: int) -> Iterator[object]:
    yield status_table.fitted(report, width)
    for who in (who for who in in_turn_order(report) if not who.dead):
        if held := "; ".join(filter(None, (t.shown(who, report) for t in (CONDITIONS, COUNTERS)))):
            yield say(f"{who.name}: {held}", "accent")


def table(report: Status) -> Document:
    yield Title(report.view.campaign, report.view, moment_in_words(report))
    if report.characters:
        yield Drawing(partial(_as_a_table, report), in_words=lambda: [in_words(report)])
    else:
        yield say("Nobody is on the table.")
    yield from _loose_ends(report)


def _sheet(report: Status, who: Vitals) -> Iterator[Block]:
    role = "hidden" if who.hidden else "non-player" if who.npc else ""
    state = "dead" if who.dead else "conscious" if who.conscious else "unconscious"
    about = ", ".join(filter(None, (f"@{who.id}", role, "retired" if who.retired else "", state)))
    yield Title(f"{who.name} ({about})", report.view)
    markers = [(t.label, None, text) for t in MARKERS if (text := t.shown(who, report))]
    yield labelled(
        (
            soft(capital(label)),
            (status_table.gauge(report, track, who, 20) if track else GAP) + say(text),
        )
        for label, track, text in (*report.view.plays.sheet(who, report), *markers)
    )


def sheets(report: Status) -> Document:
    for index, who in enumerate(report.characters):
        yield from [GAP, *_sheet(report, who)] if index else _sheet(report, who)
    yield from _loose_ends(report)

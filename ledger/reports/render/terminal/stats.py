"""`stats`."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from rich.console import RenderableType

from ledger.reports.queries.career import Career
from ledger.reports.queries.stats import Stats, Tally
from ledger.reports.render.terminal.base import dim, filled, heading, say, table
from ledger.text import capital, counted, listed

_MOST = 25
_BAR = 20
_HITS = {"damage_dealt": "hits_dealt", "damage_taken": "hits_taken"}


def _cell(key: str, tally: Tally) -> object:
    """Where there is no damage to count, the hits stand in for it."""
    value = getattr(tally, key)
    if value is None and key in _HITS:
        return getattr(tally, _HITS[key])
    return "/".join(map(str, value.values())) if isinstance(value, dict) else value


def _career(own: Career) -> Iterator[RenderableType]:
    if own.unhurt is not None:
        last = f"just before #{own.last_unhurt}" if own.last_unhurt else "before this"
        yield say("Unhurt now." if own.unhurt else f"Last unhurt: {last}.")
    for spell, one in own.longest.items():
        if one:
            end = f"to #{one.end}" if one.end else "on"
            length = f"{counted(one.rounds, 'round')}, {counted(one.events, 'event')}"
            yield say(f"Longest stretch {spell}: from #{one.start} {end} ({length}).")
    falls = [f"{fall.by_name or 'nobody named'} (#{fall.event})" for fall in own.dropped_by]
    yield say(f"Dropped by {listed(falls)}." if falls else "Never dropped.")


def _periods(found: Stats) -> Iterator[RenderableType]:
    if not found.periods:
        yield say(f"There is no {found.by} yet.")
        return
    shown = found.periods[-_MOST:]
    sizes = [one.hits if one.damage is None else one.damage for one in shown]
    bars = (say("█" * round(_BAR * size / (max(sizes) or 1)), "cyan") for size in sizes)
    rows = (
        (p.title, p.hits, p.damage, p.knockouts, bar) for p, bar in zip(shown, bars, strict=True)
    )
    yield ""
    yield filled(table("", ">Hits", ">Damage" * (found.damage is not None), ">Out", "Taken"), rows)
    if more := len(found.periods) - len(shown):
        yield say(f"And {more:,} earlier: --csv lists them all.")


def stats(found: Stats) -> Iterator[RenderableType]:
    yield heading(found.title, found.view)
    damage = found.damage is not None
    yield say(found.headline)
    yield from _career(found.record) if found.record else ()
    if found.by:
        yield from _periods(found)
        return
    if not found.characters:
        return
    busiest = sorted(found.characters, key=lambda t: -t.hits_dealt - t.hits_taken)[:_MOST]
    shown = sorted(busiest, key=lambda t: t.id)
    game = found.view.plays
    every = {f">{f.column}": partial(_cell, f.key) for f in game.figures if f.column}
    columns = {c: cell for c, cell in every.items() if any(cell(t) is not None for t in shown)}
    shared = Counter(t.name for t in found.characters)

    def called(name: str, id: int | None) -> str:
        return f"{name} @{id}" if shared[name] > 1 else name

    rows = ([called(t.name, t.id), *(cell(t) for cell in columns.values())] for t in shown)
    yield ""
    yield filled(table("Name", *columns), rows)
    if more := len(found.characters) - len(shown):
        yield say(f"And {more:,} more: --csv lists everyone.")
    yield dim(f"Dealt and taken are {'damage' if damage else 'hits'}. {game.figures_note}".strip())
    for key in game.breakdowns:
        if words := list(getattr(found, key).items())[:_MOST]:
            yield ""
            yield say(
                f"{capital(key.replace('_', ' '))}: " + ", ".join(f"{w} {n}" for w, n in words)
            )
    if found.who_hit_whom:
        pairs = (
            (called(p.by_name, p.by), called(p.name, p.character), p.hits, p.damage)
            for p in found.who_hit_whom[:_MOST]
        )
        yield ""
        yield filled(table("Attacker", "Target", ">Hits", ">Damage" * damage), pairs)

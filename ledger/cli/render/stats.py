"""`stats`."""

from collections import Counter
from collections.abc import Callable, Iterator

from rich.console import RenderableType

from ledger.cli.render.base import dim, filled, heading, say, table
from ledger.reports.stats import Stats, Tally
from ledger.text import counted

_MOST = 25
_COLUMNS: dict[str, Callable[[Tally], object]] = {
    ">Dealt": lambda t: t.hits_dealt if t.damage_dealt is None else t.damage_dealt,
    ">Taken": lambda t: t.hits_taken if t.damage_taken is None else t.damage_taken,
    ">Best": lambda t: t.biggest_hit,
    ">Injuries": lambda t: t.injuries and "/".join(map(str, t.injuries.values())),
    ">Wounds": lambda t: t.wounds if t.injuries is None else None,
    ">Out": lambda t: t.knockouts,
    ">Dying": lambda t: t.times_dying,
    ">Drive": lambda t: t.drive_spent,
    ">Blood": lambda t: t.blood_lost,
    ">Aid": lambda t: t.bandages_given,
}


def stats(found: Stats) -> Iterator[RenderableType]:
    yield heading(found.title, found.view)
    damage = found.damage is not None
    total = counted(found.hits, "hit") + (f", {found.damage:,} damage" if damage else "")
    if best := found.biggest_hit:
        attacker = f" from {best.by_name}" if best.by_name else ""
        size = best.amount if damage else f"level {best.amount}"
        total += f". Biggest: {size} to {best.name}{attacker} (#{best.event})"
    yield say(f"{total}.")
    if not found.characters:
        return
    busiest = sorted(found.characters, key=lambda t: -t.hits_dealt - t.hits_taken)[:_MOST]
    shown = sorted(busiest, key=lambda t: t.id)
    columns = {c: cell for c, cell in _COLUMNS.items() if any(cell(t) is not None for t in shown)}
    shared = Counter(t.name for t in found.characters)

    def called(name: str, id: int | None) -> str:
        return f"{name} @{id}" if shared[name] > 1 else name

    rows = ([called(t.name, t.id), *(cell(t) for cell in columns.values())] for t in shown)
    yield ""
    yield filled(table("Name", *columns), rows)
    if more := len(found.characters) - len(shown):
        yield say(f"And {more:,} more: --csv lists everyone.")
    unit = "Dealt and taken are damage. Injuries are minor/serious/grave/lethal."
    yield dim(f"{unit if damage else 'Dealt and taken are hits.'} Aid is bandages given.")
    if found.wounds_by_location:
        places = list(found.wounds_by_location.items())[:_MOST]
        yield ""
        yield say("Wounds by location: " + ", ".join(f"{place} {n}" for place, n in places))
    if found.who_hit_whom:
        pairs = (
            (called(p.by_name, p.by), called(p.name, p.character), p.hits, p.damage)
            for p in found.who_hit_whom[:_MOST]
        )
        yield ""
        yield filled(table("Attacker", "Target", ">Hits", ">Damage" * damage), pairs)

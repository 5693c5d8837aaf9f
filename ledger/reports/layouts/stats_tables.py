"""The tables of `stats`, laid out once for a terminal and a page."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ledger.games import Figure
from ledger.reports.stats.stats import Care, Pair, Stats
from ledger.reports.stats.tallies import SHARED, Tally

_HITS = {"damage_dealt": "hits_dealt", "damage_taken": "hits_taken"}
_MOST_MEMBERS, _MOST_COLUMNS = 60, 6


class Cells(NamedTuple):
    name: str
    values: Sequence[object]
    link: dict[str, object]
    """The filters of `log` that list the events behind it; or with `stats`, those of that."""
    members: Sequence["Cells"] = ()
    """The latest of the like extras that it stands for."""


class Table(NamedTuple):
    title: str
    columns: Sequence[str]
    """The first is over the names."""
    rows: list[Cells]
    note: str = ""


def _cell(tally: Tally, key: str) -> object:
    """Where there is no damage to count, the hits stand in for it."""
    value = getattr(tally, key)
    if value is None and key in _HITS:
        return getattr(tally, _HITS[key])
    if key == "lowest":
        return value and f"{value.value} (#{value.event})"
    return "/".join(map(str, value.values())) if isinstance(value, dict) else value


def _characters(
    found: Stats, title: str, figures: list[Figure], called: Callable[[str, int | None], str]
) -> Table:
    def cells(name: str, tally: Tally, members: Sequence[Cells] = ()) -> Cells:
        link: dict[str, object] = {} if members else {"stats": "", "who": f"id:{tally.id}"}
        return Cells(name, [_cell(tally, figure.key) for figure in figures], link, members)

    def member(one: Tally) -> Cells:
        return cells(one.name + (f", combat {one.combat}" if one.combat else f" @{one.id}"), one)

    rows = [
        cells(called(total.name, total.id), total, [*map(member, some[-_MOST_MEMBERS:])])
        if some[1:]
        else cells(called(total.name, total.id), total)
        for total, some in found.rows
    ]
    return Table(title, ["Name", *(figure.column for figure in figures)], rows)


def _by(found: Stats) -> Table:
    damage, by = found.damage is not None, found.by or ""
    if by in ("type", "with"):
        columns = ["Type" if by == "type" else "With", "Uses", "Party took", "Party dealt"]
        rows = [
            Cells(
                g.name or "(not given)",
                [g.uses, g.party_took, g.party_dealt, g.hits, g.damage],
                {"who": " ".join(map(str, g.events))},
            )
            for g in found.groups
        ]
        table = Table(
            f"By {'type' if by == 'type' else 'weapon or spell'}",
            [*columns, "Hits", "Damage"],
            rows,
        )
    else:
        rows = [
            Cells(
                p.title,
                [p.per_round, p.party_dealt, p.rounds, p.hits, p.damage, p.knockouts],
                {"stats": "", by: p.number},
            )
            for p in found.periods
        ]
        columns = ["", "A round", "Party dealt", "Rounds", "Hits", "Damage", "Out"]
        table = Table(f"By {by}", columns, rows)
    whose = "whoever was named" if found.record else "the players' characters"
    return table._replace(
        note=f"The party is {whose}. Its figures are {'damage' if damage else 'hits'}."
    )


def _trimmed(table: Table) -> Table:
    """Without the columns that are empty for everyone."""
    columns = zip(*(row.values for row in table.rows), strict=True)
    kept = [n for n, column in enumerate(columns) if any(value is not None for value in column)]

    def cut(row: Cells) -> Cells:
        return row._replace(values=[row.values[n] for n in kept], members=[*map(cut, row.members)])

    titles = [table.columns[0], *(table.columns[n + 1] for n in kept)]
    return table._replace(columns=titles, rows=[cut(row) for row in table.rows])


def _tables(found: Stats) -> Iterator[Table]:
    if found.by:
        yield _by(found)
        return
    game, shared = found.view.plays, Counter(row.total.name for row in found.rows)

    def called(name: str, id: int | None) -> str:
        return f"{name} @{id}" if shared[name] > 1 else name

    unit = "hits" if found.damage is None else "damage"
    own = _characters(found, "Each character", [f for f in game.figures if f.column], called)
    yield own._replace(note=f"Dealt and taken are {unit}. {game.figures_note}".strip())
    every = (Figure("lowest", "Lowest"), *(figure for figure in SHARED if figure.column))
    done = [figure for figure in every if any(getattr(t, figure.key) for t in found.characters)]
    care = [f for f in done if f.key.startswith("healing")] if done[_MOST_COLUMNS:] else []
    for title, figures in (
        ("Close calls and deeds", [f for f in done if f not in care]),
        ("Healing", care),
    ):
        if figures:
            yield _characters(found, title, figures, called)
    crowds = {id for ids in found.crowds.values() for id in ids}

    def pair(one: Pair | Care, kind: str, *values: object) -> Cells:
        sides = (("who", one.character), ("by", one.by))
        link = {
            role: f"id:{id}" for role, id in sides if id and (id not in crowds or kind != "hit")
        }
        name = f"{called(one.by_name, one.by)} → {called(one.name, one.character)}"
        return Cells(name, values, {"kind": kind, **link} if len(link) == 2 else {})

    hits = [pair(one, "hit", one.hits, one.damage) for one in found.pair_rows]
    yield Table("Who hit whom", ["Attacker and target", "Hits", "Damage"], hits)
    heals = [pair(one, "heal", one.times, one.healing) for one in found.who_healed_whom]
    yield Table("Who healed whom", ["Healer and patient", "Times", "Healing"], heals)


def tables(found: Stats) -> list[Table]:
    return [_trimmed(table) for table in _tables(found) if table.rows]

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
    report: Stats, title: str, figures: list[Figure], called: Callable[[str, int | None], str]
) -> Table:
    def cells(name: str, tally: Tally, members: Sequence[Cells] = ()) -> Cells:
        link: dict[str, object] = {} if members else {"stats": "", "who": f"id:{tally.id}"}
        return Cells(name, [_cell(tally, figure.key) for figure in figures], link, members)

    def member(extra: Tally) -> Cells:
        return cells(
            extra.name + (f", combat {extra.combat}" if extra.combat else f" @{extra.id}"), extra
        )

    rows = [
        cells(called(total.name, total.id), total, [*map(member, some[-_MOST_MEMBERS:])])
        if some[1:]
        else cells(called(total.name, total.id), total)
        for total, some in report.rows
    ]
    return Table(title, ["Name", *(figure.column for figure in figures)], rows)


def _by(report: Stats) -> Table:
    damage, by = report.damage is not None, report.by or ""
    took, dealt = ("Took", "Dealt") if report.record else ("Party took", "Party dealt")
    if by in ("type", "with"):
        columns = ["Type" if by == "type" else "With", "Uses", took, dealt]
        rows = [
            Cells(
                g.name or "(not given)",
                [g.uses, g.party_took, g.party_dealt, g.hits, g.damage],
                {"who": " ".join(map(str, g.events))},
            )
            for g in report.groups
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
            for p in report.periods
        ]
        columns = ["", "A round", dealt, "Rounds", "Hits", "Damage", "Out"]
        table = Table(f"By {by}", columns, rows)
    whose = "" if report.record else "The party is the players' characters. "
    return table._replace(
        note=f"{whose}What was taken and dealt is {'damage' if damage else 'hits'}."
    )


def _trimmed(table: Table) -> Table:
    """Without the columns that are empty for everyone."""
    columns = zip(*(row.values for row in table.rows), strict=True)
    kept = [n for n, column in enumerate(columns) if any(value is not None for value in column)]

    def cut(row: Cells) -> Cells:
        return row._replace(values=[row.values[n] for n in kept], members=[*map(cut, row.members)])

    titles = [table.columns[0], *(table.columns[n + 1] for n in kept)]
    return table._replace(columns=titles, rows=[cut(row) for row in table.rows])


def _tables(report: Stats) -> Iterator[Table]:
    if report.by:
        yield _by(report)
        return
    game, shared = report.view.plays, Counter(row.total.name for row in report.rows)

    def called(name: str, id: int | None) -> str:
        return f"{name} @{id}" if shared[name] > 1 else name

    unit = "hits" if report.damage is None else "damage"
    own = _characters(report, "Each character", [f for f in game.figures if f.column], called)
    yield own._replace(note=f"Dealt and taken are {unit}. {game.figures_note}".strip())
    every = (Figure("lowest", "Lowest"), *(figure for figure in SHARED if figure.column))
    done = [figure for figure in every if any(getattr(t, figure.key) for t in report.characters)]
    care = [f for f in done if f.key.startswith("healing")] if done[_MOST_COLUMNS:] else []
    for title, figures in (
        ("Close calls and deeds", [f for f in done if f not in care]),
        ("Healing", care),
    ):
        if figures:
            yield _characters(report, title, figures, called)
    crowds = {id for ids in report.crowds.values() for id in ids}

    def pair(two: Pair | Care, kind: str, *values: object) -> Cells:
        sides = (("who", two.character), ("by", two.by))
        link = {
            role: f"id:{id}" for role, id in sides if id and (id not in crowds or kind != "hit")
        }
        name = f"{called(two.by_name, two.by)} → {called(two.name, two.character)}"
        return Cells(name, values, {"kind": kind, **link} if len(link) == 2 else {})

    hits = [pair(two, "hit", two.hits, two.damage) for two in report.pair_rows]
    yield Table("Who hit whom", ["Attacker and target", "Hits", "Damage"], hits)
    heals = [pair(two, "heal", two.times, two.healing) for two in report.who_healed_whom]
    yield Table("Who healed whom", ["Healer and patient", "Times", "Healing"], heals)


def tables(report: Stats) -> list[Table]:
    return [_trimmed(table) for table in _tables(report) if table.rows]

"""Reports as rows, for CSV."""

from collections.abc import Iterable, Iterator, Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from ledger.events import Event
from ledger.files.csv_out import Plain
from ledger.games import Vitals
from ledger.history import times
from ledger.reading.reader import View

if TYPE_CHECKING:  # `status` shouldn't wait for these to load.
    from ledger.reports.describe.lines import Line
    from ledger.reports.queries.log import Listed
    from ledger.reports.stats.party import Party
    from ledger.reports.stats.stats import Stats

_TIMES = ("played", "created", "last_recorded", "recorded")
_START = ("number", "date", "session", "combat", "round", "action", "character", "amount", "by")


class CsvRows(NamedTuple):
    view: View | None
    columns: Sequence[str]
    rows: Iterable[Iterable[object]]

    @property
    def label(self) -> str:
        return f"{self.view.campaign}: {self.view.label}" if self.view else "Every campaign, now"


def _cell(row: object, column: str) -> Any:
    value = getattr(row, column, None)
    if column in _TIMES:
        return Plain(times.local(str(value), "%Y-%m-%d %H:%M:%S"))
    return ", ".join(map(str, value)) if isinstance(value, tuple | list) else value


def story(view: View, lines: Iterable["Line"], more: Sequence[str] = ()) -> CsvRows:
    game = view.plays
    main, own = [track.key for track in game.tracks if track.main], game.exported_keys
    columns = [*_START, *game.exported, "note", "status", *own, *(f"{k}_after" for k in main)]

    def row(line: "Line") -> Iterator[object]:
        fields, after = line.fields, next((w for w in line.after if w.id == line.character), None)
        bare = game.number_field(game.events.get(line.kind, Event))
        amount = fields.get("amount" if bare in (None, *game.exported, "value") else str(bare))
        yield from (line.number, _cell(line, "played"), line.session, line.combat, line.round)
        yield from (line.kind, line.name, amount, line.by_name)
        yield from (_cell(SimpleNamespace(**fields), name) for name in game.exported)
        yield from (fields.get("text", line.note), line.status, *(_cell(line, key) for key in own))
        yield from (_cell(after, key) for key in main)
        yield from (_cell(line, column) for column in ("text", *more))
        yield fields.get("weapon")

    return CsvRows(view, [*columns, "text", *more, "with"], map(row, lines))


def log(report: "Listed") -> CsvRows:
    return story(report.view, report.events, ("author", "recorded") if report.as_recorded else ())


def structs(view: View | None, sort: type[msgspec.Struct], items: Iterable[object]) -> CsvRows:
    last = sort.last_columns if issubclass(sort, Vitals) else ()
    columns = [*(name for name in sort.__struct_fields__ if name not in last), *last]
    return CsvRows(view, columns, ([_cell(row, column) for column in columns] for row in items))


def tallies(report: "Stats") -> CsvRows:
    from ledger.reports.stats.stats import Group
    from ledger.reports.stats.tallies import SHARED

    figures = report.view.plays.figures
    keys = [figure.key for figure in figures if not figure.parts]
    newest = [key for key in keys if key == "critical_hits"]  # It goes last, so no column moves.
    whole = ["id", "name", *(key for key in keys if key not in newest)]
    parts = [(figure.key, part) for figure in figures for part in figure.parts]
    later = [
        *(figure.key for figure in SHARED if figure.key not in whole),
        "lowest",
        "lowest_event",
    ]
    if report.by in ("type", "with"):
        return structs(report.view, Group, report.groups)
    every = (
        [([totals.number], totals.characters) for totals in report.periods]
        if report.by
        else [([], report.characters)]
    )
    rows = (
        [
            *period,
            *(getattr(t, key) for key in whole),
            *((getattr(t, k) or {}).get(p) for k, p in parts),
            *(getattr(t, key) for key in later[:-2]),
            *(getattr(t.lowest, key, None) for key in ("value", "event")),
            *(getattr(t, key) for key in newest),
        ]
        for period, some in every
        for t in some
    )
    return CsvRows(
        report.view,
        [*filter(None, [report.by]), *whole, *(part for _, part in parts), *later, *newest],
        rows,
    )


def party(report: "Party") -> CsvRows:
    rows = (
        (
            scene.session,
            min(scene.combats, default=None),
            lane.id,
            lane.name,
            m.event,
            m.value,
            m.mark,
        )
        for lane in report.characters
        for scene, moments in zip(report.scenes, lane.scenes, strict=True)
        for m in moments
    )
    return CsvRows(report.view, ("session", "combat", "id", "name", "event", "value", "mark"), rows)

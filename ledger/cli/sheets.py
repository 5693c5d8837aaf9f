"""Reports as rows for `--csv`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import msgspec

from ledger.cli.run import Run
from ledger.exchange.csv_out import Plain
from ledger.history import times
from ledger.reports.lens import View
from ledger.rules.state import SEVERITIES

if TYPE_CHECKING:  # `status` shouldn't wait for these to load.
    from ledger.reports.lines import Line
    from ledger.reports.log import Listed
    from ledger.reports.stats import Stats

_GIVEN = ("level", "location", "type", "bleed", "endurance", "drive", "protection")
_AFTER = ("resistance", "health", "base_tn", "bleeding", "blood_lost")
_TIMES = ("played", "created", "last_recorded")
STORY = (
    *("number", "date", "session", "combat", "round", "action", "character", "amount", "by"),
    *(*_GIVEN, "note", "status", "net_damage", "severity"),
    *(*(f"{field}_after" for field in _AFTER), "text"),
)


def label(view: View | None) -> str:
    return f"{view.campaign}: {view.label}" if view else "Every campaign, now"


def _time(stamp: str) -> Plain:
    return Plain(times.local(stamp, "%Y-%m-%d %H:%M:%S"))


def story_row(line: "Line") -> list[object]:
    fields, after = line.fields, line.after[0] if line.character and line.after else None
    return [
        *(line.number, _time(line.played), line.session, line.combat, line.round, line.kind),
        *(line.name, fields.get("damage", fields.get("amount")), line.by_name),
        *map(fields.get, _GIVEN),
        *(fields.get("text", line.note), line.status, line.net_damage, line.severity),
        *(getattr(after, field, None) for field in _AFTER),
        line.text,
    ]


def print_lines(run: Run, found: "Listed") -> None:
    more = ("author", "recorded") if found.as_recorded else ()
    rows = (
        [*story_row(line), *((line.author, _time(line.recorded)) if more else ())]  # type: ignore[attr-defined]
        for line in found.events
    )
    run.print_csv(label(found.view), (*STORY, *more), rows)


def print_structs(
    run: Run, view: View | None, sort: type[msgspec.Struct], rows: Iterable[msgspec.Struct]
) -> None:
    columns = sort.__struct_fields__
    cells = (
        [_time(getattr(r, c)) if c in _TIMES else getattr(r, c) for c in columns] for r in rows
    )
    run.print_csv(label(view), columns, cells)


def print_tallies(run: Run, found: "Stats") -> None:
    from ledger.reports.stats import Tally

    columns = [column for column in Tally.__struct_fields__ if column != "injuries"]
    rows = (
        [*(getattr(one, c) for c in columns), *map((one.injuries or {}).get, SEVERITIES[1:])]
        for one in found.characters
    )
    run.print_csv(label(found.view), [*columns, *SEVERITIES[1:]], rows)

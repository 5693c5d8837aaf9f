"""`timeline`: a column for each event that changed the character."""

from collections.abc import Callable, Iterator

from rich.console import Console, ConsoleOptions, RenderableType
from rich.text import Text

from ledger.cli.render.base import HEALTH_STYLES, dim, heading, say
from ledger.reports.timeline import Mark, Timeline

_HEIGHT = 6
_MARGIN = 11
_HEALTH = {"healthy": "ok", "bruised": "Br", "injured": "In", "badly-injured": "BI", "dying": "DY"}
_ROWS: dict[str, Callable[[Mark], object]] = {
    "Resistance": lambda mark: mark.resistance,
    "Health": lambda mark: mark.health and _HEALTH[mark.health],
    "Base TN": lambda mark: mark.base_tn,
    "Bleeding": lambda mark: mark.bleeding,
    "Blood lost": lambda mark: mark.blood_lost,
    "Down": lambda mark: "dead" if mark.dead else None if mark.conscious else "out",
    "Event": lambda mark: f"#{mark.event}" if mark.event else "",
}


class Chart:
    def __init__(self, found: Timeline) -> None:
        self._found = found

    def __rich_console__(
        self, console: Console, options: ConsoleOptions
    ) -> Iterator[RenderableType]:
        found = self._found
        yield heading(found.name, found.view, found.title.replace("The whole", "the whole"))
        if not found.points:
            yield say("Nothing happened to them.")
            return
        width = 1 + max(len(str(cell(m) or "")) for m in found.points for cell in _ROWS.values())
        marks = found.points[-max(1, (options.max_width - _MARGIN) // width) :]
        if found.max_resistance:
            yield from _bars(marks, width, found.max_resistance, "resistance")
        elif marks[0].base_tn is not None:
            yield from _bars(marks, width, 10, "base_tn")
        for label, cell in _ROWS.items():
            if any(value is not None for value in map(cell, marks)):
                cells = ("" if value is None else str(value) for value in map(cell, marks))
                yield Text.assemble(dim(label.ljust(_MARGIN)), *(c.rjust(width) for c in cells))
        if marks[0].health:
            yield dim("░ up to the cap. Br: Bruised, In: Injured, BI: Badly injured, DY: Dying.")
        if len(marks) < len(found.points):
            yield dim(
                f"The latest {len(marks)} of {len(found.points):,} changes."
                " --at, --session and --combat show others."
            )


def _bars(marks: list[Mark], width: int, top: int, field: str) -> Iterator[Text]:
    for row in reversed(range(_HEIGHT)):
        line = dim(str(top if row == _HEIGHT - 1 else "").rjust(_MARGIN))
        for mark in marks:
            value = getattr(mark, field)
            halves = max(round(2 * _HEIGHT * value / top), min(value, 1)) - 2 * row
            capped = round(_HEIGHT * (mark.resistance_cap or 0) / top) > row
            block = "█" if halves > 1 else "▄" if halves > 0 else "░" if capped else " "
            line.append(
                " " + block * (width - 1), "not dim " + HEALTH_STYLES.get(mark.health or "", "")
            )
        yield line

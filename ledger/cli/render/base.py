"""The pieces that every view is made of. Users' text reaches Rich only through `say`."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from ledger.reports.lens import View
from ledger.text import visible

T = TypeVar("T")

HEALTH_STYLES = {
    "healthy": "green",
    "bruised": "green",
    "injured": "yellow",
    "badly-injured": "red",
    "dying": "bold red",
}
LEGEND = "(P) published, (I) inferred, (H) house rule"


def say(text: object, style: str = "") -> Text:
    return Text(visible("" if text is None else str(text)), style)


def dim(text: str) -> Text:
    return say(text, "dim")


def heading(title: str, view: View, more: str = "") -> Text:
    label = " · ".join(filter(None, (view.label, more)))
    return Text.assemble(
        say(title, "bold"), say(f" · {label}", "" if view.corrected else "magenta")
    )


def marked(text: str, mark: str) -> str:
    return f"{text} ({mark[0].upper()})"


def table(*columns: str) -> Table:
    """A column that starts with > holds numbers."""
    made = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=0)
    for column in columns:
        numeric = column.startswith(">")
        justify = "right" if numeric else "left"
        made.add_column(say(column.lstrip(">")), justify=justify, overflow="fold", no_wrap=numeric)  # type: ignore[arg-type]
    return made


def filled(made: Table, rows: Iterable[Iterable[object]]) -> Table:
    made.padding = (0, 1, 0, 0)
    for row in rows:
        made.add_row(*(cell if isinstance(cell, Text) else say(cell) for cell in row))
    return made


def screenful(
    report: T, render: Callable[[T], Iterable[RenderableType]], drop: Callable[[T], bool]
) -> Iterator[RenderableType]:
    """On a terminal, calls `drop` on the report until it fits, or nothing more can go."""
    console = Console()
    while console.is_terminal:
        fits = len(console.render_lines(Group(*render(report)))) < console.height
        if fits or not drop(report):
            break
    yield from render(report)


def hanging(rows: Iterable[tuple[RenderableType, RenderableType]], width: int = 0) -> Table:
    """Labels in a margin, with their text wrapped beside them."""
    grid = Table.grid(padding=(0, 1, 0, 0))
    grid.add_column(no_wrap=True, min_width=width)
    grid.add_column(overflow="fold")
    for row in rows:
        grid.add_row(*row)
    return grid

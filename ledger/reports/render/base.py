"""The pieces that every view is made of. Users' text reaches Rich only through `say`."""

import io
from collections.abc import Iterable, Iterator

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from ledger.reports.reader import View
from ledger.text import visible

ALARMS = ("green", "green", "yellow", "red", "bold red")
"""A style for each of a track's alarms."""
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


def plain(console: Console, shown: Iterable[RenderableType]) -> Iterator[str]:
    """Lines of text. A sentence stays on one, where a script may look for it."""
    for part in shown:
        with console.capture() as captured:
            console.print(part, soft_wrap=isinstance(part, Text))
        yield from (f"{line.rstrip()}\n" for line in captured.get().splitlines())


def hanging(rows: Iterable[tuple[RenderableType, RenderableType]], width: int = 0) -> Table:
    """Labels in a margin, with their text wrapped beside them."""
    grid = Table.grid(padding=(0, 1, 0, 0))
    grid.add_column(no_wrap=True, min_width=width)
    grid.add_column(overflow="fold")
    for row in rows:
        grid.add_row(*row)
    return grid


def as_text(shown: Iterable[RenderableType]) -> str:
    console = Console(
        file=io.StringIO(),
        width=80,
        color_system=None,
        force_terminal=False,
        markup=False,
        emoji=False,
        highlight=False,
    )
    return "".join(plain(console, shown))

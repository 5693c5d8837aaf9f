"""The pieces that every view is made of. Users' text reaches Rich only through `say`."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from rich import box
from rich.cells import cell_len, set_cell_size
from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.segment import Segment
from rich.style import StyleType
from rich.table import Table
from rich.text import Text

from ledger.reading.reader import View
from ledger.text import visible

ALARMS = ("green", "green", "yellow", "red", "bold red")
"""A style for each of a track's alarms."""
LEGEND = "(P) published, (I) inferred, (H) house rule"
_NARROWEST = 10
_NARROW = re.compile("[ -~¡-¬®-ɏ→≥−–“”…]*")
"""The usual letters and our own signs, each one cell wide."""
Pieces = list[Text | tuple[str, StyleType]]


def _shown(text: object) -> str:
    return visible("" if text is None else str(text))


def say(text: object, style: str = "") -> Text:
    return Text(_shown(text), style)


def dim(text: str) -> Text:
    return say(text, "dim")


def heading(title: str, view: View, more: str = "") -> Text:
    label = " · ".join(filter(None, (view.label, more)))
    return Text.assemble(
        say(title, "bold"), say(f" · {label}", "" if view.corrected else "magenta")
    )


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


class Lines:
    """For long lists, laid out by hand. With Rich's tables, `audit --all` of 1,000 events takes
    0.7 s instead of 0.2 s, and a list of 1,000 combats 0.5 s instead of 0.03 s."""

    def lines(self, console: Console, width: int) -> Iterator[Pieces]:
        raise NotImplementedError

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        for line in self.lines(console, options.max_width):
            yield from Text.assemble(*line).render(console, end="\n")


@dataclass
class Hanging(Lines):
    rows: list[tuple[Text, Any]]
    least: int

    def lines(self, console: Console, width: int) -> Iterator[Pieces]:
        widest = max([self.least, *(label.cell_len for label, _ in self.rows)])
        margin = min(widest + 1, max(width - _NARROWEST, width // 2))
        indent: Pieces = [(" " * margin, "")]
        for label, cell in self.rows:
            if label.cell_len >= margin:
                (label := label.copy()).truncate(margin - 1, overflow="ellipsis")
            start: Pieces = [label, (" " * (margin - label.cell_len), "")]
            parts: Any = cell.renderables if isinstance(cell, Group) else [cell]
            for part in parts:
                for line in _wrapped(console, part, width - margin):
                    yield start + line
                    start = indent


def _wrapped(console: Console, part: Text | Lines, width: int) -> Iterable[Pieces]:
    if isinstance(part, Lines):
        return part.lines(console, width)
    if (text := part.plain).isprintable():
        if (size := len(text) if _NARROW.fullmatch(text) else cell_len(text)) <= width:
            return [[part]]
        # Rich takes many times as long over what is plain: one style, and a cell to a letter.
        if not part.spans and size == len(text) and max(map(len, text.split(" "))) <= width:
            lines = re.findall(rf"(.{{1,{width}}})(?: +|$)", text)
            return ([(line, part.style)] for line in lines)
    return ([line] for line in part.wrap(console, width, overflow="fold"))


def hanging(rows: Iterable[tuple[Text, Text | Group]], width: int = 0) -> Hanging:
    """Labels in a margin, with their text wrapped beside them."""
    return Hanging(list(rows), width)


@dataclass
class LongTable(Lines):
    """It looks like a `filled` `table`, and is one if a cell must wrap."""

    columns: Sequence[str]
    rows: Sequence[Sequence[object]]

    def lines(self, console: Console, width: int) -> Iterator[Pieces]:
        titles = [column.lstrip(">") for column in self.columns]
        cells = [titles, *([_shown(cell) for cell in row] for row in self.rows)]
        widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
        if (whole := sum(widths) + 2 * len(widths) - 2 + (not widths[-1])) > width:
            made = filled(table(*self.columns), self.rows)
            for line in console.render_lines(made, console.options.update_width(width), pad=False):
                yield [(piece.text, piece.style or "") for piece in line]
            return
        for row in cells:
            text = "  ".join(
                " " * (room - cell_len(cell)) + cell
                if column[:1] == ">"
                else set_cell_size(cell, room)
                for column, room, cell in zip(self.columns, widths, row, strict=True)
            )
            yield [(text, "table.header" if row is titles else "")]
            if row is titles:
                yield [(("-" if console.options.ascii_only else "─") * whole, "")]


def plain(console: Console, shown: Iterable[RenderableType]) -> Iterator[str]:
    """Lines of text. A sentence stays on one, where a script may look for it."""
    width = console.width
    for part in shown:
        lines: Iterable[str]
        if isinstance(part, Lines):
            lines = (
                "".join([p.plain if isinstance(p, Text) else p[0] for p in line])
                for line in part.lines(console, width)
            )
        elif (isinstance(part, Text) or part == "") and str(part).isprintable():
            lines = [str(part)]
        else:
            with console.capture() as captured:
                console.print(part, soft_wrap=isinstance(part, Text))
            lines = captured.get().splitlines()
        yield from (f"{line.rstrip()}\n" for line in lines)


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

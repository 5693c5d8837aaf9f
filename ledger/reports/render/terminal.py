"""A document in a terminal. Users' text reaches Rich only through `text`, which makes it safe."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import cast

from rich import box
from rich.cells import cell_len, set_cell_size
from rich.console import Console, ConsoleOptions, RenderableType
from rich.segment import Segment
from rich.style import StyleType
from rich.table import Table as RichTable
from rich.text import Text

from ledger.reports.document import (
    Document,
    Drawing,
    Heading,
    Items,
    Paragraph,
    Section,
    Table,
    Title,
    Tone,
    say,
    soft,
)
from ledger.text import visible

ALARMS: tuple[Tone, ...] = ("good", "good", "warning", "bad", "danger")
"""A tone for each of a track's alarms."""
_STYLES: dict[Tone, str] = {
    "strong": "bold",
    "notable": "bold",
    "soft": "dim",
    "aside": "italic",
    "accent": "cyan",
    "good": "green",
    "past": "magenta",
    "warning": "yellow",
    "alert": "bold yellow",
    "bad": "red",
    "danger": "bold red",
}
_NARROWEST = 10
_NARROW = re.compile("[ -~¡-¬®-ɏ→≥−–“”…]*")
"""The usual letters and our own signs, each one cell wide."""
Pieces = list[Text | tuple[str, StyleType]]


def text(value: object, style: str = "") -> Text:
    if not isinstance(value, Paragraph):
        return Text(visible("" if value is None else str(value)), style)
    runs = [(visible(run.text), _STYLES.get(run.tone, "")) for run in value.runs if run.text]
    return Text(*runs[0]) if len(runs) == 1 else Text.assemble(*runs)


def drawn(blocks: Iterable[object], width: int) -> Iterator[RenderableType]:
    for block in blocks:
        match block:
            case Paragraph():
                yield text(block)
            case Title(view=view):
                label = " · ".join(filter(None, (view.label, block.more)))
                yield text(
                    say(block.text, "strong") + say(f" · {label}", "" if view.corrected else "past")
                )
                if block.secret:
                    yield text(f"{block.gm_copy} For the players, add --player.", "red")
            case Heading():
                yield text(block.text, "bold")
            case Items():
                yield _Hanging(block)
            case Table():
                yield _Table(block)
            case Section():
                yield from drawn([Heading(block.folded)] if block.folded else [], width)
                yield from drawn(block.blocks, width)
            case Drawing():
                yield from drawn(block.terminal(width) if block.terminal else (), width)
            case _:
                yield cast(RenderableType, block)


def rich_table(columns: Sequence[str]) -> RichTable:
    table = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=0)
    for column in columns:
        is_numeric = column.startswith(">")
        title = text(column.lstrip(">"))
        table.add_column(
            title, justify="right" if is_numeric else "left", overflow="fold", no_wrap=is_numeric
        )
    return table


class _Lines:
    """For long lists, laid out by hand. With Rich's tables, `audit --all` of 1,000 events takes
    0.7 s instead of 0.2 s, and a list of 1,000 combats 0.5 s instead of 0.03 s."""

    def lines(self, console: Console, width: int) -> Iterator[Pieces]:
        raise NotImplementedError

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        for line in self.lines(console, options.max_width):
            yield from Text.assemble(*line).render(console, end="\n")


@dataclass
class _Hanging(_Lines):
    """Labels in a margin, with their text wrapped beside them."""

    items: Items

    def lines(self, console: Console, width: int) -> Iterator[Pieces]:
        items = self.items.items[: self.items.most]
        labels = [text(item.label or " -") for item in items]
        widest = max([self.items.margin, *(label.cell_len for label in labels)])
        margin = min(widest + 1, max(width - _NARROWEST, width // 2))
        indent: Pieces = [(" " * margin, "")]
        for label, item in zip(labels, items, strict=True):
            if label.cell_len >= margin:
                label.truncate(margin - 1, overflow="ellipsis")
            start: Pieces = [label, (" " * (margin - label.cell_len), "")]
            for part in item.body:
                for line in _wrapped(console, part, width - margin):
                    yield start + line
                    start = indent
        if left_out := len(self.items.items) - len(items):
            yield [*indent, text(soft(f"And {left_out:,} more."))]


def _wrapped(console: Console, block: Paragraph | Items, width: int) -> Iterable[Pieces]:
    if isinstance(block, Items):
        return _Hanging(block).lines(console, width)
    if (words := (part := text(block)).plain).isprintable():
        if (size := len(words) if _NARROW.fullmatch(words) else cell_len(words)) <= width:
            return [[part]]
        # Rich takes many times as long over what is plain: one style, and a cell to a letter.
        if not part.spans and size == len(words) and max(map(len, words.split(" "))) <= width:
            return (
                [(line, part.style)] for line in re.findall(rf"(.{{1,{width}}})(?: +|$)", words)
            )
    return ([line] for line in part.wrap(console, width, overflow="fold"))


@dataclass
class _Table(_Lines):
    """Rich lays it out only if a cell must wrap."""

    table: Table

    def lines(self, console: Console, width: int) -> Iterator[Pieces]:
        columns = self.table.columns
        titles = [text(column.lstrip(">"), "table.header") for column in columns]
        rows = [[*map(text, row)] for row in self.table.rows]
        widths = [
            max(cell.cell_len for cell in column) for column in zip(titles, *rows, strict=True)
        ]
        if (whole := sum(widths) + 2 * len(widths) - 2 + (not widths[-1])) > width:
            (table := rich_table(columns)).padding = (0, 1, 0, 0)
            for row in rows:
                table.add_row(*row)
            for line in console.render_lines(table, console.options.update_width(width), pad=False):
                yield [(piece.text, piece.style or "") for piece in line]
            return
        for row in (titles, *rows):
            padded = (
                " " * (room - cell.cell_len) + cell.plain
                if column[:1] == ">"
                else set_cell_size(cell.plain, room)
                for column, room, cell in zip(columns, widths, row, strict=True)
            )
            gaps = ["", *["  "] * (len(row) - 1)]
            yield [
                (gap + words, cell.style)
                for gap, words, cell in zip(gaps, padded, row, strict=True)
            ]
            if row is titles:
                yield [(("-" if console.options.ascii_only else "─") * whole, "")]


def plain(console: Console, document: Document) -> Iterator[str]:
    """Lines of text. A sentence stays on one, where a script may look for it."""
    for part in drawn(document, width := console.width):
        lines: Iterable[str]
        if isinstance(part, _Lines):
            lines = (
                "".join([piece.plain if isinstance(piece, Text) else piece[0] for piece in line])
                for line in part.lines(console, width)
            )
        elif isinstance(part, Text) and part.plain.isprintable():
            lines = [part.plain]
        else:
            with console.capture() as captured:
                console.print(part, soft_wrap=isinstance(part, Text))
            lines = captured.get().splitlines()
        yield from (f"{line.rstrip()}\n" for line in lines)


def as_text(document: Document) -> str:
    """80 columns wide, and without colour."""
    console = Console(file=io.StringIO(), width=80, color_system=None, force_terminal=False)
    return "".join(plain(console, document))

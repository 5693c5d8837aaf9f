"""A report's layout, apart from any medium. `render/` draws it in a terminal, Markdown or HTML.

A document is a list of blocks:

    [Title("Ada", view), say("HP 7/20", "strong"), Items([Item(say("#4"), [say("Ada takes 13.")])])]

Text in a document is always plain. Each renderer makes it safe for its own medium.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ledger.reading.reader import View

Tone = Literal[
    "",
    "strong",
    "notable",
    "soft",
    "aside",
    "accent",
    "good",
    "past",
    "warning",
    "alert",
    "bad",
    "danger",
    "code",
]


class Run(NamedTuple):
    text: str
    tone: Tone = ""


@dataclass(slots=True)
class Paragraph:
    runs: list[Run]
    event: int | None = None
    """The item that it leads to, where the medium has links."""

    def __add__(self, other: "Paragraph") -> "Paragraph":
        return Paragraph(self.runs + other.runs, self.event)

    def __str__(self) -> str:
        return "".join(run.text for run in self.runs)


def say(text: object, tone: Tone = "") -> Paragraph:
    return Paragraph([Run("" if text is None else str(text), tone)])


def soft(text: str) -> Paragraph:
    return say(text, "soft")


GAP = say("")
"""An empty line, where the medium doesn't space its blocks itself."""


@dataclass
class Title:
    text: str
    view: View
    more: str = ""
    played: str = ""
    """The day, for a copy that will be kept."""
    secret: bool = False
    """The report holds something that the players may not see."""

    @property
    def gm_copy(self) -> str:
        return "The GM's copy" + (": it holds secrets." if self.secret else ".")


@dataclass
class Heading:
    text: str


@dataclass(slots=True)
class Item:
    label: Paragraph | None
    """None for a bullet."""
    body: "list[Paragraph | Items]"
    event: int | None = None
    flagged: bool = False


@dataclass
class Items:
    items: list[Item]
    margin: int = 0
    """The least room for the labels, so that several lists line up."""
    most: int | None = None
    """With more than this, the rest are only counted, or folded away."""


def bullets(texts: Iterable[str | Paragraph], most: int | None = None) -> Items:
    return Items([Item(None, [say(t) if isinstance(t, str) else t]) for t in texts], most=most)


def labelled(rows: Iterable[tuple[Paragraph, Paragraph]], margin: int = 0) -> Items:
    return Items([Item(label, [text]) for label, text in rows], margin)


@dataclass
class Table:
    columns: Sequence[str]
    """A column that starts with > holds numbers."""
    rows: Sequence[Sequence[object]]


@dataclass
class Section:
    """Blocks that a page keeps together."""

    blocks: "list[Block]"
    name: str = ""
    folded: str = ""
    """A heading, under which a page hides the blocks until it is tapped."""


@dataclass
class Drawing:
    """A chart or a dense table, which each medium has to draw in its own way, or leaves out."""

    terminal: "Callable[[int], Iterable[object]] | None" = None
    """From the width, blocks or anything that Rich can print."""
    html: Callable[[], str] | None = None
    in_words: "Callable[[], Iterable[Block]] | None" = None
    """For a chat, in place of the terminal's drawing."""


Block = Title | Heading | Paragraph | Items | Table | Section | Drawing
Document = Iterable[Block]

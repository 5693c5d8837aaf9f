"""What to do next, as data: a terminal prints it as a line to type, and a page as a button."""

from typing import NamedTuple

import msgspec

from ledger.text import typed


class Named(NamedTuple):
    id: int
    name: str

    def __str__(self) -> str:
        return typed(self.name, f"id:{self.id}")


class Advice(msgspec.Struct, frozen=True):
    """`Advice("undo", (22,), "takes it back")` reads "`undo 22` takes it back." """

    command: str
    args: tuple[int | Named, ...] = ()
    does: str = ""
    options: dict[str, int | str | Named] = {}
    blank: str = ""
    """What is left for the user to fill in, as it would be typed."""

    def __str__(self) -> str:
        options = (
            f"--{name} {typed(value, '…') if isinstance(value, str) else value}"
            for name, value in self.options.items()
        )
        line = " ".join(filter(None, [self.command, *map(str, self.args), *options, self.blank]))
        return f"`{line}` {self.does}".rstrip() + "."


class Caution(msgspec.Struct, frozen=True):
    """A warning that comes with advice. Its `text` is a sentence without any."""

    text: str
    advice: Advice | None = None

    def __str__(self) -> str:
        return f"{self.text} {self.advice}" if self.advice else self.text

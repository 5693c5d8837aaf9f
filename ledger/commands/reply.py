"""What a command gives back, in whichever form its front end wants."""

import io
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import msgspec

from ledger.errors import LedgerError, UsageError
from ledger.files import csv_out
from ledger.reports.document import Document, say
from ledger.reports.outcome import Outcome
from ledger.reports.render import markdown, terminal
from ledger.reports.render.csv_rows import CsvRows

_SMALLEST = 50


@dataclass(repr=False, eq=False)
class Reply:
    """The answer to one line. Only the forms that are read are made."""

    value: Any
    """A report's struct, an Outcome or a dictionary."""
    layout: Callable[[], Document]
    more: Mapping[str, object] = field(default_factory=dict)
    """Further keys of its JSON."""
    as_markdown: bool = False
    """Markdown was asked for."""
    one_message: bool = False
    """As Markdown, it is cut down to fit one message in a chat."""
    rows: CsvRows | None = None
    """CSV was asked for."""
    shorten: Callable[[], bool] | None = None
    """Drops something so that it may fit a screen, or says that nothing more can go."""
    remarks: Sequence[str] = ()
    """For standard error."""

    @classmethod
    def saying(cls, value: object, *sentences: str, **more: object) -> "Reply":
        return cls(value, lambda: map(say, sentences), more)

    @classmethod
    def refusing(cls, error: LedgerError) -> "Reply":
        value = {**error.details, "ok": False, "error": error.message, "hint": error.hint}
        return cls.saying(value, f"Error: {error.message}", f"Hint: {error.hint}")

    @property
    def ok(self) -> bool:
        return bool(self.data["ok"])

    @cached_property
    def data(self) -> dict[str, Any]:
        """What `--json` prints."""
        parts = [self.value, self.more]
        if isinstance(self.value, Outcome):
            parts[:1] = self.value.answer, self.value.roll or {}
        data: dict[str, Any] = {"ok": True}
        for part in parts:
            data |= msgspec.json.decode(msgspec.json.encode(part))
        return data | {"markdown": self.markdown} if self.as_markdown else data

    @cached_property
    def text(self) -> str:
        """What the command line prints, 80 columns wide and without colour."""
        if self.rows:
            csv_out.write(out := io.StringIO(), self.rows.columns, self.rows.rows)
            return out.getvalue().rstrip("\n")
        return self.markdown if self.as_markdown else terminal.as_text(self.layout()).rstrip("\n")

    @cached_property
    def markdown(self) -> str:
        """For a chat: sentences as they are, and tables in blocks."""
        if self.rows:
            return markdown.fenced(f"{self.text}\n")
        text = (markdown.one_message if self.one_message else markdown.write)(self.layout())
        return text if self.as_markdown else text.rstrip()

    def messages(self, size: int = 2_000) -> list[str]:
        """`markdown` in whole messages of at most that many characters. A block that is cut is
        closed, and opened again in the next."""
        if size < _SMALLEST:
            raise UsageError(f"A message can't be under {_SMALLEST} characters", "Give more.")
        room, messages, in_block = size - len("```\n\n```"), [""], False
        # An escape stays with what it escapes.
        fitting = re.compile(rf".{{1,{room - 1}}}(?<!\\)|.{{1,{room - 1}}}.?")
        for line in self.markdown.splitlines():
            for part in fitting.findall(line) or [""]:
                closes = in_block and part == "```"
                if len(messages[-1]) + len(part) + (0 if closes else len("\n```")) > size:
                    messages[-1] += "```" if in_block else ""
                    messages.append("```\n" if in_block else "")
                messages[-1] += f"{part}\n"
            in_block ^= line == "```"
        texts = (text.strip("\n").removesuffix("```\n```") for text in messages)
        return [text for text in texts if text.strip()]

    def __getstate__(self) -> dict[str, object]:
        return {"data": self.data, "text": self.text, "markdown": self.markdown}

    def __repr__(self) -> str:
        return f"Reply(ok={self.ok}, text={self.text!r})"

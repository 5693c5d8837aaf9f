"""A result or a refusal, in the forms that a bot or a page wants."""

import io
import re
from functools import cached_property
from typing import Any

import msgspec
from rich.text import Text

from ledger.commands.call import Call, Result
from ledger.commands.syntax import line, tokens
from ledger.commands.syntax.line import Request
from ledger.errors import LedgerError, StoreError, UsageError
from ledger.fields import check_text
from ledger.files import csv_out
from ledger.reports.render.terminal.base import as_text, say
from ledger.text import escaped

_SMALLEST = 50


def _fenced(text: str) -> str:
    # The joiner keeps users' text from closing the block, or from mentioning everyone.
    return "```\n" + text.replace("``", "`\u200d`\u200d").replace("@", "@\u200d") + "```"


class Reply:
    """The answer to one line."""

    def __init__(self, result: Result) -> None:
        self._result = result

    @property
    def ok(self) -> bool:
        return bool(self.data["ok"])

    @cached_property
    def data(self) -> dict[str, Any]:
        """What `--json` prints."""
        data: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self._result.json()))
        return data

    @cached_property
    def text(self) -> str:
        """What the command line prints, 80 columns wide and without colour."""
        if rows := self._result.rows:
            csv_out.write(out := io.StringIO(), rows.columns, rows.rows)
            return out.getvalue().rstrip("\n")
        if self._result.as_markdown:
            return self.markdown
        return as_text(self._result.draw()).rstrip("\n")

    @cached_property
    def markdown(self) -> str:
        """For a chat: sentences as they are, and tables in blocks."""
        if self._result.markdown:
            return self._result.markdown()
        if self._result.rows:
            return _fenced(f"{self.text}\n")
        return "\n".join(
            escaped(str(part).strip()) + "  "
            if isinstance(part, Text | str)
            else _fenced(as_text([part]))
            for part in self._result.draw()
        ).rstrip()

    def messages(self, size: int = 2_000) -> list[str]:
        """`markdown` in whole messages of at most that many characters. A block that is cut is
        closed, and opened again in the next."""
        if size < _SMALLEST:
            raise UsageError(f"A message can't be under {_SMALLEST} characters", "Give more.")
        room, found, fenced = size - len("```\n\n```"), [""], False
        for whole in self.markdown.splitlines():
            # An escape stays with what it escapes.
            for part in re.findall(rf"(?:.{{1,{room - 1}}}(?<!\\)|.{{1,{room - 1}}}.?)", whole) or [
                ""
            ]:
                closes = fenced and part == "```"
                if len(found[-1]) + len(part) + (0 if closes else len("\n```")) > size:
                    found[-1] += "```" * fenced
                    found.append("```\n" * fenced)
                found[-1] += f"{part}\n"
            fenced ^= whole == "```"
        texts = (text.strip("\n").removesuffix("```\n```") for text in found)
        return [text for text in texts if text.strip()]

    def __getstate__(self) -> dict[str, Any]:
        return {"data": self.data, "text": self.text, "markdown": self.markdown}

    def __repr__(self) -> str:
        return f"Reply(ok={self.ok}, text={self.text!r})"


def parse(call: Call, text: str) -> Request:
    words = tokens.split(text)
    check_text("The line", text)
    return line.parse(call, words)


def is_blank(text: str) -> bool:
    return text.strip()[:1] in ("", "#")


def reply(call: Call, text: str) -> Reply:
    try:
        if is_blank(text):
            return Reply(Result({}, lambda: [say("Nothing was asked. `help` lists the commands.")]))
        return Reply(line.run(call, parse(call, text)))
    except LedgerError as error:
        return Reply(refused(as_told(call, error)))


def refused(error: LedgerError) -> Result:
    data = {**error.details, "ok": False, "error": error.message, "hint": error.hint}
    return Result(data, lambda: [say(f"Error: {error.message}"), say(f"Hint: {error.hint}")])


def as_told(call: Call, error: LedgerError) -> LedgerError:
    """The error as this caller may hear it."""
    if not isinstance(error, StoreError):
        return error
    if call.audience.is_gm:
        return StoreError(error.message, error.hint, **error.details, unavailable=True)
    # Its own words name the GM's files.
    return StoreError(
        "The campaign can't be reached just now", "Try again shortly.", unavailable=True
    )

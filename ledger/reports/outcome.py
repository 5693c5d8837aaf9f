"""What a recording call gives back."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from ledger.errors import StoreError
from ledger.games.state import Change, RollResult
from ledger.reading.aftermath import Aftermath, Done, is_in_the_log
from ledger.reading.reader import Reader
from ledger.reports.answer import Answer, answer
from ledger.reports.describe.consequences import Consequence


class Outcome:
    """What a recording call did. All but `events` and `repeated` is worked out when first read."""

    events: list[int]
    """The new events' numbers. A dry run has none."""
    repeated: bool
    """Its key was used before: nothing was recorded, and this is the first answer."""

    def __init__(self, done: Done, reader: Callable[[], Reader]) -> None:
        self._done, self._reader = done, reader
        self.events, self.repeated = done.events, done.repeated

    @cached_property
    def answer(self) -> Answer:
        """All of it, as `--json` gives it."""
        if not is_in_the_log(reader := self._reader(), self._done):
            raise StoreError("Those events are no longer in the log", "Read `status` instead.")
        return answer(Aftermath(reader, self._done))

    @property
    def changes(self) -> list[Change]:
        """How each character stands now, against how they stood before the call."""
        return self.answer.changes

    @property
    def stranded(self) -> list[int]:
        """Older events that the rules now refuse."""
        return self.answer.stranded

    @property
    def revived(self) -> list[int]:
        """Stranded events that count again."""
        return self.answer.revived

    @property
    def warnings(self) -> list[str]:
        return self.answer.warnings

    @property
    def roll(self) -> RollResult | None:
        return self.answer.roll

    @property
    def consequences(self) -> list[Consequence]:
        """The turning points of a correction or a late entry."""
        return self.answer.consequences

    @property
    def renumbered(self) -> dict[int, int]:
        """For a merge: from the other copy's numbers to ours."""
        return self.answer.renumbered or {}

    def _told(self) -> dict[str, Any]:
        shown = ("events", "stranded", "revived", "warnings", "roll", "changes", "repeated")
        return {name: getattr(self, name) for name in shown}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Outcome) and self._told() == other._told()

    def __repr__(self) -> str:
        return f"Outcome({', '.join(f'{name}={value!r}' for name, value in self._told().items())})"

    def __getstate__(self) -> dict[str, Any]:
        return {"events": self.events, "repeated": self.repeated, "answer": self.answer}

"""A recording command's answer as sentences, for a terminal and a page alike."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ledger.games import registry
from ledger.history.steps import COUNTS, UNDONE
from ledger.reports.answer import Answer
from ledger.reports.describe import consequences, effects
from ledger.reports.describe.lines import Line
from ledger.text import capital, counted, event_numbers, listed

MOST_SHOWN = 20
_MOST_POINTS = 4


class Sentence(NamedTuple):
    text: str
    tone: str = ""
    """`past`, `turn` for a turning point, or `knock-on`."""
    lead: str = ""
    """An event's number or a name, which comes first and stands out."""
    line: Line | None = None
    """The event that it tells, whose note follows it."""

    def __str__(self) -> str:
        note = f" Note: {self.line.note}" if self.line and self.line.note else ""
        return f"{self.lead}{self.text}{note}"


def told(line: Line, lead: str = "", *, brief: bool = False) -> Sentence:
    text = (brief and line.brief) or line.text
    return Sentence(text, "" if line.status == COUNTS else "past", lead, line)


def _likeness(line: Line) -> object:
    """Like extras who come or go together are one piece of news."""
    if line.kind not in ("add", "retire"):
        return line.number
    return line.kind, line.fields | {"name": None, "character": None}


def news(said: Answer) -> Iterator[Sentence]:
    """All but the warnings."""

    def lead(*numbers: int) -> str:
        return "" if said.dry_run else "–".join(f"#{number}" for number in numbers) + " "

    yield from (Sentence(f"{ends}.") for ends in said.ranges)
    if not said.previewed:
        yield Sentence("What comes of it is shown once it is recorded.")
    for _, (first, *crowd) in groupby(() if said.correction else said.lines, _likeness):
        if crowd:
            others = listed([line.name or "" for line in crowd], 5)
            text = f"{first.text} So {'do' if crowd[1:] else 'does'} {others}."
            yield Sentence(text, "", lead(first.number, crowd[-1].number), first)
        else:
            yield told(first, lead(first.number))
    if edit := said.correction:
        reason = f": “{edit.reason}”" if edit.reason else "."
        yield Sentence(capital(edit.what) + reason, "", lead(edit.number))
    elif said.renumbered is not None:
        took = f"Took in {event_numbers(said.renumbered)}."
        yield Sentence(took if said.renumbered else "That copy has nothing new.")
    elif not (said.lines or said.dry_run or said.warnings):
        yield Sentence("Recorded, behind the GM's screen.")
    yield from ripple(said) if said.retold else ()
    yield from (told(ruling, lead(ruling.number)) for ruling in said.lines if said.correction)


def ripple(said: Answer) -> Iterator[Sentence]:
    """What a change to the past did to the story."""
    for was, now in ((revision.was, revision.now) for revision in said.revisions):
        if now.status == UNDONE:
            yield Sentence(f"  #{was.number} is out: {was.brief or was.text}")
        elif was.status == UNDONE:
            yield Sentence(f"  #{now.number} is back: {now.brief or now.text}")
        elif was.text != now.text or said.correction is None or said.correction.kind == "amend":
            yield Sentence(f"  #{was.number} was: {was.brief or was.text}", "past")
            yield Sentence(f"  #{now.number} now: {now.brief or now.text}")
    moved = effects.by_character(registry.load(said.game), said.changes)
    yield from (Sentence(f"{words}.", "", f"{name}: ") for name, words in moved[:MOST_SHOWN])
    if rest := moved[MOST_SHOWN:]:
        yield Sentence(f"And {len(rest):,} more.")
    if not (moved or (said.correction and said.correction.withdrawn)):
        in_sight = "Nothing changes that the players can see."
        yield Sentence(in_sight if said.player else "Nobody's present state changes.")
    turning = consequences.in_words(said.consequences)
    yield from (Sentence(f"Turning point: {text}", "turn") for text, _ in turning[:_MOST_POINTS])
    if more := turning[_MOST_POINTS:]:
        yield Sentence(f"And {counted(len(more), 'more turning point')}.", "turn")
    shown = {revision.now.number for revision in said.revisions}
    for line in said.knock_on:
        if line.number in said.revived:
            yield Sentence(f"#{line.number} counts again: {line.text}", "knock-on")
        elif line.number not in shown:
            yield Sentence(
                f"#{line.number} is stranded: {line.what}, but {line.cause}.", "knock-on"
            )
    for verb, numbers in (("stranded", said.stranded), ("revived", said.revived)):
        if others := set(numbers) - {line.number for line in said.knock_on}:
            yield Sentence(f"Also {verb}: {event_numbers(others)}.", "knock-on")

"""What a recording command says back."""

import re
from collections.abc import Iterator
from itertools import groupby

from ledger.games import registry
from ledger.history.steps import COUNTS, UNDONE
from ledger.reports.answer import Answer
from ledger.reports.describe import consequences, effects
from ledger.reports.describe.lines import Line
from ledger.reports.document import Paragraph, Run, Tone, say, soft
from ledger.text import capital, counted, event_numbers, listed

MOST_SHOWN = 20
_MOST_POINTS = 4
_GRAVE = ("unconscious", "dead")


def event(line: Line, lead: str = "", *, brief: bool = False, text: str = "") -> Paragraph:
    """`lead` is its number. What someone became stands out."""
    text = text or (brief and line.brief) or line.text
    tone: Tone = "" if line.status == COUNTS else "soft"
    runs = [Run(text, tone)]
    if line.became:
        words = "|".join(re.escape(word.replace("-", " ")) for word in line.became)
        runs = [
            Run(part, ("danger" if part.lower() in _GRAVE else "notable") if index % 2 else tone)
            for index, part in enumerate(re.split(rf"(?i)\b({words})\b", text))
        ]
    note = [Run(f" Note: {line.note}", "soft")] if line.note else []
    return Paragraph([Run(lead, "strong"), *runs, *note])


def _likeness(line: Line) -> object:
    """Like extras who come or go together are one piece of news."""
    if line.kind not in ("add", "retire"):
        return line.number
    return line.kind, line.fields | {"name": None, "character": None}


def news(answer: Answer) -> Iterator[Paragraph]:
    """All but the warnings."""

    def lead(*numbers: int) -> str:
        return "" if answer.dry_run else "–".join(f"#{number}" for number in numbers) + " "

    yield from (say(f"{ends}.") for ends in answer.ranges)
    if not answer.previewed:
        yield say("What comes of it is shown once it is recorded.")
    for _, (first, *crowd) in groupby(() if answer.correction else answer.lines, _likeness):
        if crowd:
            others = listed([line.name or "" for line in crowd], 5)
            text = f"{first.text} So {'do' if crowd[1:] else 'does'} {others}."
            yield event(first, lead(first.number, crowd[-1].number), text=text)
        else:
            yield event(first, lead(first.number))
    if edit := answer.correction:
        reason = f": “{edit.reason}”" if edit.reason else "."
        yield say(lead(edit.number), "strong") + say(capital(edit.what) + reason)
    elif answer.renumbered is not None:
        took = f"Took in {event_numbers(answer.renumbered)}."
        yield say(took if answer.renumbered else "That copy has nothing new.")
    elif not (answer.lines or answer.dry_run or answer.warnings):
        yield say("Recorded, behind the GM's screen.")
    yield from ripple(answer) if answer.retold else ()
    yield from (event(ruling, lead(ruling.number)) for ruling in answer.lines if answer.correction)


def ripple(answer: Answer) -> Iterator[Paragraph]:
    """What a change to the past did to the story."""
    for was, now in ((revision.was, revision.now) for revision in answer.revisions):
        if now.status == UNDONE:
            yield say(f"  #{was.number} is out: {was.brief or was.text}")
        elif was.status == UNDONE:
            yield say(f"  #{now.number} is back: {now.brief or now.text}")
        elif was.text != now.text or answer.correction is None or answer.correction.kind == "amend":
            yield soft(f"  #{was.number} was: {was.brief or was.text}")
            yield say(f"  #{now.number} now: {now.brief or now.text}")
    moved = effects.by_character(registry.load(answer.game), answer.changes)
    yield from (
        say(f"{name}: ", "notable") + say(f"{words}.") for name, words in moved[:MOST_SHOWN]
    )
    if rest := moved[MOST_SHOWN:]:
        yield say(f"And {len(rest):,} more.")
    if not (moved or (answer.correction and answer.correction.withdrawn)):
        in_sight = "Nothing changes that the players can see."
        yield say(in_sight if answer.player else "Nobody's present state changes.")
    turning = consequences.in_words(answer.consequences)
    yield from (say(f"Turning point: {text}", "past") for text, _ in turning[:_MOST_POINTS])
    if more := turning[_MOST_POINTS:]:
        yield say(f"And {counted(len(more), 'more turning point')}.", "past")
    revised = {revision.now.number for revision in answer.revisions}
    for line in answer.knock_on:
        if line.number in answer.revived:
            yield say(f"#{line.number} counts again: {line.text}", "warning")
        elif line.number not in revised:
            yield say(f"#{line.number} is stranded: {line.what}, but {line.cause}.", "warning")
    for verb, numbers in (("stranded", answer.stranded), ("revived", answer.revived)):
        if others := set(numbers) - {line.number for line in answer.knock_on}:
            yield say(f"Also {verb}: {event_numbers(others)}.", "warning")


def warnings(answer: Answer) -> Iterator[Paragraph]:
    yield from (say(f"! {warning}", "danger") for warning in answer.warnings[:MOST_SHOWN])
    if more := answer.warnings[MOST_SHOWN:]:
        yield say(f"! And {len(more):,} more warnings, which --json lists.", "danger")


def preface(answer: Answer) -> Iterator[Paragraph]:
    if answer.dry_run:
        yield say("Dry run: nothing is stored.", "past")
    if answer.repeated:
        yield say("That key was used before, so nothing new is recorded.", "past")


def in_full(answer: Answer, receipt: str | None = None) -> Iterator[Paragraph]:
    yield from (*preface(answer), *news(answer), *warnings(answer))
    if (edit := answer.correction) and edit.kind == "undo" and not answer.dry_run:
        redo = f"redo {' '.join(map(str, edit.events))}" if len(edit.events) < 6 else "redo"
        yield soft(f"`{redo}` brings it back; another `undo` would take back more.")
    if receipt:
        yield say(f"Receipt, for the players to keep: {receipt}")

"""What a recording command says back."""

from collections.abc import Iterator

from rich.text import Text

from ledger.history.steps import COUNTS, UNDONE
from ledger.reports.answer import Answer, by_character
from ledger.reports.describe import consequences
from ledger.reports.describe.lines import Line
from ledger.reports.render.terminal.base import dim, say
from ledger.text import capital, counted, event_numbers, listed

_MOST_SHOWN = 20
_MOST_POINTS = 4


def told(line: Line, *, brief: bool = False) -> Text:
    text = say((brief and line.brief) or line.text, "" if line.status == COUNTS else "dim")
    if line.became:
        text.highlight_words(
            [word.replace("-", " ") for word in line.became], "bold", case_sensitive=False
        )
        text.highlight_words(["unconscious", "dead"], "red", case_sensitive=False)
    return text.append_text(_note(line))


def _note(line: Line) -> Text:
    return dim(f" Note: {line.note}" if line.note else "")


def _numbered(number: int | None, text: Text) -> Text:
    return Text.assemble((f"#{number} ", "bold"), text) if number else text


def _own(said: Answer) -> Iterator[Text]:
    lines = said.lines
    # Extras who come or go together are one piece of news.
    crowd = [line for line in lines if line.kind in ("add", "retire")]
    if len(crowd) > 1:
        lines = lines[: -len(crowd)]
    for line in lines:
        yield _numbered(None if said.dry_run else line.number, told(line))
    if len(crowd) > 1:
        names = listed([line.name or "" for line in crowd], 6)
        alike = crowd[0].text.removeprefix(crowd[0].name or "").replace("s", "", 1)
        numbers = "" if said.dry_run else f"#{crowd[0].number}–#{crowd[-1].number} "
        yield Text.assemble((numbers, "bold"), say(names + alike), _note(crowd[0]))


def ripple(said: Answer) -> Iterator[Text]:
    for revision in said.revisions:
        was, now = revision.was, revision.now
        if now.status == UNDONE:
            yield say(f"  #{was.number} is out: {was.brief or was.text}")
        elif was.status == UNDONE:
            yield say(f"  #{now.number} is back: {now.brief or now.text}")
        elif was.text != now.text or said.correction is None or said.correction.kind == "amend":
            yield dim(f"  #{was.number} was: {was.brief or was.text}")
            yield say(f"  #{now.number} now: {now.brief or now.text}")
    moved = by_character(said.game, said.changes)
    yield from _standing(moved)
    if not (moved or (said.correction and said.correction.withdrawn)):
        yield say("Nobody's present state changes.")
    turning = consequences.in_words(said.consequences)
    yield from (say(f"Turning point: {point}", "magenta") for point, _ in turning[:_MOST_POINTS])
    if more := turning[_MOST_POINTS:]:
        yield say(f"And {counted(len(more), 'more turning point')}, which --json lists.", "magenta")
    shown = {revision.now.number for revision in said.revisions}
    for line in said.knock_on:
        if line.number in said.revived:
            yield say(f"#{line.number} counts again: {line.text}", "yellow")
        elif line.number not in shown:
            yield say(f"#{line.number} is stranded: {line.what}, but {line.cause}.", "yellow")
    for verb, numbers in (("stranded", said.stranded), ("revived", said.revived)):
        if rest := set(numbers) - {line.number for line in said.knock_on}:
            yield say(f"Also {verb}: {event_numbers(rest)}.", "yellow")


def _standing(moved: list[tuple[str, str]]) -> Iterator[Text]:
    for name, words in moved[:_MOST_SHOWN]:
        yield Text.assemble(say(f"{name}: ", "bold"), say(f"{words}."))
    if len(moved) > _MOST_SHOWN:
        yield say(f"And {len(moved) - _MOST_SHOWN:,} more.")


def warnings(said: Answer) -> Iterator[Text]:
    yield from (say(f"! {warning}", "bold red") for warning in said.warnings[:_MOST_SHOWN])
    if more := said.warnings[_MOST_SHOWN:]:
        yield say(f"! And {len(more):,} more warnings, which --json lists.", "bold red")


def preface(said: Answer) -> Iterator[Text]:
    if said.dry_run:
        yield say("Dry run: nothing is stored.", "magenta")
    if said.repeated:
        yield say("That key was used before, so nothing new is recorded.", "magenta")


def effects(said: Answer) -> Iterator[Text]:
    yield from _own(said)
    if said.renumbered is not None and not said.correction:
        took = f"Took in {event_numbers(said.renumbered)}."
        yield say(took if said.renumbered else "That copy has nothing new.")
    elif not (said.lines or said.correction or said.dry_run):
        yield say("Recorded, behind the GM's screen.")
    if edit := said.correction:
        reason = f": “{edit.reason}”" if edit.reason else "."
        yield _numbered(None if said.dry_run else edit.number, say(capital(edit.what) + reason))
    if said.retold:
        yield from ripple(said)
    yield from warnings(said)


def answer(said: Answer, receipt: str | None) -> Iterator[Text]:
    yield from preface(said)
    yield from effects(said)
    if (edit := said.correction) and edit.kind == "undo" and not said.dry_run:
        which = f"redo {' '.join(map(str, edit.events))}" if len(edit.events) < 6 else "redo"
        yield dim(f"`{which}` brings it back; another `undo` would take back more.")
    if receipt:
        yield say(f"Receipt, for the players to keep: {receipt}")

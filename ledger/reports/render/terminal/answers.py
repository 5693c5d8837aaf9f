"""What a recording command says back."""

from collections.abc import Iterator

from rich.text import Text

from ledger.reports.answer import Answer
from ledger.reports.describe.lines import Line
from ledger.reports.render import news
from ledger.reports.render.terminal.base import dim, say

_STYLES = {"": "", "past": "dim", "turn": "magenta", "knock-on": "yellow"}


def drawn(sentence: news.Sentence) -> Text:
    text, line = say(sentence.text, _STYLES[sentence.tone]), sentence.line
    if line and line.became:
        words = [word.replace("-", " ") for word in line.became]
        text.highlight_words(words, "bold", case_sensitive=False)
        text.highlight_words(["unconscious", "dead"], "red", case_sensitive=False)
    note = dim(f" Note: {line.note}" if line and line.note else "")
    return Text.assemble(say(sentence.lead, "bold"), text, note)


def told(line: Line, lead: str = "", *, brief: bool = False) -> Text:
    return drawn(news.told(line, lead, brief=brief))


def ripple(said: Answer) -> Iterator[Text]:
    return map(drawn, news.ripple(said))


def warnings(said: Answer) -> Iterator[Text]:
    yield from (say(f"! {warning}", "bold red") for warning in said.warnings[: news.MOST_SHOWN])
    if more := said.warnings[news.MOST_SHOWN :]:
        yield say(f"! And {len(more):,} more warnings, which --json lists.", "bold red")


def preface(said: Answer) -> Iterator[Text]:
    if said.dry_run:
        yield say("Dry run: nothing is stored.", "magenta")
    if said.repeated:
        yield say("That key was used before, so nothing new is recorded.", "magenta")


def effects(said: Answer) -> list[Text]:
    return [*map(drawn, news.news(said)), *warnings(said)]


def answer(said: Answer, receipt: str | None) -> Iterator[Text]:
    yield from (*preface(said), *effects(said))
    if (edit := said.correction) and edit.kind == "undo" and not said.dry_run:
        which = f"redo {' '.join(map(str, edit.events))}" if len(edit.events) < 6 else "redo"
        yield dim(f"`{which}` brings it back; another `undo` would take back more.")
    if receipt:
        yield say(f"Receipt, for the players to keep: {receipt}")

"""`disputes` and `since`."""

from collections.abc import Iterator

from rich.console import Group, RenderableType

from ledger.history import times
from ledger.reports.queries.disputes import Dispute, Disputes
from ledger.reports.queries.since import Since
from ledger.reports.render.terminal import answers
from ledger.reports.render.terminal.base import dim, hanging, heading, say
from ledger.text import capital, counted


def _dispute(one: Dispute, player: bool) -> Iterator[RenderableType]:
    yield say(f"{'Open' if one.open else 'Settled'}. {one.said}", "bold yellow" if one.open else "")
    yield dim(f"Raised {times.local(one.recorded)}. #{one.about} is: {one.subject}.")
    if one.remedy:
        yield say(f"The remedy proposed: {one.remedy}.")
    if one.remedy and one.open and not player:
        yield dim(f"`settle {one.event} --accept --dry-run` shows what would come of it.")
    yield from (say(f"#{edit.number} {edit.text}") for edit in one.corrections)
    if one.accepted:
        yield say(f"#{one.settled_by} Accepted" + (f": “{one.ruling}”" if one.ruling else "."))
    elif one.settled_by:
        yield say(
            f"#{one.settled_by} The ruling: " + (f"“{one.ruling}”" if one.ruling else "ask the GM.")
        )


def disputes(found: Disputes) -> Iterator[RenderableType]:
    waiting = sum(one.open for one in found.disputes)
    yield heading(f"{counted(len(found.disputes), 'dispute')}, {waiting:,} open", found.view)
    yield from [
        hanging(
            (say(f"#{d.event}", "bold"), Group(*_dispute(d, found.view.player)))
            for d in found.disputes
        )
    ] * bool(found.disputes)


def since(found: Since) -> Iterator[RenderableType]:
    yield heading(f"Since #{found.event}", found.view)
    rewrites = (
        f"{counted(len(found.rewrites), 'event rewrites', 'events rewrite')} the story up to it"
    )
    added = counted(found.appended, "event was", "events were")
    yield say(
        f"{rewrites if found.rewrites else 'Nothing up to it was rewritten'}. {added} only added.",
        "bold",
    )
    effects = dict(zip(reversed(found.rewrites), reversed(found.effects), strict=False))
    for edit in found.edits:
        yield say(f"#{edit.number} {capital(edit.text)}", "yellow")
        if said := effects.get(edit.number):
            yield from (say(f"  {line.brief or line.text}") for line in said.lines)
            yield from answers.ripple(said)

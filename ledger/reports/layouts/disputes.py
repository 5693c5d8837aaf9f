"""`disputes` and `since`."""

from collections.abc import Iterator

from ledger.history import times
from ledger.reports.document import Document, Item, Items, Paragraph, Title, say, soft
from ledger.reports.layouts import answers
from ledger.reports.queries.disputes import Dispute, Disputes
from ledger.reports.queries.since import Since
from ledger.text import capital, counted


def _dispute(dispute: Dispute, *, may_settle: bool) -> Iterator[Paragraph]:
    yield (
        say(f"Open. {dispute.said}", "alert")
        if dispute.open
        else say(f"{dispute.outcome.capitalize()}. {dispute.said}")
    )
    yield soft(f"Raised {times.local(dispute.recorded)}. #{dispute.about} is: {dispute.subject}.")
    if dispute.remedy:
        yield say(f"The remedy proposed: {dispute.remedy}.")
    if dispute.remedy and dispute.open and may_settle:
        yield soft(f"`settle {dispute.event} --accept --dry-run` shows what would come of it.")
    yield from (say(f"#{edit.number} {edit.text}") for edit in dispute.corrections)
    if dispute.settled_by:
        ruling = f": “{dispute.ruling}”" if dispute.ruling else "."
        yield say(f"#{dispute.settled_by} {dispute.outcome.capitalize()}{ruling}")


def disputes(report: Disputes) -> Document:
    waiting = sum(dispute.open for dispute in report.disputes)
    yield Title(f"{counted(len(report.disputes), 'dispute')}, {waiting:,} open", report.view)
    yield Items(
        [
            Item(
                say(f"#{dispute.event}", "strong"),
                [*_dispute(dispute, may_settle=not report.view.player)],
            )
            for dispute in report.disputes
        ]
    )


def since(report: Since) -> Document:
    yield Title(f"Since #{report.event}", report.view)
    rewrites = "Nothing up to it was rewritten"
    if report.rewrites:
        rewrites = counted(len(report.rewrites), "event rewrites", "events rewrite")
        rewrites += " the story up to it"
    yield say(
        f"{rewrites}. {counted(report.appended, 'event was', 'events were')} only added.", "strong"
    )
    effects = dict(zip(reversed(report.rewrites), reversed(report.effects), strict=False))
    for edit in report.edits:
        yield say(f"#{edit.number} {capital(edit.text)}", "warning")
        if answer := effects.get(edit.number):
            yield from (say(f"  {line.brief or line.text}") for line in answer.lines)
            yield from answers.ripple(answer)

"""Objections, rulings, and what has changed since someone last looked."""

from typing import Annotated

from ledger import events as ev
from ledger.advice import Advice
from ledger.commands.call import Call, Result
from ledger.commands.declare import LOOK, RECORDS, KnownAt, Phrase, Player, command
from ledger.errors import Refused
from ledger.fields import EventNumber, Text
from ledger.reports.queries import disputes, since
from ledger.reports.render.terminal import disputes as render
from ledger.store.writing.operation import Operation


@command("dispute", LOOK, 'dispute 3 "I had cover"', RECORDS, method="dispute", open=True)
def dispute(
    op: Operation,
    event: Annotated[int | str, EventNumber("The event objected to.", open=True)],
    text: Annotated[str, Phrase("The objection.", open=True)],
) -> None:
    """Put an objection on the record."""
    op.record(ev.Dispute(op.event(event).number, text))


@command("settle", LOOK, 'settle 9 "Cover it is: see the amendment"', RECORDS, method="settle")
def settle(
    op: Operation,
    dispute: Annotated[int, EventNumber("The dispute's own number.", metavar="D")],
    text: Annotated[str, Phrase("The ruling.")],
) -> None:
    """Rule on a dispute. It changes no state: make any correction as well."""
    number, told = op.event(dispute).number, op.story().asides(ev.Dispute.kind, ev.Settle.kind)
    raised = {r.number: r.about() for r in told if r.kind == ev.Dispute.kind}
    if number not in raised:
        meant = [n for n, about in raised.items() if about == number]
        hint = f"Its dispute is {meant[-1]}." if meant else "`disputes` lists them."
        raise Refused(f"Event {number} is not a dispute that stands", hint)
    for ruling in (r for r in told if r.kind == ev.Settle.kind and r.about() == number):
        raise Refused(
            f"Dispute {number} is already settled",
            Advice("undo", (ruling.number,), "opens it again"),
        )
    op.record(ev.Settle(number, text))


@command("disputes", LOOK, "disputes", open=True)
def disputes_(call: Call, *, known_at: KnownAt = None, player: Player = False) -> Result:
    """List the disputes, open ones first, with their corrections and rulings."""
    found = disputes.disputes(call.reader(None, known_at, player))
    return Result(found, lambda: render.disputes(found))


@command("since", LOOK, "since 12", open=True)
def since_(
    call: Call,
    mark: Annotated[str, Text("A receipt, or an event's number.", metavar="RECEIPT", open=True)],
    *,
    player: Player = False,
) -> Result:
    """Show what has been rewritten since a receipt, and count what was only added."""
    found = since.since(call.reader(player=player), mark)
    return Result(found, lambda: render.since(found))

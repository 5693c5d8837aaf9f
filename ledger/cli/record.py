"""Running a recording command, and saying what it did."""

from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec

import msgspec

from ledger.campaign.api import Campaign
from ledger.campaign.outcome import Outcome
from ledger.cli.render import answers
from ledger.cli.run import Run
from ledger.reports.answer import answer
from ledger.text import event_numbers

P = ParamSpec("P")


def record(
    run: Run,
    method: Callable[Concatenate[Campaign, P], Outcome],
    *args: P.args,
    **kwargs: P.kwargs,
) -> None:
    campaign = run.campaign
    kwargs.update(run.options, dry_run=False)
    # A dry run is the real thing rolled back, so the answer is worked out inside the transaction
    # and printed only after it.
    with campaign.batch(dry_run=run.dry_run):
        outcome = method(campaign, *args, **kwargs)
        lens = run.lens()
        said = answer(lens, outcome, dry_run=run.dry_run)
    if said.events:
        run.stored = f"It was stored as {event_numbers(said.events)}"
    more: dict[str, Any] = msgspec.structs.asdict(outcome.roll) if outcome.roll else {}
    if said.events and said.lines and said.lines[0].kind == "session-end":
        more["receipt"] = str(lens.story.log.receipt(said.events[-1]))
    run.answer(said, answers.answer(said, more.get("receipt")), **more)

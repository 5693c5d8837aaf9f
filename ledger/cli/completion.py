"""What the shell and the prompt offer to complete."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice

import typer

from ledger.cli.run import Run
from ledger.errors import LedgerError
from ledger.history import names as matching
from ledger.history.positions import START
from ledger.reports.lens import Lens
from ledger.store import roster
from ledger.text import visible

_BODY = ("head", "face", "neck", "shoulder", "arm", "hand", "chest", "belly", "back", "leg", "foot")
_RECENT_HITS = 200


def fitting(typed: str, choices: Iterable[str]) -> list[str]:
    start = matching.fold(typed)
    # A shell would obey a control code, and a name with one can still be typed by its start.
    safe = (choice for choice in dict.fromkeys(choices) if visible(choice) == choice)
    return [
        c for c in safe if matching.fold(c).startswith(start) or matching.starts(typed[:100], c)
    ]


def _from_campaign(ctx: typer.Context, find: Callable[[Lens], Iterable[str]]) -> list[str]:
    run = ctx.obj.next_line(None) if isinstance(ctx.obj, Run) else Run()
    for given in (ctx.find_root().params, ctx.params):
        run.database = given.get("database") or run.database
        run.campaign_name = given.get("campaign_name") or run.campaign_name
    with suppress(LedgerError):
        return list(find(run.lens()))
    return []


def names(ctx: typer.Context, incomplete: str) -> list[str]:
    def present(lens: Lens) -> Iterator[str]:
        stints = roster.present(lens.story, lens.at, retired=ctx.info_name == "return")
        return (stint.name for stint in stints)

    return _as_typed(ctx, incomplete, fitting(incomplete, _from_campaign(ctx, present)))


def locations(ctx: typer.Context, incomplete: str) -> list[str]:
    def used(lens: Lens) -> Iterator[str]:
        hits = lens.story.steps(START, lens.at, kinds=["hit"], backward=True)
        return filter(None, (getattr(s.event, "location", "") for s in islice(hits, _RECENT_HITS)))

    return _as_typed(ctx, incomplete, fitting(incomplete, [*_from_campaign(ctx, used), *_BODY]))


def _as_typed(ctx: typer.Context, typed: str, found: list[str]) -> list[str]:
    """A shell keeps only what starts with the typed letters, and doesn't quote it for us."""
    if isinstance(ctx.obj, Run) and ctx.obj.playing:
        return found
    plain = ("-".join(matching.words(c)) if not c.isalnum() else c for c in found)
    size, start = len(typed), matching.fold(typed)
    return [typed + c[size:] for c in plain if matching.fold(c[:size]) == start]


def among(choices: Iterable[str]) -> Callable[[str], list[str]]:
    def complete(incomplete: str) -> list[str]:
        return [choice for choice in choices if choice.startswith(incomplete)]

    return complete

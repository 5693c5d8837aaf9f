"""The commands that settle a dispute."""

from pathlib import Path
from typing import Annotated

from msgspec.structs import asdict

from ledger.commands.call import Call, Result
from ledger.commands.declare import (
    HISTORY,
    LOOK,
    At,
    Force,
    KnownAt,
    Markdown,
    Names,
    Phrase,
    Player,
    command,
)
from ledger.errors import Refused
from ledger.exchange import files
from ledger.fields import EventNumber, Someone, Switch, Text
from ledger.reports import audit, check, diff, markdown, recap, show, why
from ledger.reports.render import audit as render
from ledger.reports.render.base import say

Html = Annotated[
    str | None, Text("Write one page that needs no network.", metavar="FILE", local=True)
]


@command("check", LOOK, "check john conscious=yes --at 3")
def check_(
    call: Call,
    *words: Annotated[
        str, Someone("Who, then what their sheet says.", metavar="NAME FIELD=VALUE…", many=True)
    ],
    at: At = None,
    known_at: KnownAt = None,
) -> Result:
    """Hold a player's sheet against the ledger, and find where they parted."""
    found = check.check(call.reader(at, known_at), words)
    if found.differences:
        raise Refused(*render.difference(found), **asdict(found))
    return Result(found, lambda: [say(f"{found.name}'s sheet is right ({found.view.label}).")])


@command("why", LOOK, "why john", open=True)
def why_(
    call: Call,
    *words: Annotated[
        str,
        Someone(
            "Who, and perhaps one of their numbers.", metavar="NAME [FIELD]", many=True, open=True
        ),
    ],
    all: Annotated[bool, Switch("Every event that counts, not a screenful.", open=True)] = False,
    at: At = None,
    known_at: KnownAt = None,
    player: Player = False,
    as_markdown: Markdown = False,
) -> Result:
    """Show the events and the arithmetic behind a character's numbers."""
    reader = call.reader(at, known_at, player)
    shown = why.why(reader, words, all=all)
    cut = call.wants_data and any(reason.earlier for reason in shown.reasons)
    found = why.why(reader, words, all=True) if cut else shown
    return Result(
        found,
        lambda: render.why(shown),
        {},
        lambda: markdown.why(shown),
        as_markdown,
        shorten=None if all else lambda: render.less_why(shown),
    )


def _page(
    call: Call, found: audit.Audit | recap.Recap, file: str, force: bool, brief: bool = False
) -> Result:
    from ledger.reports import html

    with files.writing(path := Path(file), force=force, database=call.unit.log.db.path) as draft:
        draft.write_text(html.report(found, brief=brief), encoding="utf-8")
    call.stored = f"{path} was written"
    secret = (found.story if isinstance(found, recap.Recap) else found).secret
    said = [say(f"Wrote {path} ({found.view.label})."), *[say(audit.SECRET, "bold red")] * secret]
    return Result(found, lambda: said, {"file": str(path), "secret": secret})


@command("audit", LOOK, "audit --markdown", open=True)
def audit_(
    call: Call,
    combat: Annotated[
        str | None,
        Phrase("A number or name; by default the latest.", metavar="[COMBAT]", open=True),
    ] = None,
    *,
    all: Annotated[bool, Switch("The whole campaign.", open=True)] = False,
    at: At = None,
    known_at: KnownAt = None,
    player: Player = False,
    brief: Annotated[
        bool, Switch("The verdict alone: in Markdown, one message.", open=True)
    ] = False,
    as_markdown: Markdown = False,
    html: Html = None,
    force: Force = False,
) -> Result:
    """Give a fight's verdict, then each round as played and as corrected."""
    found = audit.audit(call.reader(at, known_at, player), combat, all=all)
    if html:
        return _page(call, found, html, force, brief)
    if brief:
        return Result(
            found, lambda: render.verdict(found), {}, lambda: markdown.brief(found), as_markdown
        )
    return Result(
        found, lambda: render.audit(found), {}, lambda: markdown.audit(found), as_markdown
    )


@command("recap", HISTORY, "recap --player", open=True)
def recap_(
    call: Call,
    session: Annotated[
        str | None,
        Phrase("A number or title; by default the latest.", metavar="[SESSION]", open=True),
    ] = None,
    *,
    known_at: KnownAt = None,
    player: Player = False,
    html: Html = None,
    force: Force = False,
) -> Result:
    """Write up a session in Markdown, with how everyone stands and the receipt."""
    found = recap.recap(call.reader(None, known_at, player), session)
    if html:
        return _page(call, found, html, force)
    return Result(found, list, {}, lambda: markdown.recap(found), as_markdown=True)


@command("diff", LOOK, "diff 2 3", public=True)
def diff_(
    call: Call,
    start: Annotated[str, Text("From just after this point.", metavar="POINT")],
    end: Annotated[str, Text("To just after this one.", metavar="POINT")],
    *names: Names,
    known_at: KnownAt = None,
) -> Result:
    """Show what changed between two points."""
    found = diff.diff(call.reader(None, known_at), start, end, names)
    return Result(found, lambda: render.diff(found))


@command("show", LOOK, "show 3")
def show_(
    call: Call,
    event: Annotated[int | str, EventNumber("The event's number.")],
    *,
    known_at: KnownAt = None,
) -> Result:
    """Show one event, with its author, times, hash, corrections and effect."""
    found = show.show(call.reader(None, known_at), event)
    return Result(found, lambda: render.show(found))

"""The reports that check, explain and write up the story."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from msgspec.structs import asdict

from ledger.commands.call import Call, Result
from ledger.commands.declare import (
    HISTORY,
    LOOK,
    POINTS,
    At,
    Force,
    Gm,
    Html,
    KnownAt,
    Markdown,
    Names,
    Phrase,
    Player,
    Turns,
    command,
)
from ledger.errors import Refused
from ledger.fields import EventNumber, Someone, Switch, Text
from ledger.files import user_files
from ledger.history.names import Who
from ledger.reading.reader import View
from ledger.reports.audit import audit, recap
from ledger.reports.queries import check, diff, show, why
from ledger.reports.render import markdown
from ledger.reports.render.terminal import audit as render
from ledger.reports.render.terminal.base import say

Report = audit.Audit | recap.Recap


@command("check", LOOK, "check john conscious=yes --at 3")
def check_(
    call: Call,
    *words: Annotated[
        str,
        Someone(
            "Who, then what their sheet says.", metavar="NAME FIELD=VALUE…", many=True, needed=True
        ),
    ],
    at: At = None,
    known_at: KnownAt = None,
    sheet: Mapping[str, Any] | None = None,
) -> Result:
    """Hold a player's sheet against the ledger, and find where they parted."""
    who: list[Who] = [words[0], *(word for word in words[1:] if "=" not in str(word))]
    typed = (str(word).partition("=")[::2] for word in words[1:] if "=" in str(word))
    found = check.check(call.reader(at, known_at), who, [*typed, *(sheet or {}).items()])
    if found.differences and sheet is None:  # For a script, a wrong sheet is a failure.
        raise Refused(*render.difference(found), **asdict(found))
    return Result(found, lambda: [say(f"{found.name}'s sheet is right ({found.view.label}).")])


@command("why", LOOK, "why john", open=True)
def why_(
    call: Call,
    *words: Annotated[
        str,
        Someone(
            "Who, and perhaps one of their numbers.",
            metavar="NAME [FIELD]",
            needed=True,
            many=True,
            open=True,
        ),
    ],
    all: Annotated[bool, Switch("Every event that counts, not a screenful.", open=True)] = False,
    at: At = None,
    known_at: KnownAt = None,
    player: Player = False,
    as_markdown: Markdown = False,
    gm: Gm = False,
) -> Result:
    """Show the events and the arithmetic behind a character's numbers."""
    make = partial(why.why, words=words, all=all)
    found, shown = call.report(make, at, known_at, player=player, gm=gm, handout=as_markdown)
    if call.wants_data and any(reason.earlier for reason in found.reasons):
        found = make(call.reader(at, known_at, player), all=True)
    return Result(
        found,
        lambda: render.why(shown),
        {},
        lambda: markdown.why(shown),
        as_markdown,
        shorten=None if all else lambda: render.less_why(shown),
    )


def write_page(
    call: Call, data: object, view: View, page: str, file: str, force: bool, secret: bool = False
) -> Result:
    with user_files.writing(
        path := Path(file), force=force, database=call.unit.log.db.path
    ) as draft:
        draft.write_text(page, encoding="utf-8")
    call.stored = f"{path} was written"
    said = [say(f"Wrote {path} ({view.label}).")]
    if not view.player:
        said.append(say(audit.gm_copy(secret), "bold red"))
    return Result(data, lambda: said, {"file": str(path), "secret": secret})


def _page(call: Call, found: Report, shown: Report, file: str, force: bool, brief: bool) -> Result:
    from ledger.reports.render import html

    secret = (shown.story if isinstance(shown, recap.Recap) else shown).secret
    return write_page(call, found, shown.view, html.report(shown, brief=brief), file, force, secret)


@command("audit", LOOK, "audit --markdown", open=True)
def audit_(
    call: Call,
    combat: Annotated[
        str | None,
        Phrase(
            "A number or name; by default the latest.", metavar="[COMBAT]", open=True, also=(int,)
        ),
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
    gm: Gm = False,
    force: Force = False,
) -> Result:
    """Give a fight's verdict, then each round as played and as corrected."""
    make, handout = partial(audit.audit, which=combat, all=all), as_markdown or bool(html)
    found, shown = call.report(make, at, known_at, player=player, gm=gm, handout=handout)
    if html:
        return _page(call, found, shown, html, force, brief)
    draw, write = (render.verdict, markdown.brief) if brief else (render.audit, markdown.audit)
    return Result(found, lambda: draw(shown), {}, lambda: write(shown), as_markdown)


@command("recap", HISTORY, "recap", open=True)
def recap_(
    call: Call,
    session: Annotated[
        str | None,
        Phrase(
            "A number or title; by default the latest.", metavar="[SESSION]", open=True, also=(int,)
        ),
    ] = None,
    *,
    brief: Annotated[bool, Switch("Without the events: one message in a chat.", open=True)] = False,
    turns: Turns = False,
    known_at: KnownAt = None,
    player: Player = False,
    html: Html = None,
    gm: Gm = False,
    force: Force = False,
) -> Result:
    """Write up a session for the players, in Markdown, with the standing and the receipt."""
    make = partial(recap.recap, which=session, turns=turns)
    found, shown = call.report(make, None, known_at, player=player, gm=gm, handout=True)
    if html:
        return _page(call, found, shown, html, force, brief)
    write = markdown.brief_recap if brief else markdown.recap
    return Result(found, list, {}, lambda: write(shown), as_markdown=True)


@command("diff", LOOK, "diff 2 3", public=True)
def diff_(
    call: Call,
    start: Annotated[str, Text("From just after this point.", metavar="POINT", also=POINTS)],
    end: Annotated[str, Text("To just after this one.", metavar="POINT", also=POINTS)],
    *names: Names,
    known_at: KnownAt = None,
) -> Result:
    """Show what changed between two points."""
    found = diff.diff(call.reader(None, known_at), start, end, names)
    return Result(found, lambda: render.diff(found))


@command("show", LOOK, "show 3", open=True)
def show_(
    call: Call,
    event: Annotated[int | str, EventNumber("The event's number.", open=True)],
    *,
    known_at: KnownAt = None,
    player: Player = False,
) -> Result:
    """Show one event, with its author, corrections, effect, and the evidence for it."""
    found = show.show(call.reader(None, known_at, player), event)
    return Result(found, lambda: render.show(found))

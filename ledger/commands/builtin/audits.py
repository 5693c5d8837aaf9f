"""The reports that check, explain and write up the story."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from msgspec.structs import asdict

from ledger.commands.call import Call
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
from ledger.commands.reply import Reply
from ledger.errors import Refused
from ledger.fields import EventNumber, Someone, Switch, Text
from ledger.files import user_files
from ledger.history.names import Who
from ledger.reports.audit import audit, recap
from ledger.reports.document import (
    Document,
    Title,
    say,
)
from ledger.reports.layouts import audit as layout
from ledger.reports.layouts import explanations
from ledger.reports.queries import check, diff, show, why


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
) -> Reply:
    """Hold a player's sheet against the ledger, and find where they parted."""
    who: list[Who] = [words[0], *(word for word in words[1:] if "=" not in str(word))]
    typed = (str(word).partition("=")[::2] for word in words[1:] if "=" in str(word))
    report = check.check(call.reader(at, known_at), who, [*typed, *(sheet or {}).items()])
    if report.differences and sheet is None:  # For a script, a wrong sheet is a failure.
        raise Refused(*explanations.difference(report), **asdict(report))
    return Reply(report, lambda: [say(f"{report.name}'s sheet is right ({report.view.label}).")])


@command("why", LOOK, "why john", open=True, slash=True)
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
) -> Reply:
    """Show the events and the arithmetic behind a character's numbers."""
    make = partial(why.why, words=words, all=all)
    report, shown = call.report(make, at, known_at, player=player, gm=gm, handout=as_markdown)
    if call.wants_data and any(reason.earlier for reason in report.reasons):
        report = make(call.reader(at, known_at, player), all=True)
    return Reply(
        report,
        lambda: explanations.why(shown),
        as_markdown=as_markdown,
        shorten=None if all else lambda: explanations.shorten_why(shown),
    )


def write_page(call: Call, value: object, document: Document, file: str, force: bool) -> Reply:
    from ledger.reports.render import html

    title, *_ = blocks = [*document]
    assert isinstance(title, Title)
    with user_files.writing(
        path := Path(file), force=force, database=call.unit.log.db.path
    ) as draft:
        draft.write_text(html.page(blocks), encoding="utf-8")
    call.stored = f"{path} was written"
    lines = [say(f"Wrote {path} ({title.view.label}).")]
    if not title.view.player:
        lines.append(say(title.gm_copy, "danger"))
    return Reply(value, lambda: lines, {"file": str(path), "secret": title.secret})


@command("audit", LOOK, "audit --markdown", open=True, reads_all=True)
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
) -> Reply:
    """Give a fight's verdict, then each round as played and as corrected."""
    make, handout = partial(audit.audit, which=combat, all=all), as_markdown or bool(html)
    report, shown = call.report(make, at, known_at, player=player, gm=gm, handout=handout)
    draw = partial(layout.verdict if brief else layout.audit, shown)
    if html:
        return write_page(call, report, draw(), html, force)
    return Reply(report, draw, as_markdown=as_markdown, one_message=brief)


@command("recap", HISTORY, "recap", open=True, slash=True, reads_all=True)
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
) -> Reply:
    """Write up a session for the players, in Markdown, with the standing and the receipt."""
    make = partial(recap.recap, which=session, turns=turns)
    report, shown = call.report(make, None, known_at, player=player, gm=gm, handout=True)
    draw = partial(layout.brief_recap if brief else layout.recap, shown)
    if html:
        return write_page(call, report, draw(), html, force)
    return Reply(report, draw, as_markdown=True, one_message=brief)


@command("diff", LOOK, "diff 2 3", public=True)
def diff_(
    call: Call,
    start: Annotated[str, Text("From just after this point.", metavar="POINT", also=POINTS)],
    end: Annotated[str, Text("To just after this one.", metavar="POINT", also=POINTS)],
    *names: Names,
    known_at: KnownAt = None,
) -> Reply:
    """Show what changed between two points."""
    report = diff.diff(call.reader(None, known_at), start, end, names)
    return Reply(report, lambda: explanations.diff(report))


@command("show", LOOK, "show 3", open=True)
def show_(
    call: Call,
    event: Annotated[int | str, EventNumber("The event's number.", open=True)],
    *,
    known_at: KnownAt = None,
    player: Player = False,
) -> Reply:
    """Show one event, with its author, corrections, effect, and the evidence for it."""
    shown = show.show(call.reader(None, known_at, player), event)
    return Reply(shown, lambda: explanations.show(shown))

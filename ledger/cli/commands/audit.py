from pathlib import Path
from typing import Annotated

from msgspec.structs import asdict

from ledger.cli import options as o
from ledger.cli import streams
from ledger.cli.catalogue import command
from ledger.cli.render import audit as render
from ledger.cli.render.base import say, screenful
from ledger.cli.run import Run
from ledger.errors import Refused
from ledger.exchange import files
from ledger.reports import audit, check, diff, markdown, recap, show, why

Html = Annotated[Path | None, o.option("--html", "FILE", "Write one page that needs no network.")]


@command("check", "check john resistance=3 health=injured --at 3")
def check_(
    run: Run,
    words: Annotated[list[str], o.names("NAME FIELD=VALUE…", "Who, then what their sheet says.")],
    at: o.At = None,
    known_at: o.KnownAt = None,
) -> None:
    """Hold a player's sheet against the ledger, and find where they parted."""
    found = check.check(run.lens(at, known_at), words)
    if found.differences:
        raise Refused(*render.difference(found), **asdict(found))
    run.answer(found, [say(f"{found.name}'s sheet is right ({found.view.label}).")])


@command("why", "why john resistance")
def why_(
    run: Run,
    words: Annotated[
        list[str], o.names("NAME [FIELD]", f"Who, and perhaps one of {', '.join(why.TITLES)}.")
    ],
    all: Annotated[bool, o.switch("--all", "Every event that counts, not a screenful.")] = False,
    at: o.At = None,
    known_at: o.KnownAt = None,
    player: o.Player = False,
) -> None:
    """Show the events and the arithmetic behind a character's numbers."""
    found = why.why(run.lens(at, known_at, player), words, all=all or run.json)
    run.answer(found, render.why(found) if all else screenful(found, render.why, render.less_why))


def _write_page(run: Run, found: audit.Audit | recap.Recap, path: Path, force: bool) -> None:
    from ledger.reports import html

    with files.writing(path, force=force, database=run.path) as draft:
        draft.write_text(html.report(found), encoding="utf-8")
    run.answer(found, [say(f"Wrote {path} ({found.view.label}).")], file=str(path))


def _print_markdown(run: Run, found: object, text: str) -> None:
    if run.json:
        run.print_json(found, markdown=text)
    else:
        streams.Data().write(text)


@command("audit", "audit --markdown")
def audit_(
    run: Run,
    combat: Annotated[
        list[str] | None, o.argument("[COMBAT]", "A number or name; by default the latest.")
    ] = None,
    all: Annotated[bool, o.switch("--all", "The whole campaign.")] = False,
    at: o.At = None,
    known_at: o.KnownAt = None,
    player: o.Player = False,
    as_markdown: Annotated[bool, o.switch("--markdown", "Text to paste into a chat.")] = False,
    html: Html = None,
    force: o.Force = False,
) -> None:
    """Go through a fight round by round: as played, as corrected, and what to look at."""
    found = audit.audit(run.lens(at, known_at, player), o.phrase(combat), all=all)
    if html:
        _write_page(run, found, html, force)
    elif as_markdown:
        _print_markdown(run, found, markdown.audit(found))
    else:
        run.answer(found, render.audit(found))


@command("recap", "recap --player")
def recap_(
    run: Run,
    session: Annotated[
        list[str] | None, o.argument("[SESSION]", "A number or title; by default the latest.")
    ] = None,
    known_at: o.KnownAt = None,
    player: o.Player = False,
    html: Html = None,
    force: o.Force = False,
) -> None:
    """Write up a session in Markdown, with how everyone stands and the receipt."""
    found = recap.recap(run.lens(None, known_at, player), o.phrase(session))
    if html:
        _write_page(run, found, html, force)
    else:
        _print_markdown(run, found, markdown.recap(found))


@command("diff", "diff 2 3")
def diff_(
    run: Run,
    start: Annotated[str, o.argument("POINT", "From just after this point.")],
    end: Annotated[str, o.argument("POINT", "To just after this one.")],
    names: o.AnyNames = None,
    known_at: o.KnownAt = None,
) -> None:
    """Show what changed between two points."""
    found = diff.diff(run.lens(None, known_at), start, end, names or ())
    run.answer(found, render.diff(found))


@command("show", "show 3")
def show_(
    run: Run,
    event: Annotated[int, o.argument("N", "The event's number.", parser=o.event_number)],
    known_at: o.KnownAt = None,
) -> None:
    """Show one event, with its author, times, hash, corrections and effect."""
    found = show.show(run.lens(None, known_at), event)
    run.answer(found, render.show(found))

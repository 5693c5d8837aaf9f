"""The commands that put the table on the web."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread
from typing import Annotated

from ledger import extras
from ledger.cli.run import Run
from ledger.cli.start import not_within_play
from ledger.commands.declare import START, Phrase, command
from ledger.commands.reply import Reply
from ledger.commands.unit import author_or_login
from ledger.errors import Refused, UsageError, quoted
from ledger.fields import Number, Switch, Text, not_together
from ledger.maintenance import copies
from ledger.reports.document import Document, Drawing, say, soft
from ledger.reports.render import terminal
from ledger.store import invites, opening
from ledger.store.db.address import Address
from ledger.store.story import seats
from ledger.store.story.story import Story
from ledger.text import counted, tidy, typed

Port = Annotated[int, Number("8642 by default; 0 picks a free one.")]
HostNames = Annotated[
    list[str] | None, Text("A name that players reach it by.", metavar="NAME", many=True)
]
_ONLY_HERE = "Only this computer can follow it. `ledger table --lan` lets phones in."


@contextmanager
def _web(name: str, extra: str = "web") -> Iterator[None]:
    try:
        yield
    except ImportError:
        raise Refused(f"`{name}` needs the `{extra}` extra", extras.hint(extra)) from None


def _code(link: str) -> Document:
    from ledger.web import join_links

    # Its own colours, since not every camera reads a code that is light on dark.
    rows = join_links.blocks(link)
    yield Drawing(lambda _: (terminal.text(row, "bright_white on black") for row in rows))
    yield say(link, "strong")
    if join_links.is_local(link):
        yield soft(_ONLY_HERE)


@command("table", START, "table --lan", local=True)
def table(
    run: Run,
    *,
    lan: Annotated[bool, Switch("Let in the phones and tablets on your network.")] = False,
    host: Annotated[str | None, Text("Listen on this address.", metavar="ADDRESS")] = None,
    port: Port = 8642,
    allow_host: HostNames = None,
    no_browser: Annotated[bool, Switch("Don't open a browser.")] = False,
) -> None:
    """Run the game from a browser, with the players on their phones."""
    import webbrowser

    not_within_play(run, "table")
    if lan and host is not None:
        raise not_together("--lan", "--host")
    with _web("table"):
        from ledger.hosting.connections import Connections
        from ledger.web import app, join_links
        from ledger.web.feeds import Feeds
        from ledger.web.guests import Guests
        from ledger.web.server import Server
    usual = "0.0.0.0" if lan else "127.0.0.1"
    server = Server(usual if host is None else host, port, allow_host or ())
    address, owner = Address(run.db), author_or_login(run.author)
    guests = Guests(Feeds(Connections(address)), owner, server.url, run.campaign_name)
    link = join_links.link(server.url, token := guests.token)

    def shown() -> Document:
        yield say("The GM's screen, secrets and all. Keep this link to yourself:")
        yield from _code(link)
        if server.other_urls:
            yield soft(f"This computer is also at {' and '.join(server.other_urls)}")
        yield soft("Invite the players under Seats. Ctrl-C stops the table.")

    run.answer(Reply({"url": server.url, "token": token, "link": link}, shown))
    sys.stdout.flush()
    if not no_browser:  # In a thread, as some browsers return only once they are closed.
        local = join_links.link(server.local_url, token)
        Thread(target=webbrowser.open, args=[local], daemon=True).start()
    with copies.while_open(address):
        server.run(app.make_table(guests, server.is_ours))


@command("invite", START, "invite Kim", local=True)
def invite(
    run: Run,
    player: Annotated[
        str, Phrase("The person's name, as in `seat`.", metavar="[PLAYER]")
    ] = invites.SPECTATOR,
    *,
    spectator: Annotated[bool, Switch("For anyone, to read the players' view.")] = False,
    gm: Annotated[bool, Switch("For a GM's device: it sees and may do everything.")] = False,
    revoke: Annotated[bool, Switch("End all of that person's links at once.")] = False,
    url: Annotated[
        str | None, Text("The table's address, if not where it last ran.", metavar="URL")
    ] = None,
) -> Reply:
    """Give someone a link and a QR code for the table."""
    if spectator and (player or gm):
        raise not_together("--spectator", "--gm" if gm else "a name")
    if not (player or spectator):
        raise UsageError("Missing argument PLAYER", "Give a name, or --spectator.")
    name = tidy(player) or "a spectator"
    if revoke:
        if gm or url:
            raise not_together("--revoke", "--gm" if gm else "--url")
        ended = invites.revoke(run.unit.log, player)
        run.stored = "The links were revoked"
        text = f"Ended {counted(ended, 'link')} of {name}'s."
        return Reply.saying({"player": name, "revoked": ended}, text)
    with _web("invite"):
        from ledger.web import join_links
    if url is not None and not url.startswith(("http://", "https://")):
        raise UsageError(
            f"{quoted(url)} is not a web address", "Start it with https:// or http://."
        )
    story = Story(run.unit.log)
    token = invites.issue(story.log, player, gm=gm)
    link, seat = (
        join_links.link(url or join_links.recall(story.log.uid), token),
        seats.of(story, player),
    )

    def shown() -> Document:
        yield say(
            ("For anyone who watches" if spectator else f"For {name} alone")
            + (", with the GM's screen:" if gm else ":")
        )
        yield from _code(link)
        if not (gm or spectator or (seat and seat.characters)):
            yield soft(f"They play nobody yet: `seat {typed(name, 'PLAYER')} NAME`.")

    return Reply({"player": tidy(player), "gm": gm, "token": token, "link": link}, shown)


@command("serve", START, "serve --port 8642", local=True)
def serve(
    run: Run,
    *,
    host: Annotated[str, Text("0.0.0.0 lets phones in.", metavar="ADDRESS")] = "127.0.0.1",
    port: Port = 8642,
    allow_host: HostNames = None,
    gm: Annotated[bool, Switch("Show the secrets too. Loopback only.")] = False,
) -> None:
    """Serve a read-only page of the table that follows the game."""
    not_within_play(run, "serve")
    with _web("serve"):
        from ledger.web import app
        from ledger.web.server import Server
    log = Story(run.unit.log).log  # It refuses a damaged campaign now, and not on each page.
    server = Server(host, port, allow_host or (), gm=gm)
    whose = "The GM's view" if gm else "The players' view"
    run.answer(
        Reply({"url": server.url}, lambda: [say(f"{whose} is at {server.url}  (Ctrl-C stops it)")])
    )
    sys.stdout.flush()
    server.run(app.make(log, gm=gm, is_ours=server.is_ours, campaign=run.campaign_name))


@command("discord", START, "discord", local=True)
def discord_(
    run: Run,
    *,
    server: Annotated[
        list[str] | None,
        Text("Let this server's managers start campaigns too.", metavar="ID", many=True),
    ] = None,
) -> None:
    """Run a Discord bot, with the token in DISCORD_TOKEN."""
    not_within_play(run, "discord")
    with _web("discord", "discord"):
        from ledger.bot import client
    if not (token := os.environ.get("DISCORD_TOKEN", "").strip()):
        raise Refused(
            "DISCORD_TOKEN is not set", "Set it to the token on your application's Bot page."
        )
    opening.connect(address := Address(run.db), create=True).close()

    def announce(link: str) -> None:
        text = "The bot is running, until Ctrl-C. This link adds it to a server:"
        run.answer(Reply({"link": link}, lambda: [say(text), say(link, "strong")]))

    with copies.while_open(address):
        client.Bot(address, announce, server or ()).serve(token)

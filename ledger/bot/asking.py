"""What a member asks of the ledger. Each runs in a thread, and knows nothing of Discord."""

from collections.abc import Callable
from itertools import count
from typing import NamedTuple

from ledger.commands.builtin.founding import Founding
from ledger.commands.reply import Reply
from ledger.commands.syntax import line, parser
from ledger.commands.syntax.line import Request
from ledger.errors import Refused
from ledger.hosting.connections import Connection
from ledger.hosting.filled import Filled, filled_in
from ledger.hosting.viewer import Viewer, Viewing
from ledger.maintenance import copies
from ledger.store import catalog, channels, invites
from ledger.store.channels import Tie
from ledger.store.log import Log
from ledger.text import escaped, tidy

SIZE, _MOST_MESSAGES = 2_000, 5
_MORE = "\nThere is more than fits here. Ask for a part of it."
Asks = Callable[[Viewing], Request]


class Asker(NamedTuple):
    server: str
    channel: str
    member: str
    name: str
    manages: bool
    """They may manage the server."""
    key: str


class Told(NamedTuple):
    own: list[str]
    shared: list[str] = []
    """For the channel."""


def messages(reply: Reply, most: int = _MOST_MESSAGES) -> list[str]:
    """If it is too long for so many, the last says so."""
    if len(texts := reply.messages(SIZE)) <= most:
        return texts
    *texts, last = reply.messages(SIZE - len(_MORE))[:most]
    return [*texts, last + _MORE]


def _tie(on: Connection, who: Asker) -> Tie:
    if (tie := channels.of(on.db, who.channel)) is None or tie.server != who.server:
        raise Refused("This channel has no campaign", "`/campaign start` gives it one.")
    return tie


def viewing(on: Connection, who: Asker) -> Viewing:
    """Whoever has no seat only watches."""
    unit = on.unit((tie := _tie(on, who)).campaign)
    seat = channels.members(unit.log, tie).get(who.member)
    return Viewing(unit, Viewer(bool(seat.gm), seat.player) if seat else Viewer(False))


def run(asks: Asks, share: bool, on: Connection, who: Asker) -> Told:
    request = asks(own := viewing(on, who))
    command = parser.lookup(own.call, request.command)
    records = bool(request.spellings and command and command.method)
    if records and not own.viewer.name:
        raise Refused("You have no seat here", "The GM gives seats, with `/seat`.")
    if share and not records:
        shown = line.run(Viewing(own.call.unit, Viewer(False)).call, request)
        return Told(["The channel has it, in the players' view."], messages(shown))
    own.call.key = who.key
    result = line.run(own.call, request)
    if records and own.call.unit.ended_session:
        copies.keep(on.db.address, copies.SESSION_END)
    return Told(messages(result))


def seat(
    member: str, name: str, chosen: str, plays: list[str], gm: bool, on: Connection, who: Asker
) -> Told:
    """`chosen` is a player whom the campaign may know already. Their own `name` never is."""
    own, tie = viewing(on, who), _tie(on, who)
    if not own.viewer.gm:
        raise Refused("Seats are for the GM to give", "Ask the GM.")
    if member == who.member and not gm:
        raise Refused("You are the GM, and can record for anyone", "Seat someone else.")
    others = channels.members(own.log, tie)
    was = others.pop(member, None)
    name = tidy(chosen) or (was.player if was else _unused(own, name))
    if name.casefold() in (invite.player.casefold() for invite in others.values()):
        raise Refused(f"Another member is {name}", "Leave `player` out, or give another name.")
    sentences = [
        f"{escaped(name)} is now a GM." if gm else f"They now have {escaped(name)}'s seat."
    ]
    if not (gm or (chosen and not plays and name.casefold() in own.reader().seats())):
        given: Filled = {"who": plays} if plays else {"off": True}
        given["player"] = name
        sentences = run(lambda it: filled_in(it, "seat", given), False, on, who).own
    channels.admit(on.db, tie, member, name, gm=gm)
    return Told(sentences)


def _unused(gm: Viewing, name: str) -> str:
    name = _plain(name)
    taken = {
        *gm.reader().seats(),
        *(candidate.player.casefold() for candidate in invites.every(gm.log).values()),
    }
    numbered = (f"{name} {n}" if n > 1 else name for n in count(1))
    return next(candidate for candidate in numbered if candidate.casefold() not in taken)


def _plain(nickname: str) -> str:
    """A name needs a letter."""
    return tidy(nickname if any(map(str.isalpha, nickname)) else f"Member {nickname}")


def _may_tie(on: Connection, who: Asker) -> None:
    if not who.manages:
        raise Refused("That is for someone who may manage this server", "Ask one of them.")
    if channels.of(on.db, who.channel):
        raise Refused("This channel has a campaign already", "`/campaign untie` lets go of it.")


def start(name: str, game: str, server: str, on: Connection, who: Asker) -> Told:
    _may_tie(on, who)
    # Names are unique in a database, and a refusal mustn't tell of another server's.
    founding = Founding(f"{name} ({server[:30]})", game, gm := _plain(who.name), None, None, None)
    try:
        log = founding.carry_out(on.db)
    except Refused:
        raise Refused("This server has used that name", "Give another.") from None
    return _tied(log, who, gm, None)


def tie(link: str, on: Connection, who: Asker) -> Told:
    _may_tie(on, who)
    uid = invites.campaign_of(on.db, hash := invites.hashed(link.strip().rpartition("#")[2]))
    log = catalog.with_uid(on.db, uid)
    if not (log and (invite := invites.every(log).get(hash)) and invite.gm and not invite.path):
        raise Refused("That is no GM's link", "`ledger invite NAME --gm` makes one.")
    return _tied(log, who, invite.player, hash)


def _tied(log: Log, who: Asker, gm: str, link: str | None) -> Told:
    made = Tie(who.channel, who.server, log.uid, log.token(log.length()) or "")
    with log.db.transaction(invites.LOCK):
        channels.keep(log.db, made)
        channels.admit(log.db, made, who.member, gm, gm=True, link=link)
    text = f"This channel now plays **{escaped(log.name)}**"
    return Told(
        [f"{text}, and you are its GM. `/add` characters, and `/seat` their players."], [f"{text}."]
    )


def untie(on: Connection, who: Asker) -> Told:
    own, text = viewing(on, who), "This channel no longer has a campaign."
    if not (who.manages or own.viewer.gm):
        raise Refused("That is for the GM, or someone who may manage this server", "Ask them.")
    if own.viewer.gm:
        token = invites.issue(own.log, own.viewer.name or "", gm=True)
        text += f" Keep this link to yourself, for `/campaign tie`: `{token}`"
    channels.drop(on.db, who.channel)
    return Told([text])

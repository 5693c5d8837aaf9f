"""What a member asks of the ledger. Each runs in a thread, and knows nothing of Discord."""

import re
from collections.abc import Callable
from functools import cache
from itertools import count
from typing import NamedTuple

from ledger.commands import catalogue
from ledger.commands.reply import Reply
from ledger.commands.syntax import line, parser
from ledger.commands.syntax.line import Request
from ledger.errors import LedgerError, Refused
from ledger.games import registry
from ledger.hosting.connections import Connection
from ledger.hosting.filled import Filled, filled_in
from ledger.hosting.viewer import Viewer, Viewing
from ledger.maintenance import copies
from ledger.store import channels, invites
from ledger.store.channels import Tie
from ledger.text import escaped, tidy

SIZE, _MOST_MESSAGES = 2_000, 5
_MORE = "\nThere is more than fits here. Ask for a part of it."
_CODE, _OPTION = re.compile("(`[^`]+`)"), re.compile(r"--([a-z][a-z-]*)(?: [A-Z]+\b)?")
Asks = Callable[[Viewing], Request]


class Asker(NamedTuple):
    server: str
    channel: str
    member: str
    name: str
    manages: bool
    """They may manage the server."""
    key: str
    parent: str | None = None
    """The channel or forum that this one is a thread of."""
    in_forum: bool = False
    trusted: bool = False
    """They own the bot, or the host has named their server."""
    lacking: str = ""
    """The permissions that the bot needs in this channel, and doesn't have."""


class Told(NamedTuple):
    own: list[str]
    shared: list[str] = []
    """For the channel."""
    known: int = 0
    """How much of the log a shared report may tell of."""


def refusal(error: LedgerError, *, typed: bool) -> str:
    """In Discord's words. Only in a `typed` line do options have their dashes."""

    def reworded(part: str) -> str:
        if _CODE.fullmatch(part):
            is_line = part[1:-1].partition(" ")[0] in _commands()
            return f"`/ledger {part[1:]}" if is_line else part
        return escaped(part) if typed else _OPTION.sub(r"`\1`", escaped(part))

    lines = f"{error.message}.", error.hint
    return "\n".join("".join(map(reworded, _CODE.split(line))) for line in lines)[:SIZE]


@cache
def _commands() -> set[str]:
    every = (name for game in registry.installed() for name in catalogue.every(game))
    return {"help", *(name.partition(" ")[0] for name in every)}


def messages(reply: Reply, most: int = _MOST_MESSAGES) -> list[str]:
    """If it is too long for so many, the last says so."""
    if len(texts := reply.messages(SIZE)) <= most:
        return texts
    *texts, last = reply.messages(SIZE - len(_MORE))[:most]
    return [*texts, last + _MORE]


def tie_of(on: Connection, who: Asker) -> Tie:
    tie = channels.around(on.db, who.channel, who.parent)
    if tie is None or tie.server != who.server:
        hint = "`/campaign start` begins one, and `/campaign tie` brings one back."
        raise Refused("This channel has no campaign", hint)
    return tie


def check_can_post(who: Asker) -> None:
    if who.lacking:
        raise Refused("The bot can't post in this channel", f"Give it {who.lacking} here.")


def check_seated(own: Viewing) -> None:
    if not own.viewer.name:
        raise Refused("You have no seat here", "The GM gives seats, with `/seat`.")


def viewing(on: Connection, who: Asker) -> Viewing:
    """Whoever has no seat only watches."""
    unit = on.unit((tie := tie_of(on, who)).campaign)
    seat = channels.members(unit.log, tie).get(who.member)
    return Viewing(unit, Viewer(bool(seat.gm), seat.player) if seat else Viewer(False))


def run(asks: Asks, share: bool, on: Connection, who: Asker) -> Told:
    request = asks(own := viewing(on, who))
    command = parser.lookup(own.call, request.command)
    records = bool(request.spellings and command and command.method)
    if records:
        check_seated(own)
    elif share:
        check_can_post(who)
        shown = line.run(Viewing(own.call.unit, Viewer(False)).call, request)
        return Told(
            ["The channel has it, in the players' view."], messages(shown), own.log.length()
        )
    own.call.key = who.key
    result = line.run(own.call, request)
    if records and own.call.unit.ended_session:
        copies.keep(on.db.address, copies.SESSION_END)
    return Told(messages(result))


def typed(text: str, own: Viewing) -> Request:
    request = line.parse_text(own.call, text)
    for values in request.spellings if request.command == "add" else ():
        if values.keys().isdisjoint(("npc", "hidden", "encounter", "owner")):
            hint = "Add --npc for a foe. Use `/add` for a player's character."
            raise Refused("The channel would be shown their numbers", hint)
    return request


def seat(
    member: str,
    name: str,
    chosen: str,
    plays: list[str],
    gm: bool | None,
    on: Connection,
    who: Asker,
) -> Told:
    """`chosen` is a player whom the campaign may know already. Their own `name` never is.
    With no word on `gm`, a GM stays one."""
    own, tie = viewing(on, who), tie_of(on, who)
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
    was_gm = bool(was and was.gm)
    has_seat = name.casefold() in own.reader().seats()
    if plays or not (gm or was_gm or (chosen and has_seat)):
        given: Filled = {"who": plays} if plays else {"off": True}
        given["player"] = name
        sentences = run(lambda it: filled_in(it, "seat", given), False, on, who).own
    if was_gm and not gm:
        stays = "They are still a GM. To change that, set `gm` to False."
        sentences.append(stays if gm is None else "They are no longer a GM.")
    channels.admit(on.db, tie, member, name, gm=was_gm if gm is None else gm)
    return Told(sentences)


def _unused(gm: Viewing, name: str) -> str:
    name = plain_name(name)
    taken = {
        *gm.reader().seats(),
        *(candidate.player.casefold() for candidate in invites.every(gm.log).values()),
    }
    numbered = (f"{name} {n}" if n > 1 else name for n in count(1))
    return next(candidate for candidate in numbered if candidate.casefold() not in taken)


def plain_name(nickname: str) -> str:
    """A name needs a letter."""
    return tidy(nickname if any(map(str.isalpha, nickname)) else f"Member {nickname}")

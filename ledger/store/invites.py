"""Who may use the table's web app. Only a secret's hash is kept, and outside the log.

A *link* holds a token, which a program sends with each request. A browser trades it once for a
*device*: a cookie of its own, which works only under that device's path.
"""

import secrets
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from typing import NamedTuple

from sqlalchemy import bindparam, delete, func, select, update

from ledger import events as ev
from ledger.errors import Refused, quoted
from ledger.fields import declared
from ledger.history import times
from ledger.store import catalog
from ledger.store.db.database import Database
from ledger.store.db.schema import channels, invites, posts
from ledger.store.log import Log
from ledger.store.story import seats
from ledger.store.story.story import Story
from ledger.text import tidy

SPECTATOR = ""
"""The name of whoever only watches."""
HANDOVER = timedelta(hours=3)
"""For so long, a device can let one other browser in."""
LOCK = -1
"""No campaign's writers wait for it."""

_i = invites.c
_THEIRS = _i.campaign_uid == bindparam("uid")
_EVERY = select(invites).where(_THEIRS)
_CAMPAIGN = select(_i.campaign_uid).where(_i.token_hash == bindparam("hash"))
MARK = func.count(), func.max(_i.created)
"""Over a campaign's rows, these change whenever one comes or goes."""
_MARK = select(*MARK).where(_THEIRS)


class Invite(NamedTuple):
    """A link, or with a `path` a device. It is laid out as a row of `invites`."""

    hash: str
    campaign: str
    player: str
    gm: int
    created: str
    path: str | None = None
    link: str | None = None
    """The hash of the link that a device came by."""
    handover: str | None = None
    """The hash of the secret with which it can let another browser in."""
    label: str | None = None
    used: str | None = None
    owner: int | None = None
    """It comes from the link that `table` printed, when that served every campaign."""


def now(ago: timedelta = timedelta(0)) -> str:
    return times.stamp(datetime.now(UTC) - ago)


def new_token() -> str:
    return secrets.token_urlsafe(24)


def hashed(token: str) -> str:
    """192 random bits can't be guessed, so a slow hash would add nothing."""
    return sha256(token.encode(errors="replace")).hexdigest()


def every(log: Log) -> dict[str, Invite]:
    """By hash. A player who has been renamed since is there under the new name."""
    found = [*map(Invite._make, log.db.rows(_EVERY, uid=log.uid))]
    for recorded, old, new in seats.renames(Story(log)) if found else ():
        found = [
            invite._replace(player=new)
            if not invite.gm
            and invite.created < recorded
            and invite.player.casefold() == old.casefold()
            else invite
            for invite in found
        ]
    return {invite.hash: invite for invite in found}


def mark(log: Log) -> tuple[object, ...]:
    return tuple(log.db.rows(_MARK, uid=log.uid)[0])


def campaign_of(db: Database, hash: str) -> str | None:
    uid: str | None = db.value(_CAMPAIGN, hash=hash)
    return uid


def hashes(db: Database) -> set[str]:
    return {row[0] for row in db.rows(select(_i.token_hash))}


def offering(db: Database, handover: str) -> str | None:
    """The hash of the device whose handover this is, which is then used up."""
    fresh = (_i.handover == handover) & (_i.created > now(HANDOVER))
    with db.transaction(LOCK):
        token_hash: str | None = db.value(select(_i.token_hash).where(fresh))
        db.run(update(invites).where(fresh).values(handover=None))
    return token_hash


def keep(db: Database, invite: Invite, instead_of: Collection[str] = ()) -> None:
    with db.transaction(LOCK):
        db.run(delete(invites).where(_i.token_hash.in_([invite.hash, *instead_of])))
        db.insert(invites, [tuple(invite)])


def touch(db: Database, hash: str) -> None:
    with db.transaction(LOCK):
        db.run(update(invites).where(_i.token_hash == hash).values(used=now()))


def issue(log: Log, player: str, *, gm: bool) -> str:
    """A further token for that person. Their earlier ones go on working."""
    if gm or player != SPECTATOR:
        declared(ev.Seat)["player"].check("The name", player)
    keep(log.db, Invite(hashed(token := new_token()), log.uid, tidy(player), int(gm), now()))
    return token


def revoke(log: Log, player: str) -> int:
    """Ends their links and devices. Returns how many links that was."""
    wanted = tidy(player).casefold()
    if not (
        theirs := [invite for invite in every(log).values() if invite.player.casefold() == wanted]
    ):
        whose = quoted(player) if player else "No spectator"
        raise Refused(
            f"{whose} has {'no' if player else 'a'} link", "Give the name that was invited."
        )
    _end(log.db, [invite.hash for invite in theirs])
    return len({invite.link or invite.hash for invite in theirs})


def revoke_device(log: Log, hash: str) -> None:
    """With its link, or it could come straight back. Other devices that came by that stay in."""
    if (device := every(log).get(hash)) is None:
        raise Refused("That device is already out", "Load the page again.")
    _end(log.db, [hash, device.link or hash])


def _end(db: Database, some: list[str]) -> None:
    with db.transaction(LOCK):
        db.run(delete(invites).where(_i.token_hash.in_(some)))


def erase(copy: Database) -> None:
    """Takes them and the Discord channels out of a SQLite file, its free pages too."""
    copy.run("PRAGMA secure_delete = ON")
    for table in (invites, channels, posts):
        if table.name in catalog.tables(copy):
            copy.run(delete(table))

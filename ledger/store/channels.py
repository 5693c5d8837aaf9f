"""Which Discord channel plays which campaign, and who its members are there. None of it is part
of the record."""

from typing import NamedTuple

from sqlalchemy import delete, select, update

from ledger.store import invites
from ledger.store.db.database import Database
from ledger.store.db.schema import channels
from ledger.store.invites import Invite
from ledger.store.log import Log


class Tie(NamedTuple):
    """It is laid out as a row of `channels`."""

    channel: str
    server: str
    campaign: str
    receipt: str
    """How far the channel has been told."""
    status: str | None = None
    """The id of its status message."""
    forum: str | None = None
    """The forum that it is a post of. A forum itself takes no messages, so a post is tied."""


def every(db: Database) -> list[Tie]:
    db.follow_path()
    return [*map(Tie._make, db.rows(select(channels)))]


def of(db: Database, channel: str) -> Tie | None:
    db.follow_path()
    rows = db.rows(select(channels).where(channels.c.channel == channel))
    return Tie._make(rows[0]) if rows else None


def around(db: Database, channel: str, parent: str | None) -> Tie | None:
    """A thread without a campaign of its own plays its channel's, or its forum's only one."""
    tie = of(db, channel)
    if tie or parent is None:
        return tie
    near = [tie for tie in every(db) if parent in (tie.channel, tie.forum)]
    return near[0] if len(near) == 1 else None


def keep(db: Database, tie: Tie) -> None:
    with db.transaction(invites.LOCK):
        db.insert(channels, [tuple(tie)])


def advance(db: Database, tie: Tie) -> None:
    """Unless it has been untied meanwhile."""
    same = (channels.c.channel == tie.channel) & (channels.c.campaign_uid == tie.campaign)
    with db.transaction(invites.LOCK):
        db.run(update(channels).where(same).values(receipt=tie.receipt, status=tie.status))


def drop(db: Database, channel: str) -> None:
    with db.transaction(invites.LOCK):
        db.run(delete(channels).where(channels.c.channel == channel))


def _start(tie: Tie) -> str:
    """A member is kept as a device, whose key no token can hash to."""
    return f"discord {tie.server} {tie.campaign} "


def members(log: Log, tie: Tie) -> dict[str, Invite]:
    """By their id."""
    start = _start(tie)
    every = invites.every(log).items()
    return {key.removeprefix(start): invite for key, invite in every if key.startswith(start)}


def admit(
    db: Database, tie: Tie, member: str, name: str, *, gm: bool, link: str | None = None
) -> None:
    now = invites.now()
    invite = Invite(_start(tie) + member, tie.campaign, name, int(gm), now, "discord", link)
    invites.keep(db, invite._replace(label="Discord", used=now))

"""What the Discord bot has posted, so that it can be edited or deleted. It is no part of the
record."""

from typing import NamedTuple

from sqlalchemy import delete, select

from ledger.store import invites
from ledger.store.db.database import Database
from ledger.store.db.schema import posts


class Posted(NamedTuple):
    """It is laid out as a row of `posts`."""

    key: str
    campaign: str
    channel: str
    message: str
    digest: str
    """Of what it says now."""
    first: int
    last: int
    """It tells of the events from `first` to `last`. For a shared report, `first` is 0."""


def has(db: Database, key: str) -> bool:
    return bool(db.rows(select(posts.c.key).where(posts.c.key == key)))


def since(db: Database, campaign: str, number: int) -> list[Posted]:
    """Those that reach that event or a later one, latest first."""
    wanted = (posts.c.campaign_uid == campaign) & (posts.c.last >= number)
    return [*map(Posted._make, db.rows(select(posts).where(wanted).order_by(posts.c.last.desc())))]


def keep(db: Database, post: Posted) -> None:
    with db.transaction(invites.LOCK):
        db.run(delete(posts).where(posts.c.key == post.key))
        db.insert(posts, [tuple(post)])


def forget(db: Database, key: str) -> None:
    with db.transaction(invites.LOCK):
        db.run(delete(posts).where(posts.c.key == key))

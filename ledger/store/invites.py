"""Who may use the table's web app. Only a token's hash is kept, and outside the log."""

import secrets
from datetime import UTC, datetime
from hashlib import sha256
from typing import NamedTuple

from sqlalchemy import bindparam, delete, select

from ledger import events as ev
from ledger.errors import Refused, quoted
from ledger.fields import declared
from ledger.history import times
from ledger.store.db.database import Database
from ledger.store.db.schema import invites
from ledger.store.log import Log
from ledger.text import tidy

_i = invites.c
_EVERY = select(_i.token_hash, _i.player, _i.gm).where(_i.campaign_uid == bindparam("uid"))


class Invite(NamedTuple):
    player: str
    gm: bool


def new_token() -> str:
    return secrets.token_urlsafe(24)


def hashed(token: str) -> str:
    """192 random bits can't be guessed, so a slow hash would add nothing."""
    return sha256(token.encode(errors="replace")).hexdigest()


def every(log: Log) -> dict[str, Invite]:
    """By the token's hash."""
    return {row[0]: Invite(row[1], bool(row[2])) for row in log.db.rows(_EVERY, uid=log.uid)}


def keep(log: Log, token: str, invite: Invite) -> None:
    now = times.stamp(datetime.now(UTC))
    with log.db.transaction(log.id):
        log.db.insert(invites, [(hashed(token), log.uid, invite.player, int(invite.gm), now)])


def issue(log: Log, player: str, *, gm: bool) -> str:
    """A further token for that person. Their earlier ones go on working."""
    declared(ev.Seat)["player"].check("The name", player)
    keep(log, token := new_token(), Invite(tidy(player), gm))
    return token


def revoke(log: Log, player: str) -> int:
    """Returns how many links that ended."""
    with log.db.transaction(log.id):
        wanted = tidy(player).casefold()
        theirs = [hash for hash, one in every(log).items() if one.player.casefold() == wanted]
        if not theirs:
            raise Refused(f"{quoted(player)} has no link", "Give the name that was invited.")
        log.db.run(delete(invites).where(_i.token_hash.in_(theirs)))
    return len(theirs)


def erase(copy: Database) -> None:
    """Takes them all out of a SQLite file, its free pages too."""
    copy.run("PRAGMA secure_delete = ON")
    copy.run(delete(invites))

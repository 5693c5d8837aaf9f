"""Whom a secret belongs to, and letting a browser in.

The *owner* started this server, and may open any campaign that it serves. Their link is stored
only once it is opened, and has a campaign. Until it has one, they are in the *lobby*.
"""

import asyncio
import re
import secrets
import time
from collections.abc import Collection
from contextlib import closing, suppress
from datetime import timedelta
from functools import partial
from typing import NamedTuple

from anyio import to_thread

from ledger.errors import LedgerError, NoCampaign, Replaced
from ledger.hosting.connections import Connection, Lane
from ledger.maintenance import copies
from ledger.store import catalog, invites, opening
from ledger.store.db.address import Address
from ledger.store.db.database import no_campaign
from ledger.store.invites import Invite
from ledger.store.log import Log
from ledger.web import join_links
from ledger.web.feed import Feed
from ledger.web.feeds import Feeds
from ledger.web.rate_limits import Denied

_NOTED = timedelta(minutes=5)
"""How often a device's use is written down."""
_SYSTEMS = "iPhone|iPad|Android|Windows|Macintosh|CrOS|Linux"
_BROWSERS = {
    "Edg": "Edge",
    "Firefox|FxiOS": "Firefox",
    "Chrome|CriOS": "Chrome",
    "Safari": "Safari",
}


class NotServed(Denied):
    """The link is good, but this run serves only another campaign."""


class Admitted(NamedTuple):
    path: str
    cookie: str
    handover: str


def _label(agent: str) -> str:
    system = max(re.findall(_SYSTEMS, agent), key=lambda word: word != "Linux", default="")
    browser = next(
        (name for mark, name in _BROWSERS.items() if re.search(mark, agent)), "A browser"
    )
    return f"{browser} on {system}" if system else browser


def sound_logs(address: Address) -> list[Log]:
    """On a connection of its own, as the file may have gone since the others were opened."""
    with closing(opening.connect(address)) as db:
        db.check_pages()
        return catalog.logs(db)


class Guests:
    def __init__(self, feeds: Feeds, owner: str, url: str, name: str | None = None) -> None:
        """With a `name`, it serves only that campaign."""
        self.feeds, self.connections, self.url, self.name = feeds, feeds.connections, url, name
        self.token = invites.new_token()
        self.only: str | None = None
        self.missing: LedgerError | None = None
        """Why there was no campaign at the start."""
        self._owner = invites.hashed(self.token)
        self._unstored: dict[str, Invite] = {}
        self._known, self._listed = set[str](), 0.0
        self._noted: dict[str, str] = {}
        self._noting: set[asyncio.Task[None]] = set()
        uid = ""
        try:
            sound_logs(self.connections.address)
            uid = self.connections.now(Lane.WATCH, self._first)
        except copies.LOST as error:
            self.missing = error
        self._link = Invite(self._owner, uid, owner, 1, invites.now(), owner=int(name is None))
        self._unstored[self._owner] = self._link

    def _first(self, on: Connection) -> str:
        every = catalog.logs(on.db)
        served = every if every[1:] and self.name is None else [catalog.find(on.db, self.name)]
        for log in served:
            join_links.remember(log.uid, self.url)
        self.only = None if self.name is None else served[0].uid
        return "" if served[1:] else on.unit(served[0].uid).log.uid

    def owns(self, invite: Invite) -> bool:
        return self.only is None and (
            bool(invite.owner) or self._owner in (invite.hash, invite.link)
        )

    def forget(self, name: str) -> None:
        """Ends what is not stored of someone whose links are revoked."""
        self._unstored = {
            hash: invite
            for hash, invite in self._unstored.items()
            if invite.player.casefold() != name.casefold()
        }

    async def is_known(self, hash: str) -> bool:
        """Without a query for each stranger. It may be a second out of date."""
        if hash not in self._known and time.monotonic() - self._listed > 1:
            self._listed = time.monotonic()
            self._listing = asyncio.create_task(self._list())
        if hash not in self._known and not self._listing.done():
            await asyncio.shield(self._listing)
        return hash in self._known or hash in self._unstored

    async def _list(self) -> None:
        with suppress(LedgerError):
            self._known = await self.connections.run(Lane.WATCH, lambda on: invites.hashes(on.db))

    async def check_file(self, hash: str) -> None:
        """If the owner's campaign is lost, damaged or removed, their link leads to the lobby, where
        they can restore it."""
        if hash == self._owner:
            try:
                logs = await to_thread.run_sync(sound_logs, self.connections.address)
                if self._link.campaign not in ("", *(log.uid for log in logs)):
                    raise no_campaign(self.connections.address.label)
            except copies.LOST as error:
                self.missing, self._link = error, self._link._replace(campaign="")
                self._unstored[hash] = self._link

    async def find(self, hash: str) -> tuple[Invite, Feed] | None:
        """With their campaign's feed, which is up to date."""
        if (file := self.connections.address.path) and not file.exists():
            await self.check_file(hash)
        if waiting := self._unstored.get(hash):
            if not waiting.campaign:
                return waiting, self.feeds[""]
            await self.connections.run(Lane.RECORD, lambda on: invites.keep(on.db, waiting))
            self._unstored.pop(hash, None)
        try:
            uid = await self.connections.run(Lane.WATCH, partial(_campaign_of, hash))
            if uid is None:
                return None
            if self.only not in (None, uid):
                raise NotServed(401, "Your campaign is not open just now", "Keep your link for it.")
            invite = (await (feed := self.feeds[uid]).look()).invites.get(hash)
        except (NoCampaign, Replaced):
            if self.missing is None and hash in self._known:
                raise
            return None
        return invite and (invite, feed)

    def note(self, invite: Invite) -> None:
        """Writes down that it is in use. Nothing waits for that, or fails with it."""

        async def write() -> None:
            with suppress(LedgerError):
                await self.connections.run(
                    Lane.GUESTS, lambda on: invites.touch(on.db, invite.hash)
                )

        if invite.campaign and self._noted.get(invite.hash, invite.used or "") < invites.now(
            _NOTED
        ):
            self._noted[invite.hash] = invites.now()
            self._noting.add(task := asyncio.create_task(write()))
            task.add_done_callback(self._noting.discard)

    async def handed_over(self, secret: str) -> Invite | None:
        """The device that lets another browser in with this."""
        hash = invites.hashed(secret)
        for invite in [*self._unstored.values()]:
            if invite.handover == hash:
                self._unstored[invite.hash] = invite._replace(handover=None)
                return invite
        with suppress(*copies.LOST):
            if offer := await self.connections.run(
                Lane.RECORD, lambda on: invites.offering(on.db, hash)
            ):
                return (await self.find(offer) or [None])[0]
        return None

    async def admit(
        self, by: Invite, campaign: str, agent: str, paths: Collection[str], *, hands_over: bool
    ) -> Admitted:
        """A device for someone who has a link or another device. It takes the place of any that
        this browser has, among its `paths`, as the same person in that campaign."""
        present = (await self.feeds[campaign].look()).invites if campaign else self._unstored
        same = [
            invite
            for invite in present.values()
            if invite.path in paths and (invite.player, invite.gm) == (by.player, by.gm)
        ]
        path = (same and same[0].path) or secrets.token_urlsafe(12)
        made = Admitted(path, invites.new_token(), invites.new_token() if hands_over else "")
        now, cookie = invites.now(), invites.hashed(made.cookie)
        handover = invites.hashed(made.handover) if hands_over else None
        link, label = by.link or by.hash, _label(agent)
        device = Invite(cookie, campaign, by.player, by.gm, now, path, link, handover, label, now)
        device = device._replace(owner=by.owner)
        if campaign:
            old = [invite.hash for invite in same]
            await self.connections.run(Lane.RECORD, lambda on: invites.keep(on.db, device, old))
            self._known.add(cookie)
        else:
            self._unstored[cookie] = device
        return made

    def founded(self, uid: str) -> None:
        """A database's first campaign becomes that of the owner's link."""
        join_links.remember(uid, self.url)
        if self.missing and (link := self._unstored.get(self._owner)):
            self._link = self._unstored[self._owner] = link._replace(campaign=uid)
        self.missing, self.only = None, self.only or (None if self.name is None else uid)


def _campaign_of(hash: str, on: Connection) -> str | None:
    on.db.follow_path()
    return invites.campaign_of(on.db, hash)

"""Keeping each channel up with the log: new posts, earlier ones, and the status."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

import aiohttp
import discord

from ledger.bot import asking, news
from ledger.errors import LedgerError
from ledger.hosting.connections import Connection, Connections, Lane
from ledger.store import channels, posts, watching
from ledger.store.channels import Tie
from ledger.store.posts import Posted

T = TypeVar("T")
_UNKNOWN_CHANNEL = 10003
_LOOKS_TO_WAIT = 30
"""After a refusal. Discord bans a bot that is refused too often."""
_log = logging.getLogger("ledger")


class Poster:
    def __init__(self, client: discord.Client, connections: Connections) -> None:
        self._client, self._connections = client, connections
        self._telling = defaultdict[str, asyncio.Lock](asyncio.Lock)
        self._marks: dict[str, object] = {}
        self._shown: dict[str, object] = {}
        self._waiting: dict[str, int] = {}

    async def work(self, work: Callable[[Connection], T]) -> T:
        return await asyncio.to_thread(self._connections.now, Lane.GUESTS, work)

    async def look(self) -> None:
        """For what is recorded elsewhere."""
        ties, marks = await self.work(lambda on: (channels.every(on.db), watching.marks(on.db)))
        for tie in ties:
            if self._waiting.get(tie.channel):
                self._waiting[tie.channel] -= 1
            elif self._marks.get(tie.channel) != marks.get(tie.campaign):
                if await self.tell(tie.channel):
                    self._marks[tie.channel] = marks.get(tie.campaign)

    async def tell(self, channel: str) -> bool:
        """Brings a channel up to date. False if that has to be tried again."""
        async with self._telling[channel]:
            try:
                if tie := await self.work(lambda on: channels.of(on.db, channel)):
                    await self._tell(tie)
                self._waiting.pop(channel, None)
                return True
            except (discord.Forbidden, discord.NotFound) as error:
                if error.code == _UNKNOWN_CHANNEL:
                    await self.work(lambda on: channels.drop(on.db, channel))
                if channel not in self._waiting:
                    _log.warning("Warning: the bot can't post in channel %s.", channel)
                self._waiting[channel] = _LOOKS_TO_WAIT
            except (LedgerError, discord.HTTPException, aiohttp.ClientError, OSError):
                pass  # The database or Discord is down for now.
            except Exception:  # One campaign's fault must not silence the others.
                _log.exception("Error: channel %s could not be told.", channel)
                self._waiting[channel] = _LOOKS_TO_WAIT
        return False

    async def _tell(self, tie: Tie) -> None:
        update = await self.work(partial(news.news, tie))
        for old in update.doubtful:
            await self._revise(old)
        for post in update.posts:
            await self.post(tie.campaign, tie.channel, post)
        if tie.receipt != update.receipt:
            tie = tie._replace(receipt=update.receipt)
            await self.work(lambda on: channels.advance(on.db, tie))
        # An edit that changed nothing would tell the channel that something secret had happened.
        if update.new_round or self._shown.get(tie.channel) != (tie.status, update.status):
            now = tie._replace(status=await self._status(tie, update))
            if now != tie:
                await self.work(lambda on: channels.advance(on.db, now))
            self._shown[tie.channel] = now.status, update.status

    def _message(self, channel: str, id: str) -> discord.PartialMessage:
        return self._client.get_partial_messageable(int(channel)).get_partial_message(int(id))

    async def _revise(self, old: Posted) -> None:
        now = await self.work(partial(news.afresh, old))
        if now and now.digest == old.digest:
            return
        message = self._message(old.channel, old.message)
        if now and await _edited(message, now):
            await self.work(lambda on: posts.keep(on.db, old._replace(digest=now.digest)))
            return
        try:
            await message.delete()
        except discord.NotFound:
            pass
        except discord.HTTPException as error:  # As in a thread that has been locked.
            if _may_pass(error):
                raise
            _log.warning("Warning: delete the outdated message %s by hand.", message.jump_url)
        await self.work(lambda on: posts.forget(on.db, old.key))

    async def _status(self, tie: Tie, update: news.News) -> str | None:
        """A message that is gone, too old to edit, or a round old gives way to a new one."""
        post = news.Post(update.status, key=news.key_of(tie, update.status))
        if tie.status:
            old = self._message(tie.channel, tie.status)
            if not update.new_round and await _edited(old, post):
                return tie.status
            with suppress(discord.NotFound):
                await old.delete()
        return await self._send(tie.channel, post)

    async def post(self, campaign: str, channel: str, post: news.Post) -> None:
        """Once, however often it is tried."""
        if await self.work(lambda on: posts.has(on.db, post.key)):
            return
        if message := await self._send(channel, post):
            made = Posted(post.key, campaign, channel, message, post.digest, *post.events)
            await self.work(lambda on: posts.keep(on.db, made))

    async def _send(self, channel: str, post: news.Post) -> str | None:
        users = [discord.Object(int(id)) for id in post.mentions]
        try:
            sent = await self._client.get_partial_messageable(int(channel)).send(
                post.text[: asking.SIZE],
                view=_view(post),
                allowed_mentions=discord.AllowedMentions(everyone=False, roles=False, users=users),
                suppress_embeds=True,
                nonce=post.key,  # If only Discord's answer was lost, it doesn't post this again.
            )
        except discord.HTTPException as error:
            if _may_pass(error) or isinstance(error, discord.Forbidden | discord.NotFound):
                raise
            _log.warning("Warning: channel %s refused a message: %s", channel, error.text)
            return None
        return str(sent.id)


def _may_pass(error: discord.HTTPException) -> bool:
    """Discord is busy or down, so the same request may work later."""
    return error.status == 429 or error.status >= 500


async def _edited(message: discord.PartialMessage, post: news.Post) -> bool:
    try:
        await message.edit(content=post.text[: asking.SIZE], view=_view(post))
    except discord.HTTPException as error:
        if _may_pass(error):
            raise
        return False
    return True


def _view(post: news.Post) -> discord.ui.View:
    view = discord.ui.View()
    for row, labels in enumerate(post.buttons):
        for id, label in labels.items():
            view.add_item(discord.ui.Button(label=label[:80], custom_id=id, row=row))
    view.stop()  # So that discord.py doesn't keep it.
    return view

"""The bot on Discord's gateway: answering members, and following the log."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import aiohttp
import discord
from discord import app_commands
from discord.ext import tasks

from ledger.bot import asking, buttons, news, own_commands, slash
from ledger.bot.asking import Asker, Told
from ledger.errors import LedgerError, MissingGame, Refused, Replaced, StoreError
from ledger.games.game import Game
from ledger.hosting.connections import Connection, Connections, Lane
from ledger.store import channels, watching
from ledger.store.channels import Tie
from ledger.store.db.address import Address
from ledger.text import escaped

T = TypeVar("T")
Interaction = discord.Interaction

NEEDS = discord.Permissions(view_channel=True, send_messages=True, send_messages_in_threads=True)
_PATIENCE = 2
_DOWN = "The campaign can't be reached just now. Look at `/log` before you try again."
_MUTE = "**The bot may not post here**, so the channel is told nothing. Let it send messages."
_log = logging.getLogger("ledger")


class Bot(discord.Client):
    def __init__(self, address: Address, announce: Callable[[str], object]) -> None:
        """`announce` gets the link that adds it to a server."""
        super().__init__(
            intents=discord.Intents(guilds=True), allowed_mentions=discord.AllowedMentions.none()
        )
        self.tree, self._announce = app_commands.CommandTree(self), announce
        self._connections = Connections(address)
        self._telling = defaultdict[str, asyncio.Lock](asyncio.Lock)
        self._marks: dict[str, object] = {}
        self._shown: dict[str, object] = {}

    def serve(self, token: str) -> None:
        """No library's message is passed on, as one may quote the token."""
        try:
            self.run(token, log_handler=None)
        except (discord.LoginFailure, ValueError):
            raise Refused("Discord refused DISCORD_TOKEN", "Reset it on the Bot page.") from None
        except (OSError, discord.HTTPException):
            raise Refused("Discord can't be reached", "Check the network.") from None

    async def work(self, work: Callable[[Connection], T]) -> T:
        return await asyncio.to_thread(self._connections.now, Lane.GUESTS, work)

    async def setup_hook(self) -> None:
        for command in own_commands.every(self):
            self.tree.add_command(command, override=True)
        await self.tree.sync()
        for server in {tie.server for tie in await self.work(lambda on: channels.every(on.db))}:
            with suppress(discord.Forbidden, discord.NotFound):  # It has been removed from there.
                await self.sync(server)
        self._announce(discord.utils.oauth_url(self.application_id or 0, permissions=NEEDS))
        self.watch.start()

    async def close(self) -> None:
        self.watch.cancel()
        await super().close()

    async def sync(self, server: str) -> None:
        guild = discord.Object(int(server))
        games = await self.work(partial(_games, server))
        self.tree.clear_commands(guild=guild)
        for command in slash.commands(games, self._run_slash, self.complete):
            self.tree.add_command(command, guild=guild)
        await self.tree.sync(guild=guild)

    async def answer(self, to: Interaction, work: Callable[[Connection, Asker], Told]) -> None:
        # If this is too late, Discord says that it failed, so nothing may be recorded.
        await to.response.defer(ephemeral=True, thinking=True)
        channel = str(to.channel_id)
        try:
            response = await self.work(lambda on: work(on, _asker(to)))
        except StoreError as error:  # Its own words name the host's files.
            _log.warning("Warning: %s", error.message)
            response = Told([_DOWN])
        except LedgerError as error:
            response = Told([f"{escaped(error.message)}.\n{escaped(error.hint)}"[: asking.SIZE]])
        allowed = to.app_permissions
        in_thread = isinstance(to.channel, discord.Thread)
        if not (allowed.send_messages_in_threads if in_thread else allowed.send_messages):
            response = Told([*response.own, _MUTE])
        for text in response.own or ["Done."]:
            await to.followup.send(text, ephemeral=True, suppress_embeds=True)
        for text in response.shared:
            await self._post(channel, news.Post(text))
        await self.tell(channel)

    async def _run_slash(self, to: Interaction, name: str, given: dict[str, Any]) -> None:
        share = given.pop(slash.SHARE.name, False)
        await self.answer(to, partial(asking.run, partial(slash.request, name, given), share))

    async def complete(self, name: str, key: str, to: Interaction, typed: str) -> list[str]:
        def offers(on: Connection) -> list[str]:
            return [*slash.offers(name, key, typed, asking.viewing(on, _asker(to)))]

        with suppress(LedgerError, TimeoutError):  # It can't be deferred.
            return await asyncio.wait_for(self.work(offers), _PATIENCE)
        return []

    async def on_interaction(self, to: Interaction) -> None:
        """A button's id says all that it needs, so it outlasts a restart."""
        data: Any = to.data or {}
        if not (id := data.get("custom_id", "")).startswith("ledger "):
            return
        if to.type is discord.InteractionType.component and id.split()[1] == "dispute":
            await to.response.send_modal(buttons.objection(id))
        else:
            boxes = (
                row.get("component") or row["components"][0] for row in data.get("components", ())
            )
            filled = {box["custom_id"]: box["value"] for box in boxes if box.get("value")}
            await self.answer(to, partial(asking.run, partial(buttons.pressed, id, filled), False))

    @tasks.loop(seconds=2)
    async def watch(self) -> None:
        """For what is recorded elsewhere."""
        with suppress(LedgerError):
            ties, marks = await self.work(lambda on: (channels.every(on.db), watching.marks(on.db)))
            for tie in ties:
                if self._marks.get(tie.channel) != marks.get(tie.campaign):
                    if await self.tell(tie.channel):
                        self._marks[tie.channel] = marks.get(tie.campaign)

    async def tell(self, channel: str) -> bool:
        """Brings a channel up to date. False if that should be tried again at the next look."""
        async with self._telling[channel]:
            try:
                if tie := await self.work(lambda on: channels.of(on.db, channel)):
                    await self._tell(tie)
            except (discord.Forbidden, discord.NotFound):  # It is told once it can be.
                _log.warning("Warning: the bot can't post in channel %s.", channel)
            except (LedgerError, discord.HTTPException, aiohttp.ClientError, OSError):
                return False
        return True

    async def _tell(self, tie: Tie) -> None:
        update = await self.work(partial(news.news, tie))
        for post in update.posts:
            await self._post(tie.channel, post)
        if tie.receipt != update.receipt:
            tie = tie._replace(receipt=update.receipt)
            await self.work(lambda on: channels.advance(on.db, tie))
        # An edit that changed nothing would tell the channel that something secret had happened.
        if self._shown.get(tie.channel) != (tie.status, update.status):
            now = tie._replace(status=await self._status(tie, update))
            if now != tie:
                await self.work(lambda on: channels.advance(on.db, now))
            self._shown[tie.channel] = now.status, update.status

    async def _status(self, tie: Tie, update: news.News) -> str | None:
        """A message that is gone, too old to edit, or far up the channel gives way to a new one."""
        if tie.status:
            channel = self.get_partial_messageable(int(tie.channel))
            old = channel.get_partial_message(int(tie.status))
            with suppress(discord.HTTPException):
                if not update.new_fight:
                    return str((await old.edit(content=update.status)).id)
            with suppress(discord.HTTPException):
                await old.delete()
        return await self._post(tie.channel, news.Post(update.status))

    async def _post(self, channel: str, post: news.Post) -> str | None:
        view = discord.ui.View()
        for row, labels in enumerate(post.buttons):
            for id, label in labels.items():
                view.add_item(discord.ui.Button(label=label[:80], custom_id=id, row=row))
        view.stop()  # So that discord.py doesn't keep it.
        users = [discord.Object(int(id)) for id in post.mentions]
        try:
            sent = await self.get_partial_messageable(int(channel)).send(
                post.text[: asking.SIZE],
                view=view,
                allowed_mentions=discord.AllowedMentions(everyone=False, roles=False, users=users),
                suppress_embeds=True,
            )
        except (discord.DiscordServerError, discord.Forbidden, discord.NotFound):
            raise
        except discord.HTTPException as error:
            _log.warning("Warning: channel %s refused a message: %s", channel, error.text)
            return None
        return str(sent.id)


def _asker(to: Interaction) -> Asker:
    server, channel, member, key = map(str, (to.guild_id, to.channel_id, to.user.id, to.id))
    return Asker(server, channel, member, to.user.display_name, to.permissions.manage_guild, key)


def _games(server: str, on: Connection) -> list[Game]:
    games = {}
    for tie in (tie for tie in channels.every(on.db) if tie.server == server):
        with suppress(Replaced, MissingGame):
            game = on.unit(tie.campaign).log.game
            games[game.name] = game
    return [*games.values()]

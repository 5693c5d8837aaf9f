"""The bot on Discord's gateway: answering members, and looking out for news."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

import discord
from discord import app_commands
from discord.ext import tasks

from ledger.bot import asking, buttons, news, own_commands, slash, syncing
from ledger.bot.asking import Asker, Told
from ledger.bot.posting import Poster
from ledger.errors import LedgerError, MissingGame, Refused, Replaced, StoreError
from ledger.games.game import Game
from ledger.hosting.connections import Connection, Connections
from ledger.store import channels
from ledger.store.db.address import Address

Interaction = discord.Interaction

NEEDS = discord.Permissions(view_channel=True, send_messages=True, send_messages_in_threads=True)
_PATIENCE = 2
_DOWN = "The campaign can't be reached just now. Look at `/log` before you try again."
_FAULT = "Something went wrong in the bot. Look at `/log` before you try again."
_log = logging.getLogger("ledger")


class _Tree(app_commands.CommandTree[discord.Client]):
    async def on_error(self, to: Interaction, error: app_commands.AppCommandError, /) -> None:
        _log.error("Error: a command failed.", exc_info=error)
        send = to.followup.send if to.response.is_done() else to.response.send_message
        with suppress(discord.HTTPException):
            await send(_FAULT, ephemeral=True)


class Bot(discord.Client):
    def __init__(
        self, address: Address, announce: Callable[[str], object], servers: Iterable[str] = ()
    ) -> None:
        """`announce` gets the link that adds it to a server. In `servers`, any manager may start a
        campaign. Elsewhere, only the application's owner or team may."""
        super().__init__(
            intents=discord.Intents(guilds=True), allowed_mentions=discord.AllowedMentions.none()
        )
        self.tree, self._announce, self.servers = _Tree(self), announce, set(servers)
        self._poster = Poster(self, Connections(address))
        self.work = self._poster.work

    def serve(self, token: str) -> None:
        """No library's message is passed on, as one may quote the token."""
        try:
            self.run(token, log_handler=None)
        except (discord.LoginFailure, ValueError):
            raise Refused("Discord refused DISCORD_TOKEN", "Reset it on the Bot page.") from None
        except (OSError, discord.HTTPException):
            raise Refused("Discord can't be reached", "Check the network.") from None

    async def setup_hook(self) -> None:
        for command in own_commands.every(self):
            self.tree.add_command(command, override=True)
        await syncing.sync(self.tree)
        for server in {tie.server for tie in await self.work(lambda on: channels.every(on.db))}:
            await self.sync(server)
        self._announce(discord.utils.oauth_url(self.application_id or 0, permissions=NEEDS))
        self.watch.start()

    async def close(self) -> None:
        self.watch.cancel()
        await super().close()

    async def on_error(self, event: str, /, *args: Any, **kwargs: Any) -> None:
        _log.exception("Error: the bot failed in %s.", event)

    async def sync(self, server: str) -> bool:
        """One server's failure is no reason to stop serving the others."""
        guild = discord.Object(int(server))
        try:
            games = await self.work(partial(_games, server))
            self.tree.clear_commands(guild=guild)
            for command in slash.commands(games, self._run_slash, self.complete):
                self.tree.add_command(command, guild=guild)
            await syncing.sync(self.tree, guild)
        except (LedgerError, discord.DiscordException) as error:
            _log.warning("Warning: server %s didn't get its commands: %s", server, error)
            return False
        return True

    async def answer(self, to: Interaction, work: Callable[[Connection, Asker], Told]) -> None:
        # If this is too late, Discord says that it failed, so nothing may be recorded.
        await to.response.defer(ephemeral=True, thinking=True)
        who, tie = self._asker(to), None
        try:
            told = await self.work(lambda on: work(on, who))
            tie = await self.work(lambda on: channels.around(on.db, who.channel, who.parent))
            if tie:
                await self._share(told, tie.campaign, who)
            own = told.own or ["Done."]
            if who.lacking:
                own = [*own, f"**The channel is told nothing.** Give the bot {who.lacking} here."]
        except Exception as error:
            own = [_apology(error, typed=getattr(to.command, "name", "") == "ledger")]
        for text in own:
            await to.followup.send(text, ephemeral=True, suppress_embeds=True)
        if tie:
            await self._poster.tell(tie.channel)

    async def _share(self, told: Told, campaign: str, who: Asker) -> None:
        for part, text in enumerate(told.shared):
            post = news.Post(text, key=news.key_of(who.key, part), events=(0, told.known))
            await self._poster.post(campaign, who.channel, post)

    def _asker(self, to: Interaction) -> Asker:
        server, channel, member, key = map(str, (to.guild_id, to.channel_id, to.user.id, to.id))
        thread = to.channel if isinstance(to.channel, discord.Thread) else None
        allowed = to.app_permissions
        needs = {"View Channel": allowed.view_channel} | (
            {"Send Messages in Threads": allowed.send_messages_in_threads}
            if thread
            else {"Send Messages": allowed.send_messages}
        )
        return Asker(
            server,
            channel,
            member,
            to.user.display_name,
            to.permissions.manage_guild,
            key,
            parent=str(thread.parent_id) if thread else None,
            in_forum=bool(thread and isinstance(thread.parent, discord.ForumChannel)),
            trusted=server in self.servers or to.user.id in self._owners(),
            lacking=" and ".join(name for name, has in needs.items() if not has),
        )

    def _owners(self) -> set[int]:
        if (app := self.application) is None or app.team is None:
            return {app.owner.id} if app else set()
        accepted = discord.TeamMembershipState.accepted
        return {member.id for member in app.team.members if member.membership_state is accepted}

    async def _run_slash(self, to: Interaction, name: str, given: dict[str, Any]) -> None:
        share = given.pop(slash.SHARE.name, False)
        await self.answer(to, partial(asking.run, partial(slash.request, name, given), share))

    async def complete(self, name: str, key: str, to: Interaction, typed: str) -> list[str]:
        def offers(on: Connection) -> list[str]:
            return [*slash.offers(name, key, typed, asking.viewing(on, self._asker(to)))]

        with suppress(LedgerError, TimeoutError):  # It can't be deferred.
            return await asyncio.wait_for(self.work(offers), _PATIENCE)
        return []

    async def on_interaction(self, to: Interaction) -> None:
        """A button's id says all that it needs, so it outlasts a restart."""
        data: Any = to.data or {}
        if not (id := data.get("custom_id", "")).startswith("ledger "):
            return
        if to.type is discord.InteractionType.component and id.split()[1] == "dispute":
            await self._offer_dispute(to, id)
        else:
            pressed = partial(buttons.pressed, id, buttons.filled(data))
            await self.answer(to, partial(asking.run, pressed, False))

    async def _offer_dispute(self, to: Interaction, id: str) -> None:
        checked = self.work(lambda on: asking.check_seated(asking.viewing(on, self._asker(to))))
        try:
            with suppress(TimeoutError):  # A form can't be deferred. Sending it checks again.
                await asyncio.wait_for(checked, _PATIENCE)
        except LedgerError as error:
            await to.response.send_message(_apology(error, typed=False), ephemeral=True)
        else:
            await to.response.send_modal(buttons.objection(id))

    @tasks.loop(seconds=2)
    async def watch(self) -> None:
        try:
            await self._poster.look()
        except LedgerError:
            pass  # The database is down for now.
        except Exception:  # It would end the loop.
            _log.exception("Error: the bot could not look for news.")


def _apology(error: Exception, *, typed: bool) -> str:
    if isinstance(error, StoreError):  # Its own words name the host's files.
        _log.warning("Warning: %s", error.message)
        return _DOWN
    if isinstance(error, LedgerError):
        return asking.refusal(error, typed=typed)
    _log.error("Error: a command failed.", exc_info=error)
    return _FAULT


def _games(server: str, on: Connection) -> list[Game]:
    games = {}
    for tie in (tie for tie in channels.every(on.db) if tie.server == server):
        with suppress(Replaced, MissingGame):
            game = on.unit(tie.campaign).log.game
            games[game.name] = game
    return [*games.values()]

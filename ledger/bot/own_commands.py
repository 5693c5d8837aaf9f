"""The slash commands that every server has: `/campaign`, `/seat` and `/ledger`."""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

import discord
from discord import Interaction, app_commands

from ledger.bot import asking, slash, tying
from ledger.bot.asking import Asker, Told
from ledger.games import registry
from ledger.hosting.connections import Connection

_NOT_SYNCED = "Discord didn't take this game's commands. Use `/ledger` until the bot is restarted."


class Answerer(Protocol):
    """What these commands need of the bot."""

    async def answer(self, to: Interaction, work: Callable[[Connection, Asker], Told]) -> None: ...
    async def complete(self, name: str, key: str, to: Interaction, typed: str) -> list[str]: ...
    async def sync(self, server: str) -> bool: ...


def every(bot: Answerer) -> list[slash.Slash]:
    campaign = app_commands.Group(
        name="campaign", description="What this channel plays.", guild_only=True
    )
    games = [
        app_commands.Choice(name=installed.title, value=installed.name)
        for installed in registry.installed()
    ]

    async def retie(to: Interaction, work: Callable[[Connection, Asker], Told]) -> None:
        await bot.answer(to, work)
        if not await bot.sync(str(to.guild_id)):
            await to.followup.send(_NOT_SYNCED, ephemeral=True)

    @campaign.command(description="Start a campaign in this channel, as its GM.")
    @app_commands.describe(name="Its name.", game="What it plays, which can't be changed later.")
    @app_commands.choices(game=games[: slash.MOST_CHOICES])
    async def start(to: Interaction, name: app_commands.Range[str, 1, 60], game: str) -> None:
        await retie(to, partial(tying.start, name, game, getattr(to.guild, "name", "")))

    @campaign.command(description="Play a campaign of yours in this channel.")
    @app_commands.describe(
        link="A GM's link, from `ledger invite NAME --gm`. Not needed if it was played here.",
        name="Which campaign, if you have run several in this server.",
    )
    async def tie(to: Interaction, link: str = "", name: str = "") -> None:
        await retie(to, partial(tying.tie, link, name))

    @campaign.command(description="Let go of this channel's campaign. Its record stays.")
    async def untie(to: Interaction) -> None:
        await retie(to, tying.untie)

    async def characters(to: Interaction, typed: str) -> Any:
        return slash.choices(await bot.complete("seat", "who", to, typed))

    @app_commands.command(description="Say whom a member plays.")
    @app_commands.guild_only()
    @app_commands.describe(
        member="The member.",
        plays="Their characters, with commas between. With none, they play nobody.",
        player="Their name in the record, if they have a seat there already.",
        gm="True makes them a GM too, and False ends that.",
    )
    @app_commands.autocomplete(plays=characters)
    async def seat(
        to: Interaction,
        member: discord.User,
        plays: str = "",
        player: str = "",
        gm: bool | None = None,
    ) -> None:
        whom = slash.split(plays)
        await bot.answer(
            to, partial(asking.seat, str(member.id), member.display_name, player, whom, gm)
        )

    async def lines(to: Interaction, typed: str) -> Any:
        return slash.choices(await bot.complete("", "", to, typed))

    @app_commands.command(description="Any command, as it is typed. `help` lists them.")
    @app_commands.guild_only()
    @app_commands.describe(line="Such as: stats --session 2", share=slash.SHARE.field.help)
    @app_commands.autocomplete(line=lines)
    async def ledger(to: Interaction, line: str, share: bool = False) -> None:
        await bot.answer(to, partial(asking.run, partial(asking.typed, line), share))

    return [campaign, seat, ledger]

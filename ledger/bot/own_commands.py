"""The slash commands that every server has: `/campaign`, `/seat` and `/ledger`."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Protocol

import discord
from discord import Interaction, app_commands

from ledger.bot import asking, slash
from ledger.bot.asking import Asker, Told
from ledger.commands.syntax.line import parse_text
from ledger.errors import LedgerError
from ledger.games import registry
from ledger.hosting.connections import Connection


class Answerer(Protocol):
    """What these commands need of the bot."""

    async def answer(self, to: Interaction, work: Callable[[Connection, Asker], Told]) -> None: ...
    async def complete(self, name: str, key: str, to: Interaction, typed: str) -> list[str]: ...
    async def sync(self, server: str) -> None: ...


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
        with suppress(LedgerError):
            await bot.sync(str(to.guild_id))

    @campaign.command(description="Start a campaign in this channel, as its GM.")
    @app_commands.describe(name="Its name.", game="What it plays, which can't be changed later.")
    @app_commands.choices(game=games[: slash.MOST_CHOICES])
    async def start(to: Interaction, name: app_commands.Range[str, 1, 60], game: str) -> None:
        await retie(to, partial(asking.start, name, game, getattr(to.guild, "name", "")))

    @campaign.command(description="Play a campaign of yours in this channel.")
    @app_commands.describe(link="A GM's link, from `ledger invite NAME --gm`.")
    async def tie(to: Interaction, link: str) -> None:
        await retie(to, partial(asking.tie, link))

    @campaign.command(description="Let go of this channel's campaign. Its record stays.")
    async def untie(to: Interaction) -> None:
        await retie(to, asking.untie)

    async def characters(to: Interaction, typed: str) -> Any:
        return slash.choices(await bot.complete("seat", "who", to, typed))

    @app_commands.command(description="Say whom a member plays.")
    @app_commands.guild_only()
    @app_commands.describe(
        member="The member.",
        plays="Their characters, with commas between. With none, they play nobody.",
        player="Their name in the record, if they have a seat there already.",
        gm="Make them a GM too.",
    )
    @app_commands.autocomplete(plays=characters)
    async def seat(
        to: Interaction, member: discord.User, plays: str = "", player: str = "", gm: bool = False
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
        await bot.answer(to, partial(asking.run, lambda it: parse_text(it.call, line), share))

    return [campaign, seat, ledger]

"""Telling Discord which slash commands there are."""

from typing import Any

import discord
from discord import app_commands


async def sync(tree: app_commands.CommandTree[Any], guild: discord.Object | None = None) -> None:
    """Only if they differ, as Discord allows a server 200 new commands a day."""
    ours = [command.to_dict(tree) for command in tree.get_commands(guild=guild)]
    theirs = [command.to_dict() for command in await tree.fetch_commands(guild=guild)]
    if sorted(map(_shape, ours)) != sorted(map(_shape, theirs)):
        await tree.sync(guild=guild)


def _shape(command: Any) -> tuple[Any, ...]:
    """What a member sees of a command or an option. Discord adds ids and defaults to it."""
    return (
        *(command[key] for key in ("name", "description")),
        command.get("type", 1),
        *(bool(command.get(key)) for key in ("required", "autocomplete")),
        [(choice["name"], choice["value"]) for choice in command.get("choices") or ()],
        [*map(_shape, command.get("options") or ())],
    )

"""A message's buttons. Each id names its event, so the bot need remember nothing."""

from hashlib import sha256
from typing import Any

import discord

from ledger.commands.syntax.line import Request
from ledger.errors import Refused
from ledger.hosting.viewer import Viewing
from ledger.reading import entries
from ledger.reading.reader import Reader


def button(reader: Reader, does: str, number: int) -> str:
    """After a restore or a merge, that number may be another event's."""
    mark = sha256(
        f"{reader.campaign_id} {entries.get(reader, number).recorded}".encode()
    ).hexdigest()[:12]
    return f"ledger {does} {number} {mark}"


def objection(id: str) -> discord.ui.Modal:
    form = discord.ui.Modal(title=f"Dispute #{id.split()[2]}", custom_id=id)
    for key, label in (
        ("text", "What is wrong?"),
        ("amend", "What the number should be, if you know"),
    ):
        box = discord.ui.TextInput[discord.ui.Modal](
            custom_id=key, required=key == "text", max_length=500
        )
        form.add_item(discord.ui.Label(text=label, component=box))
    remedy = discord.ui.Select[discord.ui.Modal](custom_id="undo", required=False)
    remedy.add_option(label="It shouldn't count at all", value="undo")
    form.add_item(discord.ui.Label(text="Or propose to undo it", component=remedy))
    form.stop()  # So that discord.py doesn't keep it.
    return form


def filled(data: Any) -> dict[str, object]:
    """What a submitted form holds. Its one list has one choice, and so is a switch."""
    boxes = [row.get("component") or row["components"][0] for row in data.get("components", ())]
    given = (box for box in boxes if box.get("value") or box.get("values"))
    return {box["custom_id"]: box.get("value") or True for box in given}


def pressed(id: str, filled: dict[str, object], viewing: Viewing) -> Request:
    does, number = id.split()[1], int(id.split()[2])
    reader = viewing.reader()
    if not entries.among(reader, [number]) or button(reader, does, number) != id:
        raise Refused("That event is no longer there", "`/log` has the story as it is now.")
    if does == "why":
        hit = reader.event(number)
        return Request("why", [{"words": [hit.subject if hit else 0], "at": number}])
    if does in ("accept", "reject"):
        return Request("settle", [{"dispute": number, does: True}])
    return Request("dispute", [{"event": number, **filled}])

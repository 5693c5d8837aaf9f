"""Replaying one campaign's corrected story into a new one that plays another game."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from typing import Any

import msgspec
from msgspec.structs import replace

from ledger import events as ev
from ledger.commands.unit import UnitOfWork
from ledger.errors import Refused, UsageError
from ledger.fields import EventNumber, Someone, declared
from ledger.games.game import Game
from ledger.history.positions import START
from ledger.history.steps import UNDONE
from ledger.store import seats
from ledger.store.log import Log, chunks
from ledger.store.operation import Operation
from ledger.store.progress import tracked, watching
from ledger.store.story import Story


class Left(msgspec.Struct):
    """Something that doesn't carry over, and the old campaign's events that had it."""

    what: str
    events: list[int]


def check(source: Log, game: Game, sheet: Mapping[str, Any]) -> None:
    old = source.game
    if old.events != game.events:
        raise Refused(
            f"{old.title} and {game.title} record different things",
            "Only games of one package convert. Try a CSV of your own, and `import`.",
        )
    for name, field in declared(game.events["add"]).items():
        if name in sheet:
            game.require(field.book, field.option(name))
            field.check(field.title(name), sheet[name])
        elif field.needed and game.plays(field.book) and not old.plays(field.book):
            raise UsageError(
                f"{old.title} has no {field.title(name)} to carry over",
                f"Give everyone one with {field.option(name)} N, and amend those that differ.",
            )


class Conversion:
    def __init__(self, unit: UnitOfWork, sheet: Mapping[str, Any]) -> None:
        self._unit, self._sheet, self._game = unit, sheet, unit.log.game
        self._ours = {1: 1}
        self._left: defaultdict[str, list[int]] = defaultdict(list)

    def carry(self, source: Log) -> list[Left]:
        story = Story(source)
        told = (step for step in story.steps(START, story.end) if step.number > 1)
        with watching("Carrying over") as progress:
            for some in chunks(
                step for step in tracked(told, story.known, progress) if step.status != UNDONE
            ):
                records = source.records(step.number for step in some)
                for step in some:
                    event = self._game.adopt(step.event, next(iter(step.effects), None))
                    self._record(step.number, event, records[step.number].author, step.played)
        for seat in seats.every(story).values():
            if ids := tuple(self._ours[id] for id in seat.characters if id in self._ours):
                self._unit.perform(partial(Operation.record, event=ev.Seat(seat.player, ids)), {})
        if raised := story.asides(ev.Dispute.kind, ev.Settle.kind):
            self._left["Disputes and rulings"] = [record.number for record in raised]
        return [Left(what, sorted(events)) for what, events in self._left.items()]

    def _record(self, number: int, event: ev.StoryEvent, author: str, played: str) -> None:
        values, lost = {}, []
        for name, field in declared(type(event)).items():
            value = getattr(event, name)
            refers = isinstance(field, Someone | EventNumber)
            if value is None or value is False:
                values[name] = self._sheet.get(name, value) if isinstance(event, ev.Add) else value
            elif not self._game.plays(field.book) or (refers and value not in self._ours):
                values[name] = False if value is True else None
                lost.append(f"The {field.title(name).lower()} of `{event.kind}`")
            elif refers:
                values[name] = self._ours[value]

        def work(op: Operation) -> None:
            op.checks_names = False
            op.record(replace(event, **values), played=played)

        try:
            if values.get("character", 1) is None:
                raise Refused("its character is not in the story", "")
            self._ours[number] = self._unit.perform(work, {"author": author})[0].numbers[0]
        except Refused as refusal:
            lost = [f"`{event.kind}` ({refusal.message})"]
        for what in lost:
            self._left[what].append(number)

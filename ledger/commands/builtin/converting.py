"""Replaying one campaign's corrected story into a new one that plays another game."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from typing import Any, cast

import msgspec
from msgspec.structs import replace

from ledger import events as ev
from ledger.commands.unit import UnitOfWork
from ledger.errors import Refused, UsageError
from ledger.fields import EventNumber, Someone, declared
from ledger.games.game import Game
from ledger.history.chain import Record
from ledger.history.positions import START
from ledger.history.steps import UNDONE, Step
from ledger.progress import tracked, watching
from ledger.reading.audience import PLAYERS
from ledger.reading.screen import Screen
from ledger.store.log import Log
from ledger.store.story import seats
from ledger.store.story.story import Story
from ledger.store.writing.operation import Operation
from ledger.text import chunks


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
    def __init__(self, unit: UnitOfWork, source: Log, sheet: Mapping[str, Any]) -> None:
        from ledger.spreadsheets.reimport.earlier import lineages

        self._unit, self._sheet, self._game = unit, sheet, unit.log.game
        self._story = Story(source)
        self._players = Screen(self._story, PLAYERS)
        self._ours = {1: 1}
        self._still_secret: set[int] = set()
        """The old events whose copies the new campaign withholds by their own fields."""
        self._row_ends = {n for rows, _ in lineages(self._story).values() for n in rows.values()}
        self._lineages: dict[str, int] = {}
        self._left: defaultdict[str, list[int]] = defaultdict(list)

    def carry(self) -> list[Left]:
        story = self._story
        steps = (step for step in story.steps(START, story.end) if step.number > 1)
        with watching("Carrying over") as progress:
            for some in chunks(tracked(steps, story.known, progress)):
                records = story.log.records(step.number for step in some)
                for step in some:
                    if step.status != UNDONE:
                        self._carry(step, records[step.number])
                    if step.number in self._row_ends and step.number not in self._ours:
                        # Or the row would come in again with its file.
                        text = f"Left out: an imported row, event {step.number} of {story.log.name}"
                        self._record(ev.Note(text, secret=True), step, records[step.number])
        for seat in seats.every(story).values():
            if ids := tuple(self._ours[id] for id in seat.characters if id in self._ours):
                self._unit.record(partial(Operation.record, event=ev.Seat(seat.player, ids)), {})
        for record in story.asides(ev.Foe.kind):
            self._prepare(record)
        if raised := story.asides(ev.Dispute.kind, ev.Settle.kind):
            self._left["Disputes and rulings"] = [record.number for record in raised]
        return [Left(what, sorted(events)) for what, events in self._left.items()]

    def _prepare(self, record: Record) -> None:
        foe, own = cast(ev.Foe, record.event()), declared(self._game.events["add"])

        def played(some: dict[str, Any]) -> dict[str, Any]:
            return {name: value for name, value in some.items() if self._game.plays(own[name].book)}

        if foe.sheet is not None:
            foe = replace(
                foe, sheet={**self._sheet, **played(foe.sheet)}, options=played(foe.options)
            )
        foe = replace(foe, sheets={k: {**self._sheet, **played(v)} for k, v in foe.sheets.items()})
        self._unit.record(partial(Operation.record, event=foe), {})

    def _carry(self, step: Step, record: Record) -> None:
        event, lost = self._in_play(self._game.adopt(step.event, next(iter(step.effects), None)))
        event, aside = self._without_secrets(step, event)
        ours = {
            name: self._ours[value]
            for name, field in declared(type(event)).items()
            if isinstance(field, Someone | EventNumber) and (value := getattr(event, name))
        }
        try:
            if step.subject and step.subject != step.number and "character" not in ours:
                raise Refused("its character is not in the story", "")
            number = self._ours[step.number] = self._record(replace(event, **ours), step, record)
            # A `hide` that is stranded ahead of the `add` doesn't carry over, but must hold.
            if step.subject == step.number and step.subject in self._story.vainly_hidden:
                if START < self._players.hidden_from(step.subject) < step.position:
                    self._record(ev.Hide(number), step, record)
            if aside:
                self._record(ev.Note(aside, number, secret=True), step, record)
        except Refused as refusal:
            lost = [f"`{event.kind}` ({refusal.message})"]
        for what in lost:
            self._left[what].append(step.number)

    def _in_play(self, event: ev.StoryEvent) -> tuple[ev.StoryEvent, list[str]]:
        """Without the fields that can't carry over, and those in words."""
        values, lost = {}, []
        for name, field in declared(type(event)).items():
            value = getattr(event, name)
            refers = isinstance(field, Someone | EventNumber)
            if value is None or value is False:
                values[name] = self._sheet.get(name, value) if isinstance(event, ev.Add) else value
            elif not self._game.plays(field.book) or (refers and value not in self._ours):
                values[name] = False if value is True else None
                lost.append(f"The {field.title(name).lower()} of `{event.kind}`")
        return replace(event, **values), lost

    def _without_secrets(
        self, step: Step, event: ev.StoryEvent
    ) -> tuple[ev.StoryEvent, str | None]:
        """Words may be secret because of something that doesn't carry over, such as an earlier
        version. Returns the event, and any note on it that has to become a secret one."""
        number = step.number
        if not self._players.guards(number):
            return event, None
        if isinstance(event, ev.Note):
            if event.secret or event.about in self._still_secret:
                self._still_secret.add(number)
            elif not self._players.see(step, self._story):
                self._still_secret.add(number)
                return replace(event, secret=True), None
        elif self._players.withholds(number, event, step.position):
            self._still_secret.add(number)
        if number in self._still_secret:
            return event, None
        return replace(event, note=None), getattr(event, "note", None)

    def _record(self, event: ev.StoryEvent, step: Step, record: Record) -> int:
        def work(op: Operation) -> None:
            lineage, _, row = (record.source or "").partition("/")
            source = f"{self._lineages.setdefault(lineage, op.first)}/{row}" if row else None
            op.checks_names = False
            op.record(event, played=step.played, source=source)

        return self._unit.record(work, {"author": record.author}).events[0]

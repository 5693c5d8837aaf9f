"""What a phone offers for a player's character just now, and what it asks for."""

from typing import Any, NamedTuple

from ledger import events as ev
from ledger.commands.players import is_deed
from ledger.fields import declared
from ledger.games import Clock, Forbidden, Vitals, fold
from ledger.reports import evidence
from ledger.reports.reader import Reader
from ledger.store.story import turns
from ledger.web.forms import Form


class Offers(NamedTuple):
    actions: list[Form]
    ask: Form | None
    """What the table is waiting for."""


def offers(
    reader: Reader, forms: list[Form], people: dict[int, Vitals], clock: Clock, id: int
) -> Offers:
    game, who = reader.game, people[id]

    def applies(form: Form) -> bool:
        cls: Any = game.events.get(form.command)
        if form.deed:
            on_turn = clock.turn == id and is_deed(cls, reader.story.rules(reader.at))
            return on_turn and who.conscious
        if cls is ev.Initiative:
            return bool(clock.combat) and who.initiative is None and not who.excused
        if cls.player == "by":
            return who.conscious and any(_allows(reader, cls, other) for other in people.values())
        return _allows(reader, cls, who)

    actions = [] if who.dead else [form for form in forms if applies(form)]
    wanted = None
    if clock.turn == id and (due := game.due(who)):
        began = turns.latest(reader.story, [ev.Turn.kind], reader.at)
        wanted = None if evidence.has_recorded(reader.story, id, due, began, reader.at) else due
    elif clock.round == 1 or any(other.initiative is not None for other in people.values()):
        wanted = ev.Initiative.kind
    return Offers(actions, next((form for form in actions if form.command == wanted), None))


def _allows(reader: Reader, cls: Any, who: Vitals) -> bool:
    """Whether the rules would take the plainest such event, as far as the players can tell."""
    game = reader.game
    if reader.redactor.masks(who.id):
        hurt = any(track.levels and track.alarm(who) for track in game.tracks)
        return not who.dead and (hurt or not who.conscious)
    bare = game.number_field(cls) or ""
    if not game.owns(cls.kind) or ev.required(cls) - {"character", bare}:
        return True
    # A spend that would do nothing by itself may still be made for some purpose.
    sample = {
        name: value for name, value in ((bare, 1), ("purpose", "it")) if name in declared(cls)
    }
    try:
        event = cls(who.id, **sample)
        fold.apply(reader.table[who.id], event, 0, reader.story.rules(reader.at))
    except Forbidden:
        return False
    return True

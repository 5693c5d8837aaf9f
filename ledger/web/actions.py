"""What a phone offers for a player's character just now, and what it asks for."""

from typing import Any, NamedTuple

from ledger import events as ev
from ledger.commands.players import GIFTS, is_deed
from ledger.fields import Amount, declared
from ledger.games import Clock, Forbidden, Vitals, fold
from ledger.hosting.viewer import Viewing
from ledger.reading import calendar
from ledger.reading.reader import Reader
from ledger.reports import evidence
from ledger.web.forms import Form, button


class Offers(NamedTuple):
    actions: list[Form]
    ask: Form | None
    """What the table is waiting for."""


def offers(
    reader: Reader, forms: list[Form], people: dict[int, Vitals], clock: Clock, id: int
) -> Offers:
    game, who = reader.game, people[id]
    records_more = reader.rules().players_record == "turn"

    def applies(form: Form) -> bool:
        cls = game.events[form.command]
        if form.deed:
            may_react = bool(clock.combat) and "reaction" in declared(cls)
            is_allowed = is_deed(cls, reader.rules()) or (cls.kind in GIFTS and records_more)
            return is_allowed and who.conscious and (clock.turn == id or may_react)
        if cls is ev.Regain:
            return records_more and any(c.left < c.max for c in who.counters or ())
        if cls.kind == "rest" and "short" in declared(cls) and (clock.combat or not records_more):
            return False
        if cls is ev.Initiative:
            return bool(clock.combat) and who.initiative is None and not who.excused
        if issubclass(cls, ev.CharacterEvent) and cls.player == "by":
            return who.conscious and any(_allows(reader, cls, other) for other in people.values())
        return _allows(reader, cls, who)

    actions = [] if who.dead else [form for form in forms if applies(form)]
    wanted = None
    if clock.turn == id and (due := game.due(who)):
        began = calendar.last_of(reader, [ev.Turn.kind], reader.at)
        wanted = None if evidence.has_recorded(reader, id, due, began, reader.at) else due
    elif clock.round == 1 or any(other.initiative is not None for other in people.values()):
        wanted = ev.Initiative.kind
    return Offers(actions, next((form for form in actions if form.command == wanted), None))


class Question(NamedTuple):
    event: int
    text: str
    lost: dict[str, str] | None
    """The button that records it."""


def question(viewing: Viewing, reader: Reader, who: Vitals) -> Question | None:
    """What their latest event in this turn leaves to be answered."""
    if not reader.game.concentration(who):
        return None
    began = calendar.last_of(reader, calendar.TURN_ENDS, reader.at)
    own = reader.events(began, reader.at, characters=[who.id], backward=True, counting=True)
    if (seen := next(own, None)) and (asked := reader.game.question(seen)) and asked.advice:
        return Question(seen.number, asked.text, button(viewing, asked.advice))
    return None


def possible(reader: Reader, who: Vitals) -> list[str]:
    """The game's own kinds that could be recorded for them, by themselves or with a number."""
    kinds = (kind.event for kind in reader.game.kinds if issubclass(kind.event, ev.CharacterEvent))

    def amounts(cls: type[ev.Event]) -> list[str]:
        own = declared(cls).items()
        return [
            name
            for name, field in own
            if isinstance(field, Amount) and reader.game.plays(field.book)
        ]

    return [
        cls.kind
        for cls in kinds
        if cls.one_of
        or _allows(reader, cls, who)
        or any(_allows(reader, cls, who, name) for name in amounts(cls))
    ]


def _allows(reader: Reader, cls: Any, who: Vitals, number: str = "") -> bool:
    """Whether the rules would take the plainest such event, as far as the players can tell."""
    game = reader.game
    if not reader.knows_numbers(who.id):
        hurt = any(track.levels and track.alarm(who) for track in game.tracks)
        return not who.dead and (hurt or not who.conscious)
    bare = number or game.number_field(cls) or ""
    if not game.owns(cls.kind) or ev.required(cls) - {"character", bare}:
        return True
    # A spend that would do nothing by itself may still be made for some purpose.
    sample = {
        name: value for name, value in ((bare, 1), ("purpose", "it")) if name in declared(cls)
    }
    try:
        event = cls(who.id, **sample)
        fold.apply(reader.state_of(who.id), event, 0, reader.rules())
    except Forbidden:
        return False
    return True

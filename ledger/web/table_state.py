"""The table as one audience sees it. What differs between seats is put together without a query."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from markupsafe import Markup, escape

from ledger.fields import TEXT, Switch, declared
from ledger.games.game import Game
from ledger.games.state import State, Vitals
from ledger.history import names
from ledger.hosting.viewer import Viewer, Viewing
from ledger.reading import entries
from ledger.reading.reader import Reader
from ledger.reports.describe.edits import Edits
from ledger.reports.queries import disputes, prepared
from ledger.reports.queries.status import in_turn_order
from ledger.reports.queries.table_view import TableView, table_view
from ledger.text import visible
from ledger.web import actions, forms
from ledger.web.actions import Question
from ledger.web.templating import render, render_for

_MOST_NAMED, _RECENT, _MOST_CARDS = 200, 40, 5_000
_CARDS: dict[object, Markup] = {}


@dataclass
class UndoButton:
    events: list[str]
    what: str


@dataclass
class TableState:
    game: Game
    table: TableView
    people: dict[int, Vitals]
    """In turn order."""
    turn: int | None
    takes_turns: bool
    """Some tables only count rounds."""
    cards: dict[int, Markup]
    own_cards: dict[int, Markup]
    """In full, for whoever plays them."""
    story: Markup
    roster: Markup
    seats: dict[str, tuple[int, ...]]
    """Only the players' view has them."""
    objections: list[disputes.Dispute]
    """The open disputes."""
    undo: UndoButton | None
    actions: dict[int, actions.Offers]
    """For each character whom someone plays."""
    summoners: set[str]
    """The players who see more than the rest, as they are seated for a non-player character."""
    offers: dict[str, object]
    """What the GM's sheets offer as one tap."""
    questions: dict[int, Question]
    """Saves for concentration that are waiting, by character."""

    def mine(self, viewer: Viewer) -> list[int]:
        seated = self.seats.get((viewer.player or "").casefold(), ())
        return [id for id in self.people if id in seated]

    def others(self, mine: list[int]) -> Markup:
        return Markup("".join(card for id, card in self.cards.items() if id not in mine))

    def values(self, viewer: Viewer) -> dict[str, object]:
        return {"shown": self, "viewer": viewer, "game": self.game, "mine": self.mine(viewer)}

    def parts(self, viewer: Viewer, *, whole: bool) -> str:
        """The changing parts of every page, and with `whole` the table too."""
        return render("pushed.html", whole=whole, **self.values(viewer))


def roster(game: Game, people: list[Vitals], states: Mapping[int, State] | None = None) -> str:
    """For the forms' lists of names. Like extras, such as Thug 1 and Thug 2, share a `group`. With
    their `states`, which are for the GM alone, each has the `sheet` that forms open with."""
    typed = ((k, f) for k, f in declared(game.events["add"]).items() if not isinstance(f, Switch))
    own = {k: f for k, f in typed if not f.fixed and k not in ("note", "owner")}

    def sheet(who: Vitals, state: State) -> dict[str, str]:
        keys = ((name, field, field.track or name) for name, field in own.items())
        return {n: f.typed(getattr(state, key, getattr(who, key, None))) for n, f, key in keys}

    def entry(who: Vitals) -> dict[str, object]:
        score = "out" if who.excused else TEXT.typed(who.initiative)
        is_extra = who.npc or (states and states[who.id].extra)
        sort = names.unnumbered(who.name) if is_extra else who.name
        group = None if who.dead else [visible(sort), who.hidden, score, game.initiative_dice(who)]
        more = {"sheet": sheet(who, states[who.id])} if states else {}
        return {
            "id": str(who.id),
            "name": visible(who.name),
            "score": score,
            "group": group,
            "npc": who.npc,
            **more,
        }

    return json.dumps([*map(entry, people)])


def table_state(viewing: Viewing, reader: Reader | None = None) -> TableState:
    reader, viewer = reader or viewing.reader(), viewing.viewer
    table = table_view(reader, undone=viewer.gm)
    turn, people = table.status.clock.turn, in_turn_order(table.status)
    by_id = {who.id: who for who in people}
    seated = reader.seats() if viewer.player else {}
    taken = {name: seat.characters for name, seat in seated.items()}
    played = by_id.keys() & {id for ids in taken.values() for id in ids}
    own = (
        [form for form in forms.every(viewing) if form.deed or any(box.mine for box in form.inputs)]
        if played
        else []
    )
    offers = {id: actions.offers(reader, own, by_id, table.status.clock, id) for id in played}
    card = partial(_card, viewing, reader, table, repr(reader.rules()))
    return TableState(
        viewing.game,
        table,
        by_id,
        turn,
        bool(turn) or any(who.initiative is not None and not who.dead for who in people),
        {who.id: card(who) for who in people},
        {id: card(by_id[id], theirs.actions) for id, theirs in offers.items()},
        render_for(viewing, "story.html", lines=table.recent),
        escape(
            roster(viewing.game, people, {id: reader.state_of(id) for id in by_id if viewer.runs})
        ),
        taken,
        disputes.every(reader, only_open=True) if viewer.runs else [],
        _undo(reader, viewer.name) if viewer.gm and viewer.name else None,
        offers,
        {name for name, ids in taken.items() if not all(map(reader.knows_numbers, ids))},
        _offers(reader) if viewer.runs else {},
        {who.id: asked for who in people if (asked := actions.question(viewing, reader, who))},
    )


def _card(
    viewing: Viewing,
    reader: Reader,
    table: TableView,
    rules: str,
    who: Vitals,
    offered: list[forms.Form] | None = None,
) -> Markup:
    """With what is `offered`, it is their player's own. A hit changes one card, so each is kept
    by all that goes into it."""
    runs, clock = viewing.viewer.runs, table.status.clock
    key = (
        (viewing.game.name, runs, table.at, rules),
        (repr(who), who.id == clock.turn, who.id in clock.acted),
        offered if offered is None else tuple(form.key for form in offered),
        *(condition.among(table.status.characters) for condition in who.conditions),
    )
    if len(_CARDS) > _MOST_CARDS:
        _CARDS.clear()
    if (card := _CARDS.get(key)) is None:
        card = _CARDS[key] = render_for(
            viewing,
            "card.html" if offered is None else "own_card.html",
            who=who,
            table=table,
            turn=clock.turn,
            can=actions.possible(reader, who) if runs else [],
            offered=offered,
        )
    return card


def _offers(reader: Reader) -> dict[str, object]:
    """The encounters; and each recent condition, with the values of a form that gives it again."""
    own = declared(reader.game.Condition)
    usual: dict[str, dict[str, str]] = {}
    for seen in reader.latest_conditions(_RECENT):
        fields = seen.fields
        if name := fields.get("condition"):
            # "self" stands for whoever gets it.
            fields |= {k: "self" for k in ("until", "through") if fields.get(k) == seen.subject}
            given = (k for k in fields.keys() - {"character", "note"} if not own[k].fixed)
            usual.setdefault(name, {key: own[key].typed(fields[key]) for key in given})
    for name in own["condition"].choices:
        usual.setdefault(name, {"condition": name})
    titles = [encounter.title for encounter in prepared.encounters(reader)]
    return {"conditions": [*usual.values()], "encounters": titles}


def _undo(reader: Reader, author: str) -> UndoButton | None:
    """By number, so that a retry can't take back something else than the button said. But not
    for a secret's mark, which one tap too many must not lift."""
    numbers, keeps_a_secret = entries.undoable(reader, author)
    if not numbers:
        return None
    more = f", and {len(numbers) - 1:,} more" if numbers[1:] else ""
    bare = len(numbers) > _MOST_NAMED or keeps_a_secret
    named = map(str, () if bare else numbers)
    what = disputes.subject(reader, Edits(reader), numbers[0])
    return UndoButton([*named], f"#{numbers[0]} {what}{more}")

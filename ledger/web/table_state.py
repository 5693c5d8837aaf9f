"""The table as one audience sees it. What differs between seats is put together without a query."""

import json
from dataclasses import dataclass

from markupsafe import Markup

from ledger.commands.builtin import exposure
from ledger.games.game import Game
from ledger.games.state import Vitals
from ledger.reports.describe.edits import Edits
from ledger.reports.queries import disputes
from ledger.reports.queries.status import in_turn_order
from ledger.reports.queries.table_view import TableView, table_view
from ledger.reports.reader import Reader
from ledger.store.story import seats
from ledger.store.story.authors import undoable
from ledger.text import visible
from ledger.web import forms
from ledger.web.viewer import Viewer, Viewing, render

_MOST_NAMED = 200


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
    order: tuple[int, ...]
    cards: dict[int, Markup]
    story: Markup
    roster: str
    seats: dict[str, tuple[int, ...]]
    objections: list[disputes.Dispute]
    """The open disputes."""
    undo: UndoButton | None
    actions: list[forms.Form]

    def mine(self, viewer: Viewer) -> list[int]:
        seated = self.seats.get((viewer.player or "").casefold(), ())
        return [id for id in self.people if id in seated]

    def values(self, viewer: Viewer) -> dict[str, object]:
        return {"shown": self, "viewer": viewer, "game": self.game, "mine": self.mine(viewer)}

    def parts(self, viewer: Viewer, *, whole: bool) -> str:
        """The changing parts of every page, and with `whole` the table too."""
        return render("pushed.html", whole=whole, **self.values(viewer))


def roster(people: list[Vitals]) -> str:
    """For the forms' lists of names."""
    return json.dumps([{"id": str(who.id), "name": visible(who.name)} for who in people])


def table_state(viewing: Viewing, reader: Reader | None = None) -> TableState:
    reader, viewer = reader or viewing.reader(), viewing.viewer
    table = table_view(reader)
    turn, people = table.status.clock.turn, in_turn_order(table.status)
    cards = {who.id: viewing.render("card.html", who=who, table=table, turn=turn) for who in people}
    return TableState(
        viewing.game,
        table,
        {who.id: who for who in people},
        turn,
        table.status.clock.order,
        cards,
        viewing.render("story.html", lines=table.recent),
        roster(people),
        {name: seat.characters for name, seat in seats.every(reader.story).items()},
        disputes.every(reader, only_open=True) if viewer.runs else [],
        _undo(reader, viewer.name) if viewer.gm and viewer.name else None,
        [form for form in forms.every(viewing) if form.personal] if viewer.player else [],
    )


def _undo(reader: Reader, author: str) -> UndoButton | None:
    """By number, so that a retry can't take back something else than the button said. But not
    for a secret's mark, which one tap too many must not lift."""
    if not (numbers := undoable(reader.story, author)):
        return None
    more = f", and {len(numbers) - 1:,} more" if numbers[1:] else ""
    bare = len(numbers) > _MOST_NAMED or exposure.marks(reader.story, numbers)
    named = map(str, () if bare else numbers)
    what = disputes.subject(reader, Edits(reader), numbers[0])
    return UndoButton([*named], f"#{numbers[0]} {what}{more}")

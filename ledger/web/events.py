"""The sheet for one event: its evidence, and the forms that correct it or dispute it."""

from dataclasses import replace
from itertools import islice

from markupsafe import Markup

from ledger import events as ev
from ledger.commands.builtin import remedies
from ledger.games.seen import Seen
from ledger.history.positions import just_before
from ledger.history.steps import UNDONE
from ledger.hosting.viewer import Viewing, address_number
from ledger.reading import entries
from ledger.reading.reader import Reader
from ledger.reports import evidence
from ledger.reports.describe.edits import Edits
from ledger.reports.describe.lines import lines
from ledger.reports.queries import disputes, table_view
from ledger.web import forms
from ledger.web.table_state import roster
from ledger.web.templating import render_for

_NEIGHBOURS = 15


def facts(reader: Reader, number: int) -> list[tuple[str, str]]:
    if (gathered := evidence.evidence(reader, number)) is None:
        return []
    return evidence.in_words(reader.view, gathered)


def sheet(number: str, viewing: Viewing) -> Markup:
    reader = viewing.reader()
    entry, edits = entries.get(reader, address_number(number)), Edits(reader)
    seen = reader.event(entry.number) if entry.in_story else None
    before = seen and reader.moved(just_before(seen.position))
    values: dict[str, object] = {
        "record": entry,
        "what": disputes.subject(reader, edits, entry.number),
        "facts": facts(reader, entry.number),
        "line": seen and lines(reader, [seen])[0],
        "people": before and roster(reader.game, before.characters()),
    }
    if not viewing.viewer.gm:
        return render_for(
            viewing, "dispute.html", objection=_objection(viewing, reader, seen), **values
        )
    for dispute in disputes.every(reader, only_open=True) if entry.kind == ev.Dispute.kind else ():
        if dispute.event == entry.number:
            return render_for(viewing, "ruling.html", dispute=dispute, **values)
    return render_for(
        viewing,
        "event.html",
        undone=entries.is_undone(reader, entry.number),
        reversible=entry.number > 1 and entry.kind not in ev.UNDO_REDO,
        edits=edits.of(entry.number),
        **values | _corrections(reader, seen),
    )


def _corrections(reader: Reader, seen: Seen | None) -> dict[str, object]:
    if seen is None or seen.number == 1:
        return {"amend": None}
    return {
        "amend": forms.amending(reader.game, seen, 1 + len(entries.alike(reader, seen.number))),
        "earlier": _neighbours(reader.moved(just_before(seen.position)), backward=True),
        "later": _neighbours(reader.moved(seen.position), backward=False),
    }


def _neighbours(reader: Reader, *, backward: bool) -> list[tuple[int, str]]:
    events = table_view.before(reader) if backward else table_view.after(reader)
    some = [*islice((s for s in events if s.status != UNDONE and s.number > 1), _NEIGHBOURS)]
    return [(line.number, line.what) for line in lines(reader, some[:: -1 if backward else 1])]


def _objection(viewing: Viewing, reader: Reader, seen: Seen | None) -> forms.Form:
    """A player's dispute, with as much of the amend form as they can see."""
    form = forms.form_for(reader.game, viewing.commands()["dispute"], player=True)
    text, undo = (box for box in form.inputs if box.name in ("text", "undo"))
    inputs, more = list[forms.Input](), list[forms.Input]()
    if seen and (own := remedies.open_fields(reader, seen.number)):
        alike = 1 + len(entries.alike(reader, seen.number))
        cls = reader.game.events[seen.kind]
        inputs, more = forms.changing(reader.game, cls, own, seen.fields, alike)
    undo = replace(undo, label="It shouldn't count at all")
    return replace(form, inputs=[text, undo, *inputs], more=more)

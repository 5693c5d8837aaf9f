"""The sheet for one event: its evidence, and the forms that correct it or dispute it."""

from dataclasses import replace
from itertools import islice

from markupsafe import Markup

from ledger import events as ev
from ledger.commands.builtin import amendment, remedies
from ledger.history.chain import Record
from ledger.history.positions import just_before
from ledger.history.steps import UNDONE
from ledger.reports import evidence
from ledger.reports.describe.edits import Edits
from ledger.reports.describe.lines import lines
from ledger.reports.queries import disputes, table_view
from ledger.reports.reader import Reader
from ledger.web import forms
from ledger.web.table_state import roster
from ledger.web.viewer import Viewing, address_number

_NEIGHBOURS = 15


def facts(reader: Reader, number: int) -> list[tuple[str, str]]:
    if (found := evidence.evidence(reader, number)) is None:
        return []
    return evidence.in_words(reader.view, found)


def sheet(number: str, viewing: Viewing) -> Markup:
    reader = viewing.reader()
    record, story = reader.event(address_number(number)), reader.story
    values: dict[str, object] = {
        "record": record,
        "what": disputes.subject(reader, Edits(reader), record.number),
        "facts": facts(reader, record.number),
        "line": None,
        "people": None,
    }
    if record.kind not in ev.PLACELESS:
        step = story.step(record.number)
        values["line"] = next(iter(lines(reader, [*reader.seen([step])])), None)
        values["people"] = roster(
            reader.game, reader.moved(just_before(step.position)).characters()
        )
    if not viewing.viewer.gm:
        return viewing.render(
            "dispute.html", objection=_objection(viewing, reader, record), **values
        )
    for one in disputes.every(reader, only_open=True) if record.kind == ev.Dispute.kind else ():
        if one.event == record.number:
            return viewing.render("ruling.html", dispute=one, **values)
    return viewing.render(
        "event.html",
        undone=record.number in story.corrections([record.number]).undone,
        reversible=record.number > 1 and record.kind not in ev.UNDO_REDO,
        edits=Edits(reader).all(n for n, *_ in story.links([record.number])),
        **values | _corrections(reader, record),
    )


def _corrections(reader: Reader, record: Record) -> dict[str, object]:
    if record.kind in ev.PLACELESS or record.number == 1:
        return {"amend": None}
    step = reader.story.step(record.number)
    return {
        "amend": forms.amending(reader.game, step, 1 + len(amendment.alike(reader.story, record))),
        "earlier": _neighbours(reader.moved(just_before(step.position)), backward=True),
        "later": _neighbours(reader.moved(step.position), backward=False),
    }


def _neighbours(reader: Reader, *, backward: bool) -> list[tuple[int, str]]:
    told = table_view.before(reader) if backward else table_view.after(reader)
    some = [*islice((s for s in told if s.status != UNDONE and s.number > 1), _NEIGHBOURS)]
    return [(one.number, one.what) for one in lines(reader, some[:: -1 if backward else 1])]


def _objection(viewing: Viewing, reader: Reader, record: Record) -> forms.Form:
    """A player's dispute, with as much of the amend form as they can see."""
    form = forms.form_for(reader.game, viewing.commands()["dispute"], player=True)
    text, undo = (one for one in form.inputs if one.name in ("text", "undo"))
    inputs, more = list[forms.Input](), list[forms.Input]()
    if own := remedies.open_fields(reader, record.number):
        (seen,) = reader.seen([reader.story.step(record.number)])
        alike = 1 + sum(map(reader.redactor.sees, amendment.alike(reader.story, record)))
        cls = reader.game.events[seen.kind]
        inputs, more = forms.changing(reader.game, cls, own, seen.fields, alike)
    undo = replace(undo, label="It shouldn't count at all")
    return replace(form, inputs=[text, *inputs, undo], more=more)

"""The bestiary and the encounters. All of it is secret."""

from typing import Annotated, Any

from ledger import events as ev
from ledger.commands.builtin import adding
from ledger.commands.call import Call
from ledger.commands.declare import PREPARE, RECORDS, Csv, FormHints, Phrase, command
from ledger.commands.kinds import options_of
from ledger.commands.reply import Reply
from ledger.errors import Refused, UsageError, quoted, suggest
from ledger.fields import Switch, Text, declared
from ledger.history import names
from ledger.reports.describe.phrases import foe
from ledger.reports.document import say
from ledger.reports.queries import prepared as report
from ledger.reports.render.csv_rows import CsvRows
from ledger.store.story.prepared import Prepared, as_add, dice_in
from ledger.store.writing.operation import Operation
from ledger.text import tidy

Name = Annotated[str, Phrase("Their name.", metavar="NAME")]
Title = Annotated[str, Text("The encounter's title.", metavar="TITLE")]


def _checked(op: Operation, name: str, fields: dict[str, Any]) -> dict[str, Any]:
    """The same fields, as they are stored."""
    stored = ev.fields_of(as_add(op.log.opening_rules, name, fields))
    return {key: value for key, value in stored.items() if key in fields} | dice_in(op.game, fields)


def _given(op: Operation, name: str, options: dict[str, Any]) -> dict[str, Any]:
    declared(ev.Add)["name"].check("The name", name)
    return adding.given_sheet(op, options)


def _among(foes: list[ev.Foe], name: str, where: str) -> ev.Foe:
    for entry in foes:
        if names.key(entry.name or "") == names.key(name):
            return entry
    hint = suggest(name, [entry.name or "" for entry in foes]) if foes else "It is empty."
    raise Refused(f"There is no {quoted(name)} in {where}", hint)


@command("bestiary", PREPARE, "bestiary --text gob", group=True)
def bestiary(
    call: Call,
    *,
    text: Annotated[str | None, Text("Only those with this in them.")] = None,
    csv: Csv = False,
) -> Reply:
    """List the foes that are written down."""
    foes = report.bestiary(call.reader(), text)
    none = "Nothing in the bestiary matches." if text else "The bestiary is empty: `bestiary add`."
    sentences = [foe(sheet.pop("name"), None, sheet) for sheet in map(dict, foes)]
    rows = None
    if csv:
        from ledger.spreadsheets.monsters import exported

        rows = CsvRows(call.reader().view, *exported(call.game(), foes))
    return Reply({"bestiary": foes}, lambda: map(say, sentences or [none]), rows=rows)


@command(
    "bestiary add",
    PREPARE,
    lambda game: "bestiary add Goblin " + " ".join(game.example(game.events["add"]).split()[2:]),
    RECORDS,
    more=adding.sheet_options,
    method="bestiary_add",
    offers={"like": "bestiary"},
    form=FormHints("Write a foe down"),
)
def bestiary_add(op: Operation, name: Name, *, like: adding.Like = None, **options: Any) -> None:
    """Write a foe down, or replace the entry."""
    given, sheet = _given(op, name, options), {}
    if isinstance(like, str) and op.resolver.on_table(like[:200], whole=True):
        like = op.one(like)
    if like is not None:
        sheet = adding.source(op, name, like, given).sheet
    elif old := Prepared(op.story()).bestiary.get(names.key(name)):
        # No option could give these again.
        sheet = {key: kept for key, kept in (old.sheet or {}).items() if key == "sheet_counters"}
    op.record(ev.Foe(tidy(name), sheet=_checked(op, name, sheet | given)))


@command(
    "bestiary remove",
    PREPARE,
    "bestiary remove Goblin",
    RECORDS,
    method="bestiary_remove",
    offers={"name": "bestiary"},
    form=FormHints("Drop a foe"),
)
def bestiary_remove(op: Operation, name: Name) -> None:
    """Drop a foe from the bestiary. Encounters keep the sheet that they were given."""
    op.record(ev.Foe(_among([*Prepared(op.story()).bestiary.values()], name, "the bestiary").name))


@command("encounter", PREPARE, 'encounter add "The pier" Goblin --count 4', group=True)
def encounter(call: Call, word: Annotated[str | None, Phrase(metavar="add|remove")] = None) -> None:
    """Prepare a fight."""
    hint = "Use `encounter add` or `encounter remove`; `encounters` lists them."
    raise UsageError("No such command: `encounter` needs add or remove", hint)


@command("encounters", PREPARE, "encounters")
def encounters(call: Call) -> Reply:
    """List the prepared fights."""
    encounters = report.encounters(call.reader())
    sentences = [
        f"{encounter.title}: {report.foes_in_words(encounter)}" for encounter in encounters
    ]
    none = "No encounter is prepared: `encounter add`."
    return Reply.saying({"encounters": encounters}, *(sentences or [none]))


@command(
    "encounter add",
    PREPARE,
    'encounter add "The pier" Goblin --count 4',
    RECORDS,
    more=lambda game: options_of(game.events["add"], "name"),
    method="encounter_add",
    offers={"title": "encounters", "name": "bestiary", "like": "bestiary"},
    form=FormHints("Prepare foes", hidden=("replace",)),
)
def encounter_add(
    op: Operation,
    title: Title,
    name: Name,
    *,
    count: adding.Count = None,
    like: adding.Like = None,
    replace: Annotated[bool, Switch("In place of its foes of that name.")] = False,
    **options: Any,
) -> None:
    """Prepare foes for a fight. They join when a combat with that title starts."""
    given = _given(op, name, options)
    old = _dropped(op, title, name) if replace else None
    if old and like is None:
        source = adding.Source(old.sheet or {}, entry=old.like)
    else:
        source = adding.source(op, name, like, given)
    whole = _checked(op, name, source.sheet | given)
    if old:
        name, title = old.name or name, old.encounter or title
    elif source.entry and like is None and name == name.lower():
        name = source.entry
    declared(ev.Foe)["encounter"].check("The title", title)
    title = Prepared(op.story()).encounters.get(names.key(title), [ev.Foe()])[0].encounter or title
    own = {key: value for key, value in whole.items() if key in given}
    op.record(ev.Foe(tidy(name), tidy(title), source.sheet, source.entry, own, count))


@command(
    "encounter remove",
    PREPARE,
    'encounter remove "The pier"',
    RECORDS,
    method="encounter_remove",
    offers={"title": "encounters", "name": "bestiary"},
    form=FormHints("Drop a whole encounter", hidden=("name",)),
)
def encounter_remove(
    op: Operation,
    title: Title,
    name: Annotated[str | None, Phrase("Only the foes of this name.", metavar="[NAME]")] = None,
) -> None:
    """Drop an encounter, or some of its foes."""
    _dropped(op, title, name)


def _dropped(op: Operation, title: str, name: str | None) -> ev.Foe:
    """Takes those of that name, or all, out of an encounter. Returns the first of them."""
    foes = adding.foes_of(Prepared(op.story()), title)
    first = _among(foes, name, "that encounter") if name else foes[0]
    op.record(ev.Foe(first.name if name else None, first.encounter))
    return first

"""What a spreadsheet's row says happened, before anyone in it is looked up."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from functools import cache
from typing import Any, NamedTuple

from ledger import events as ev
from ledger.errors import Refused, quoted, suggest
from ledger.exchange import amounts, dates
from ledger.exchange.columns import Row, fields_of
from ledger.fields import Choice, Number, Switch, declared
from ledger.games.game import Game
from ledger.history import names
from ledger.text import tidy

MARKS = ("session", "combat", "round")
_BLANKS = {"-", "–", "—", "--", "n/a", "null"}
_FAILED_FORMULA = re.compile(r"#(?:N/A|[A-Z/0]{3,12}[!?])|Err:\d+|NaN")
_TOTAL = re.compile(r"(?i)(?:(?:grand|sub|session|combat|round)[ -]?)?(?:totals?|sum):?")


@cache
def _actions(game: Game) -> dict[str, str]:
    every = (cls for cls in game.events.values() if cls.actions is not None)
    return {word: cls.kind for cls in every for word in (cls.kind, *(cls.actions or ()))}


@cache
def sheet_of(game: Game) -> list[str]:
    return [name for name in declared(game.events["add"]) if name in fields_of(game)]


def needed(game: Game) -> list[str]:
    """What a character can't be added without."""
    sheet = declared(game.events["add"]).items()
    return [name for name, field in sheet if field.needed and game.plays(field.book)]


class RowAction(NamedTuple):
    kind: str
    who: str | None
    by: str | None
    fields: dict[str, Any]


class Entry(NamedTuple):
    line: int
    deeds: list[RowAction]
    sheet: dict[str, int]
    """Given beside some other deed, it introduces a character who is new."""
    marks: dict[str, str]
    played: date | None

    def identity(self) -> str:
        """Equal for two spellings of one row."""
        deeds = [
            (d.kind, names.key(d.who or ""), names.key(d.by or ""), sorted(d.fields.items()))
            for d in self.deeds
        ]
        marks = [mark_key(self.marks.get(mark, "")) for mark in MARKS]
        return " ".join(repr((deeds, sorted(self.sheet.items()), marks, str(self.played))).split())


def mark_key(text: str) -> str:
    try:
        return str(amounts.number("", text))
    except Refused:
        return names.key(text[:200]) or text


def is_total(row: Row, is_name: Callable[[str], bool]) -> bool:
    """A line that sums up the others, which would otherwise read as one great hit."""
    first = next((text for column, text in row.cells.items() if column != "note"), "")
    labels = (label for label in (first, row.cells.get("character", "")) if len(label) < 30)
    return any(_TOTAL.fullmatch(label) and not is_name(label) for label in labels)


def carried_on(rows: Iterable[Row]) -> Iterator[Row]:
    """Fills an empty date, session, combat or round from above, even from a row that is bad."""
    above: dict[str, str] = {}
    for row in rows:
        given = {c: text for c, text in row.cells.items() if text.lower() not in _BLANKS}
        for index, mark in enumerate(MARKS):
            if mark in given and mark_key(given[mark]) != mark_key(above.get(mark, "")):
                for inner in MARKS[index + 1 :]:
                    above.pop(inner, None)
        above.update((column, given[column]) for column in (*MARKS, "date") if column in given)
        yield row._replace(cells=row.cells | above)


def entry(row: Row, game: Game, day_first: bool, is_name: Callable[[str], bool]) -> Entry:
    if row.problem:
        raise Refused(row.problem, "Mend the line.")
    cells: dict[str, Any] = {
        column.replace("-", "_"): text
        for column, text in row.cells.items()
        if column == "note" or text.lower() not in _BLANKS
    }
    for column, text in cells.items():
        if column != "note" and _FAILED_FORMULA.fullmatch(text):
            raise Refused(f"the {column} is the spreadsheet's error {text}", "Mend its formula.")
    played = dates.parse(cells.pop("date"), day_first) if "date" in cells else None
    marks = {mark: tidy(cells.pop(mark)) for mark in MARKS if mark in cells}
    for column in cells.keys() & fields_of(game):
        if isinstance(field := fields_of(game)[column], Number):
            cells[column] = amounts.value(column, cells[column])
        elif isinstance(field, Switch):
            cells[column] = {"yes": True, "no": False}.get(cells[column].lower(), cells[column])
        elif isinstance(field, Choice):
            cells[column] = field.clean(cells[column])
    who, by = (
        tidy(cells.pop(column)) if column in cells else None for column in ("character", "by")
    )
    kind = _kind(cells, who or by, game)
    sheet = {}
    if kind not in ("add", "set"):
        sheet = {column: cells.pop(column) for column in sheet_of(game) if column in cells}
    if kind is None:
        deeds = []
    elif kind == "hit":
        deeds = _hits(cells, who, by, game, is_name)
    else:
        deeds = [RowAction(kind, who, by, _fields(game, kind, cells))]
    for deed in deeds:
        _check(game, deed)
    return Entry(row.line, deeds, sheet, marks, played)


def _kind(cells: dict[str, Any], someone: str | None, game: Game) -> str | None:
    if (action := cells.pop("action", None)) is not None:
        if (word := "-".join(names.words(action[:100]))) not in _actions(game):
            raise Refused(f"there is no action {quoted(action)}", suggest(word, _actions(game)))
        return _actions(game)[word]
    if "hit" in game.events and _has_size(cells, game):
        return "hit"
    if cells.keys() & sheet_of(game) or (someone and not needed(game) and cells.keys() <= {"note"}):
        return "add"
    if someone or cells.keys() - {"note"}:
        raise Refused("it has no amount, sheet or action", "Fill one in.")
    return "note" if cells else None


def _has_size(cells: dict[str, Any], game: Game) -> bool:
    hit = declared(game.events["hit"])
    return "amount" in cells or any(hit[name].bare for name in cells.keys() & hit)


def _hits(
    cells: dict[str, Any],
    who: str | None,
    by: str | None,
    game: Game,
    is_name: Callable[[str], bool],
) -> list[RowAction]:
    if not _has_size(cells, game):
        raise Refused("the hit has no amount", "Fill it in.")
    amount, deeds, hit = cells.pop("amount", None), [], game.events["hit"]
    bare = game.number_field(hit) or "amount"
    types = declared(hit)["type"].choices if "type" in declared(hit) else ()
    if amount is not None and bare in cells:
        raise Refused(f"in {game.title} a hit's amount is its {bare}", "Fill in one of the two.")
    for blow in [amounts.Blow(None)] if amount is None else amounts.blows(amount, types, is_name):
        if blow.target and who and names.key(who) != names.key(blow.target):
            raise Refused(
                f"the character is {quoted(who)}, but the amount names {quoted(blow.target)}",
                'If that column is the attacker, add --map "Character=by".',
            )
        fields = cells | {
            bare: cells.get(bare, blow.amount),
            "type": cells.get("type") or blow.type,
            "note": "; ".join(filter(None, (cells.get("note"), blow.aside))) or None,
        }
        given = {field: value for field, value in fields.items() if value is not None}
        deeds.append(RowAction("hit", blow.target or who, by, given))
    return deeds


def _fields(game: Game, kind: str, cells: dict[str, Any]) -> dict[str, Any]:
    if "amount" in cells:
        own, bare = declared(game.events[kind]), game.number_field(game.events[kind])
        is_set = bare and not getattr(own[bare], "adds", False)
        amount = (amounts.value if is_set else amounts.number)("amount", cells.pop("amount"))
        if bare and bare not in cells:
            cells[bare] = amount
        elif amount and (amount != 1 or "amount" in own):  # A 1 beside a spend only counts it.
            cells["amount"] = amount
    if kind == "note" and "note" in cells:
        cells["text"] = cells.pop("note")
    return cells


def _check(game: Game, deed: RowAction) -> None:
    cls = game.events[deed.kind]
    given = {*deed.fields, *(["by"] if deed.by else [])}
    if deed.who:
        given.add("name" if issubclass(cls, ev.Add) else "character")
    if spare := given - set(cls.__struct_fields__):
        raise Refused(f"`{deed.kind}` takes no {min(spare)}", "Empty that cell.")
    if missing := ev.required(cls) - given:
        column = {"name": "character", "text": "note"}.get(min(missing), min(missing))
        raise Refused(f"`{deed.kind}` needs a {column}", "Fill it in.")

"""What a spreadsheet's row says happened, before anyone in it is looked up."""

import re
from collections.abc import Callable
from datetime import date
from functools import cache, lru_cache
from typing import Any, NamedTuple

from ledger import events as ev
from ledger.errors import Refused, quoted, suggest
from ledger.fields import declared
from ledger.games.game import Game
from ledger.history import names
from ledger.spreadsheets.reading.columns import SECRECY, current_of, fields_of, sheet_of, sizes_of
from ledger.spreadsheets.rows import amounts, dates
from ledger.spreadsheets.rows.cells import value as read_cell
from ledger.text import tidy

MARKS = ("session", "combat", "round")
BLANKS = {"-", "–", "—", "--", "n/a", "null"}
_FAILED_FORMULA = re.compile(r"#(?:N/A|[A-Z/0]{3,12}[!?])|Err:\d+|NaN")
_NO_PLAIN_HIT = re.compile(
    r"(?i)heal(?:s|ed|ing)?|each|[x×] ?\d+|twice|temp(?:orary)?(?: hp)?|\+ ?\d+ [a-z]+"
)
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_NO_ONE_TYPE = re.compile(r"(?i)[/,+&]| and |^healing$")


class NothingToRecord(Refused):
    """As with a miss, or a roll that was no attack."""


class WrongCharacter(Refused):
    """The amount names someone else than the row does."""


@cache
def _kinds(game: Game) -> dict[str, str]:
    every = (cls for cls in game.events.values() if cls.actions is not None)
    return {word: cls.kind for cls in every for word in (cls.kind, *(cls.actions or ()))}


def needed(game: Game) -> list[str]:
    """What a character can't be added without."""
    sheet = declared(game.events["add"]).items()
    return [name for name, field in sheet if field.needed and game.plays(field.book)]


def hit_types(game: Game) -> tuple[str, ...]:
    hit = declared(game.events["hit"]) if "hit" in game.events else {}
    return tuple(hit["type"].choices) if "type" in hit else ()


class Context(NamedTuple):
    """What the whole file, and the campaign, say about how to read one row."""

    game: Game
    day_first: bool
    is_name: Callable[[str], bool]
    roster: bool = False


class RowAction(NamedTuple):
    kind: str
    who: str | None
    by: str | None
    fields: dict[str, Any]
    blow: amounts.Blow | None = None
    """What the amount said, if it was read for a target."""
    current: int | None = None
    """How much someone who is added has left."""


class Entry(NamedTuple):
    line: int
    actions: list[RowAction]
    sheet: dict[str, Any]
    """Given beside some other action, it introduces a character who is new."""
    marks: dict[str, str]
    played: date | None
    doubt: Refused | None = None
    """Why it is a bad row, unless it has been imported already."""

    def identity(self) -> str:
        """Equal for two spellings of one row. Its hash is stored, so it never changes."""
        actions = [
            (a.kind, names.key(a.who or ""), names.key(a.by or ""), _sorted(a.fields))
            + (() if a.current is None else (a.current,))
            for a in self.actions
        ]
        marks = [mark_key(self.marks.get(mark, "")) for mark in MARKS]
        return " ".join(repr((actions, _sorted(self.sheet), marks, str(self.played))).split())


def _sorted(fields: dict[str, Any]) -> list[tuple[str, Any]]:
    return sorted(item for item in fields.items() if item[0] not in SECRECY)


@lru_cache(maxsize=1024)
def mark_key(text: str) -> str:
    try:
        return str(amounts.number("", text))
    except Refused:
        return names.key(text[:200]) or text


def entry(line: int, given: dict[str, str], context: Context) -> Entry:
    game, played = context.game, None
    cells: dict[str, Any] = {
        column.replace("-", "_"): text
        for column, text in given.items()
        if column == "note" or text.lower() not in BLANKS
    }
    for column, text in cells.items():
        if column != "note" and _FAILED_FORMULA.fullmatch(text):
            raise Refused(f"the {column} is the spreadsheet's error {text}", "Mend its formula.")
    if "date" in cells:
        played = dates.parse(cells.pop("date"), context.day_first)
    marks = {mark: tidy(cells.pop(mark)) for mark in MARKS if mark in cells}
    if cells.get("amount", "").lower() in ("miss", "missed"):
        del cells["amount"]
    if "amount" in cells and _NO_ONE_TYPE.search(cells.get("type", "")):
        size, to, target = cells["amount"].partition(" to ")
        cells["amount"] = f"{size} {cells.pop('type')}{to}{target}"
    if context.roster and (track := current_of(game)):
        for column in (track[1], "current"):
            if column in cells:  # Elsewhere 1,200 might be a decimal, but not in a maximum.
                cells[column] = _THOUSANDS.sub("", cells[column])
            if halves := _halves(cells.get(column, "")):
                cells["current"], cells[track[1]] = halves
    current = amounts.value("current", cells.pop("current")) if "current" in cells else None
    count = amounts.value("count", cells.pop("count")) if "count" in cells else 1
    for column in sorted(cells.keys() & fields_of(game)):
        cells[column] = read_cell(column, fields_of(game)[column], cells[column])
    cells = {column: value for column, value in cells.items() if value is not None}
    # An empty tick box says nothing about what sort of row this is.
    unticked = {column: cells.pop(column) for column in [*cells] if cells[column] is False}
    who, by = (
        tidy(cells.pop(column)) if column in cells else None for column in ("character", "by")
    )
    stated, doubt = "action" in cells, _take_healing(cells, game)
    if (kind := _kind(cells, who, by, context)) is None:
        return Entry(line, [], {}, marks, played)
    own = declared(game.events[kind])
    beside = (c for c in sheet_of(game) if c not in own or kind not in ("add", "set"))
    sheet = {c: cells.pop(c) for c in beside if c in cells and (kind != "set" or c in SECRECY)}
    if kind in ("add", "set"):
        cells |= {column: False for column in unticked if column in own}
    if kind == "hit" or (kind == "heal" and "amount" in cells and _healing(game)):
        actions, unsure = _blows(kind, stated, cells, who, by, context)
        doubt = doubt or unsure
    else:
        actions = [RowAction(kind, who, by, _fields(game, kind, cells), current=current)]
    for action in actions:
        _check(game, action)
    if kind == "add":
        actions = _counted(actions[0], count)
    return Entry(line, actions, sheet, marks, played, doubt)


def _take_healing(cells: dict[str, Any], game: Game) -> Refused | None:
    """Makes a row with healing a `heal`, or else says why it is in doubt."""
    if re.fullmatch(r"(?:0(?:[.,]0*)?)?", healing := cells.pop("healing", "")):
        return None
    if not _healing(game):
        text = f"it has healing, which in {game.title} is no number"
        doubt = Refused(text, 'Write heal under Action, or pass --map "healing=ignore".')
    elif cells.get("amount", "0") != "0":
        doubt = Refused("it has both damage and healing", "Give each a row of its own.")
    else:
        cells.update(amount=healing, action=cells.get("action", "heal"))
        return None
    if not cells.keys() & {"amount", "action"}:
        raise doubt
    return doubt


def _halves(text: str) -> list[str]:
    """Of a cell such as 12/31."""
    match = re.fullmatch(r"(\d+) ?/ ?(\d+)", text[:30])
    return [*match.groups()] if match else []


def _counted(action: RowAction, count: int) -> list[RowAction]:
    declared(ev.Foe)["count"].check("The count", count)
    extra = action.fields | {"extra": True}
    extras = [action._replace(who=f"{action.who} {n + 1}", fields=extra) for n in range(count)]
    return extras if count > 1 else [action]


def _kind(cells: dict[str, Any], who: str | None, by: str | None, context: Context) -> str | None:
    game = context.game
    if (action := cells.pop("action", None)) is not None:
        if (word := "-".join(names.words(action[:100]))) not in _kinds(game):
            raise Refused(f"there is no action {quoted(action)}", suggest(word, _kinds(game)))
        return _kinds(game)[word]
    if cells.keys() & sizes_of(game):
        return "hit"
    bare = cells.keys() <= {"note", *SECRECY}
    if cells.keys() & sheet_of(game) or (who and bare and (context.roster or not needed(game))):
        return "add"
    if who or by or not bare:
        # A tick such as "Crit?" says nothing by itself.
        idle = all(value is True for column, value in cells.items() if column != "note")
        sort = NothingToRecord if idle else Refused
        raise sort("it has no amount, sheet or action", "Fill one in.")
    return "note" if cells else None


def _healing(game: Game) -> str | None:
    """The field that takes the 5 of "5 healing"."""
    return game.number_field(game.events["heal"]) if "heal" in game.events else None


def _blows(
    kind: str, stated: bool, cells: dict[str, Any], who: str | None, by: str | None, at: Context
) -> tuple[list[RowAction], Refused | None]:
    game = at.game
    doubt: Refused | None = None
    if kind == "hit" and not cells.keys() & sizes_of(game):
        raise Refused("the hit has no amount", "Fill it in.")
    amount, bare = cells.pop("amount", None), game.number_field(game.events[kind]) or "amount"
    if amount is not None and bare in cells:
        raise Refused(f"in {game.title} a {kind}'s amount is its {bare}", "Fill in one of the two.")
    blows = amounts.blows(amount, hit_types(game), at.is_name) if amount else [amounts.Blow(None)]
    actions = []
    for blow in (part for whole in blows for part in (not who and whole.shares) or [whole]):
        for named in (blow, *blow.shares):
            if named.target and who and names.key(who) != names.key(named.target):
                doubt = WrongCharacter(
                    f"the character is {quoted(who)}, but the amount names {quoted(named.target)}",
                    'If that column is the attacker, add --map "Character=by".',
                )
                if named is blow:
                    raise doubt
        if blow.heals and not (_healing(game) and (kind == "heal" or not stated)):
            raise amounts.unreadable(amount)
        if _NO_PLAIN_HIT.fullmatch(blow.aside or ""):
            doubt = amounts.unreadable(amount)
        cls = game.events["heal" if blow.heals else kind]
        # Who healed is worth keeping even where the game doesn't count it.
        uncounted = by and cls.kind == "heal" and "by" not in declared(cls)
        remarks = (cells.get("note"), blow.aside, f"by {by}" if uncounted else None)
        fields = cells | {
            game.number_field(cls) or bare: cells.get(bare, blow.amount),
            "type": cells.get("type") or blow.type,
            "note": "; ".join(filter(None, remarks)) or None,
        }
        given = {field: value for field, value in fields.items() if value is not None}
        actions.append(
            RowAction(cls.kind, blow.target or who, None if uncounted else by, given, blow)
        )
    return actions, doubt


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


def _check(game: Game, action: RowAction) -> None:
    cls = game.events[action.kind]
    given = {*action.fields, *(["by"] if action.by else [])}
    if action.who:
        given.add("name" if issubclass(cls, ev.Add) else "character")
    if spare := given - set(cls.__struct_fields__):
        raise Refused(f"`{action.kind}` takes no {min(spare)}", "Empty that cell.")
    if missing := ev.required(cls) - given:
        column = {"name": "character", "text": "note"}.get(min(missing), min(missing))
        raise Refused(f"`{action.kind}` needs a {column}", "Fill it in.")

"""What happened, in words: each shared kind of event as the start of a sentence."""

from collections.abc import Callable

from ledger import events as ev
from ledger.fields import declared
from ledger.games.game import Game
from ledger.games.timers import sheet_fields
from ledger.games.wording import Values, bracketed, given, thrown
from ledger.reading.versions import WITHDRAWN
from ledger.text import counted, listed


def person(author: str) -> str:
    """An author, as the players know them. The GM's own may be no more than a login."""
    return author.removesuffix(ev.AS_PLAYER) if author.endswith(ev.AS_PLAYER) else "the GM"


def _note(who: str, f: Values) -> str:
    sort = "Secret note" if f.get("secret") else "Note"
    return f"{sort}{given(f, 'about', ' on #{}')}: {f['text']}"


def sheet_in_words(sheet: Values) -> list[str]:
    """Such as "protection 1", "resist fire/cold" and "hidden"."""
    parts = [
        name.replace("_", " ")
        + (
            ""
            if value is True
            else f" {'/'.join(map(str, value)) or 'none'}"
            if isinstance(value, list | tuple)
            else f" {value}"
        )
        for name, value in sheet.items()
        if name not in ("sheet_counters", "thrown")
    ]
    return [
        *parts,
        *(f"{counter['max']} × {counter['label']}" for counter in sheet.get("sheet_counters", ())),
    ]


def _condition(game: Game, who: str, f: Values) -> str:
    lasting = f" for {counted(f['rounds'], 'round')}" if f.get("rounds") else ""
    lasting += given(f, "lasts", " for {}")
    lasting += given(f, "until", " until {}'s next turn") + given(
        f, "through", " through {}'s next turn"
    )
    own = (
        name for name in sheet_fields(game.Condition) if not declared(game.Condition)[name].fixed
    )
    how = bracketed(sheet_in_words({name: f[name] for name in (*own, "secret") if name in f}))
    cause = ", as {}'s concentration has ended" if "off" in f else ", held by {}"
    held = given(f, "held_by", cause)
    return f"{who} is {given(f, 'off', 'no longer {}') or f['condition']}{lasting}{how}{held}"


def _counter(who: str, f: Values) -> str:
    if "off" in f:
        return f"{who} stops counting {f['off']}"
    return f"{who} counts {f['label']}{given(f, 'refill', ' (refill: {})')}"


def _pass(who: str, f: Values) -> str:
    length = counted(f["length"], f["unit"].removesuffix("s"))
    care = filter(None, (given(f, "heal", "healing {}"), given(f, "rest", "a rest")))
    passes = "passes" if f["length"] == 1 else "pass"
    return f"{length} {passes}{bracketed([*care])}{given(f, 'day', ', to day {}')}"


def foe(name: str, count: int | None, sheet: Values) -> str:
    return name + (f" × {count}" if count else "") + bracketed(sheet_in_words(sheet))


def prepared(event: ev.Foe) -> str:
    if event.sheets:
        return f"A list goes into the bestiary: {listed([*event.sheets], 3)}."
    where = f"the encounter “{event.encounter}”" if event.encounter else "the bestiary"
    if event.sheet is None:
        return f"{event.name or 'Everyone'} is taken out of {where}."
    return f"{foe(event.name or '', event.count, event.sheet | event.options)} goes into {where}."


def _period(sort: str, verb: str) -> Callable[[str, Values], str]:
    return lambda _, f: (
        f"{sort}{given(f, 'count', ' {}')}{given(f, 'name', ', {},')} {verb}"
        + given(f, "shown_as", ", known to the players as “{}”")
    )


_SHARED: dict[str, Callable[[str, Values], str]] = {
    "die": lambda who, _: f"{who} dies",
    "retire": lambda who, _: f"{who} leaves the table",
    "return": lambda who, _: f"{who} returns",
    "rename": lambda who, f: f"{who} is now called {f['name']}",
    "hide": lambda who, _: f"{who} is hidden from the players",
    "reveal": lambda who, _: f"{who} is revealed",
    "initiative": lambda who, f: (
        f"{who} sits this fight out"
        if "out" in f
        else f"{who}'s initiative is {f.get('initiative', 'set')}"
    ),
    "turn": lambda who, _: f"{who}'s turn",
    "counter": _counter,
    "spend": lambda who, f: f"{who} spends {f.get('units', 1)} from {f['label']}",
    "regain": lambda who, f: f"{who} regains {f.get('units', 'all')} of {f['label']}",
    "pass": _pass,
    "combat-start": _period("Combat", "starts"),
    "combat-end": _period("Combat", "ends"),
    "session-start": _period("Session", "starts"),
    "session-end": _period("Session", "ends"),
    "round": lambda _, f: given(f, "count", "Round {}") or "A round passes",
    "note": _note,
    "rule": lambda _, f: f"House rule {f['key']} is now {f['value']}",
    WITHDRAWN: lambda *_: "An entry was withdrawn",
}


def what(game: Game, kind: str, who: str, fields: Values) -> str:
    """In `fields`, `by` is a name, and `count` the number of a session, combat or round."""
    if kind == "init":
        return f"{fields['name']} begins, playing {game.title}"
    if kind == ev.Condition.kind:
        return _condition(game, who, fields)
    if phrase := game.by_kind[kind].phrase if game.owns(kind) else _SHARED[kind]:
        text = phrase(who, fields) + given(fields, "reaction", ", as a reaction")
        if kind == "add":
            text += given(fields, "owner", " as {}'s companion")
            text += given(fields, "initiative", " at initiative {}")
        # A phrase may have put the dice beside their number.
        return text if (how := thrown(fields)) in text else text + how
    parts = [
        field.title(name).lower() + ("" if fields[name] is True else f" {fields[name]}")
        for name, field in declared(game.events[kind]).items()
        if fields.get(name) is not None
        and name not in ("character", "name", "note", "sheet_counters", "thrown")
    ]
    start = f"{who} joins" if kind == "add" else f"{who}: {kind}".lstrip(": ")
    return start + bracketed(parts) + thrown(fields)

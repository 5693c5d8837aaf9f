"""What happened, in words: each shared kind of event as the start of a sentence."""

from collections.abc import Callable

from ledger.fields import declared
from ledger.games.game import Game
from ledger.games.wording import Values, bracketed, given
from ledger.reports.redactor import WITHDRAWN
from ledger.text import counted


def _note(who: str, f: Values) -> str:
    sort = "Secret note" if f.get("secret") else "Note"
    return f"{sort}{given(f, 'about', ' on #{}')}: {f['text']}"


def _condition(who: str, f: Values) -> str:
    lasting = f" for {counted(f['rounds'], 'round')}" if f.get("rounds") else ""
    return f"{who} is {given(f, 'off', 'no longer {}') or f['condition']}{lasting}"


def _period(sort: str, verb: str) -> Callable[[str, Values], str]:
    return lambda _, f: f"{sort}{given(f, 'count', ' {}')}{given(f, 'name', ', {},')} {verb}"


_SHARED: dict[str, Callable[[str, Values], str]] = {
    "die": lambda who, _: f"{who} dies",
    "retire": lambda who, _: f"{who} leaves the table",
    "return": lambda who, _: f"{who} returns",
    "rename": lambda who, f: f"{who} is now called {f['name']}",
    "hide": lambda who, _: f"{who} is hidden from the players",
    "reveal": lambda who, _: f"{who} is revealed",
    "initiative": lambda who, f: f"{who}'s initiative is {f.get('initiative', 'set')}",
    "turn": lambda who, _: f"{who}'s turn",
    "condition": _condition,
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
    if phrase := game.by_kind[kind].phrase if game.owns(kind) else _SHARED[kind]:
        return phrase(who, fields) + (
            given(fields, "initiative", " at initiative {}") * (kind == "add")
        )
    parts = [
        field.title(name).lower() + ("" if fields[name] is True else f" {fields[name]}")
        for name, field in declared(game.events[kind]).items()
        if fields.get(name) is not None and name not in ("character", "name", "note")
    ]
    return (f"{who} joins" if kind == "add" else f"{who}: {kind}".lstrip(": ")) + bracketed(parts)

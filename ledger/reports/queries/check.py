"""A player's sheet held against the ledger."""

import json
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import msgspec

from ledger.errors import UsageError, quoted, suggest
from ledger.fields import Choices, Score, declared, given_twice
from ledger.games.game import Game
from ledger.games.seen import Seen
from ledger.games.state import Vitals
from ledger.games.tracks import INITIATIVE
from ledger.history import names
from ledger.history.names import Who
from ledger.history.positions import START, just_before
from ledger.reading import corrections
from ledger.reading.reader import Reader, View
from ledger.reports.describe.edits import Edit, Edits
from ledger.reports.describe.lines import Line, line
from ledger.text import chosen, keyword

_TRUTH = {"true": True, "yes": True, "false": False, "no": False}


class Difference(msgspec.Struct):
    field: str
    sheet: Any
    ledger: Any


class Check(msgspec.Struct):
    view: View
    id: int
    name: str
    differences: list[Difference]
    last_right: int | None = None
    """The last story event after which the whole sheet was right."""
    then: Line | None = None
    """The event that made it wrong."""
    correction: Edit | None = None
    """Or else the correction that did: the sheet was right as the game was played."""


def _claim(game: Game, field: str, given: Any) -> tuple[str, Any]:
    field = field.strip().lower().replace("-", "_")
    if field not in (fields := game.Character.__struct_fields__):
        short = {track.short.lower(): track.key for track in game.tracks if track.short}
        if field not in short:
            raise UsageError(f"A sheet has no field {quoted(field)}", suggest(field, fields))
        field = short[field]
    if not isinstance(given, str):
        return field, json.loads(msgspec.json.encode(given))
    if (given := given.strip()) and field == "name":
        return field, given
    track, word = game.by_key.get(field), keyword(given)
    several = declared(game.events["add"]).get(field)
    if isinstance(several, Choices) and word != "null" and not given.startswith("["):
        several.check(field, words := several.clean(given))
        return field, list(words)
    choices = _TRUTH if track and track.switch else track.levels if track else ()
    if word in ("null", "none") and word not in choices:
        return field, None
    if choices:
        if (word := chosen(word, choices)) not in choices:
            raise UsageError(f"{field} can't be {quoted(given)}", suggest(word, choices))
        return field, _TRUTH[word] if choices is _TRUTH else word
    if track is INITIATIVE:
        return field, Score().parse(given)
    try:
        return field, json.loads(given) if given.startswith("[") else int(given)
    except (ValueError, RecursionError):
        raise UsageError(f"{field} can't be {quoted(given)}", "Give a whole number.") from None


def _differences(claims: dict[str, Any], who: Vitals) -> list[Difference]:
    differences = []
    for field, claimed in claims.items():
        actual = json.loads(msgspec.json.encode(getattr(who, field)))
        if isinstance(actual, list) and isinstance(claimed, int):
            actual = len(actual)
        same = names.key(claimed) == names.key(actual) if field == "name" else claimed == actual
        if isinstance(actual, list) and isinstance(claimed, list):
            same = len(actual) == len(claimed) and all(item in claimed for item in actual)
        if not same:
            differences.append(Difference(field, claimed, actual))
    return differences


def check(reader: Reader, who: Sequence[Who], sheet: Sequence[tuple[str, Any]]) -> Check:
    """`who` are the words of a name. A value of the `sheet` may be text, as it was typed."""
    claims: dict[str, Any] = {}
    for field, value in (_claim(reader.game, *pair) for pair in sheet):
        if claims.setdefault(field, value) != value:
            raise given_twice(field)
    if not claims:
        raise UsageError("There is nothing to check", "Add some, as in `check john conscious=yes`.")
    now = reader.character(id := reader.one(who))
    report = Check(reader.view, id, now.name, _differences(claims, now))
    if report.differences:
        _find_the_parting(reader, claims, report)
    return report


def _find_the_parting(reader: Reader, claims: dict[str, Any], report: Check) -> None:
    id = report.id

    def is_right_after(story: Reader, seen: Seen) -> bool:
        story = story.moved(seen.position)
        if claims.keys() - reader.game.Vitals.__struct_fields__:  # The effect has too little.
            return not _differences(claims, story.character(id))
        return not _differences(
            claims, reader.game.character(id, seen.effects[0].after, story.rules())
        )

    theirs = reader.events(START, reader.at, characters=[id], backward=True)
    since = START
    for later, earlier in pairwise(seen for seen in theirs if seen.effects):
        if is_right_after(reader, earlier):
            report.last_right = reader.last_event(just_before(later.position))
            report.then, since = line(reader, later), later.position
            break
    for seen, correction in corrections.replaced_events(reader, id):
        if seen.position < since:
            break
        if seen.effects and is_right_after(reader.as_known_at(correction - 1), seen):
            report.last_right, report.then = seen.number, None
            report.correction = Edits(reader).get(correction)
            break

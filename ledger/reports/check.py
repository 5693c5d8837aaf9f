"""A player's sheet held against the ledger."""

import json
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import msgspec

from ledger.campaign.cast import Who
from ledger.campaign.reading import state_of
from ledger.campaign.recording import keyword
from ledger.errors import UsageError, quoted, suggest
from ledger.history import names
from ledger.history.positions import START
from ledger.reports.edits import Edit, Edits
from ledger.reports.lens import Lens, View
from ledger.reports.lines import Line, line
from ledger.rules.character import Character, character
from ledger.rules.state import HEALTH, State
from ledger.store.story import Story, effect_in

_WORDS = {"health": HEALTH, "blood": ("none", "stanched", "bleeding", "bled-out")}
_SWITCHES = ("conscious", "dead", "retired", "npc", "hidden")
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


def _claim(text: str) -> tuple[str, Any]:
    field, _, given = text.partition("=")
    field, given = field.strip().lower().replace("-", "_"), given.strip()
    if field not in Character.__struct_fields__:
        hint = suggest(field, Character.__struct_fields__)
        raise UsageError(f"A sheet has no field {quoted(field)}", hint)
    if field == "name":
        return field, given
    word = keyword(given) or ""
    if word == "null" or (word == "none" and field != "blood"):
        return field, None
    if field in _WORDS or field in _SWITCHES:
        choices = _WORDS.get(field) or _TRUTH
        if word not in choices:
            raise UsageError(f"{field} can't be {quoted(given)}", suggest(word, choices))
        return field, _TRUTH.get(word, word)
    try:
        value = json.loads(given) if field == "wounds" else int(given)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, int | list):
        raise UsageError(f"{field} can't be {quoted(given)}", "Give a whole number.")
    return field, value


def _differences(claims: dict[str, Any], who: Character) -> list[Difference]:
    found = []
    for field, claimed in claims.items():
        actual = json.loads(msgspec.json.encode(getattr(who, field)))
        if isinstance(actual, list) and isinstance(claimed, int):
            actual = len(actual)
        same = names.key(claimed) == names.key(actual) if field == "name" else claimed == actual
        if not same:
            found.append(Difference(field, claimed, actual))
    return found


def check(lens: Lens, words: Sequence[str]) -> Check:
    """`words` are a name, and then FIELD=VALUE pairs."""
    who: list[Who] = [words[0], *(word for word in words[1:] if "=" not in word)]
    claims = dict(_claim(word) for word in words[1:] if "=" in word)
    if not claims:
        raise UsageError("There is nothing to check", "Add some, as in `check john resistance=8`.")
    id, story = lens.one(who), lens.story
    now = character(id, state_of(lens.viewpoint, id), story.rules(lens.at))
    found = Check(lens.view, id, now.name, _differences(claims, now))
    if found.differences:
        _find_the_parting(lens, claims, found)
    return found


def _find_the_parting(lens: Lens, claims: dict[str, Any], found: Check) -> None:
    story, id = lens.story, found.id

    def is_right(told: Story, position: str, state: State) -> bool:
        if "wounds" in claims:
            state = told.state(id, position) or state
        return not _differences(claims, character(id, state, story.rules(position)))

    later, since = None, START
    for step in story.steps(START, lens.at, characters=[id], backward=True):
        if step.effects and later and is_right(story, step.position, step.effects[0].after):
            earlier = story.rows(START, later.position, backward=True)
            found.last_right = next(row.number for row in earlier if row.number != later.number)
            found.then, since = line(lens, next(lens.seen([later]))), later.position
            break
        later = step if step.effects else later
    for row in takewhile(lambda row: row.position >= since, story.replaced(id, lens.at)):
        believed = Story(story.log, row.known_until - 1)
        if is_right(believed, row.position, effect_in(row.effect or "").after):
            found.last_right, found.then = row.number, None
            found.correction = Edits(lens).get(row.known_until)
            break

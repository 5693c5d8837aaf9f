"""The importer takes its columns and amounts from any game's declarations."""

from importlib.metadata import EntryPoint
from typing import Annotated

import pytest
from msgspec.structs import replace

from ledger import games
from ledger.games import Choice, Choices, Kind, Number, Switch, Track, registry
from tests.spreadsheets.test_spreadsheets import bad_rows, bring, story

TYPES = ("fire", "cold", "void")
Wards = Annotated[tuple[str, ...] | None, Choices(choices=TYPES, columns=())]
Flies = Annotated[bool | None, Switch(columns=())]


class State(games.State, frozen=True):
    top: int = 0
    wards: tuple[str, ...] = ()
    flies: bool = False


class Add(games.Add, frozen=True):
    life: Annotated[int | None, Number(needed=True, columns=(), track="top")] = None
    wards: Wards = None
    flies: Flies = None


class Set(games.CharacterEvent, frozen=True):
    kind, actions = "set", ()
    wards: Wards = None
    flies: Flies = None


class Hit(games.CharacterEvent, frozen=True):
    kind, actions = "hit", ()
    damage: Annotated[int, Number(bare=True)]
    type: Annotated[str | None, Choice(choices=TYPES, columns=())] = None
    half: Annotated[bool, Switch(columns=())] = False
    by: games.By = None


class Heal(games.CharacterEvent, frozen=True):
    kind, actions = "heal", ()
    points: Annotated[int, Number(bare=True)]


def change(state, event, number, rules):
    given = {name: getattr(event, name, None) for name in ("wards", "flies")}
    given["top"] = getattr(event, "life", None)
    return replace(state, **{name: value for name, value in given.items() if value is not None})


class Wardens(games.Game):
    name, title = "wardens", "Wardens"
    State = State
    kinds = tuple(Kind(cls, change) for cls in (Add, Set, Hit, Heal))
    tracks = (Track("top", "Life", main=True),)


GAME = Wardens()


@pytest.fixture
def wardens(ledger, monkeypatch):
    point = EntryPoint(GAME.name, f"{__name__}:GAME", "ledger.games")
    monkeypatch.setattr(registry, "entry_points", lambda group: [point])
    ledger("init --game wardens")
    return ledger


def told(ledger, *kinds):
    return [fields for kind, fields, _ in story(ledger) if kind in kinds]


def test_an_amount_gives_its_type_or_heals(wardens):
    rows = ["9 Void to Bo,", "4 Fire/Cold to Bo,yes", "5 healing to Bo,no", "1 Acid to Bo,"]
    done = bring(wardens, "by,damage,half\n" + "".join(f"Al,{r}\n" for r in rows), "--life 9")
    assert told(wardens, "hit", "heal") == [
        {"character": 3, "damage": 9, "type": "void", "by": 2},
        {"character": 3, "damage": 4, "half": True, "by": 2, "note": "Fire/Cold"},
        {"character": 3, "points": 5, "note": "by Al"},
        {"character": 3, "damage": 1, "by": 2, "note": "Acid"},
    ]
    assert "No type was set at line 3," in done["warnings"][0]


def test_healing_goes_with_no_other_action(wardens):
    content = "action,target,amount\nheal,Bo,2\nheal,,3 to Bo\nhit,Bo,5 healing\n"
    assert list(bad_rows(wardens, content, "--life 9")) == [4]


def test_a_sheet_of_choices_and_switches_is_read_and_updated(wardens):
    header = "name,life,wards,flies\n"
    bring(wardens, f'{header}Al,9,Fire; Cold,yes\nBo,9,"void, fire",no\nCy,9,,\n')
    edited = f"{header}Al,9,cold and fire,yes\nBo,9,none,x\nCy,9,,\n"
    assert bring(wardens, edited, "--update")["updated"] == ["Bo"]
    assert told(wardens, "set") == [{"character": 3, "wards": [], "flies": True}]
    found = bad_rows(wardens, f"{header}Al,8,,\nDi,9,wind,\n", "--update")
    assert "can't change the life" in found[2] and "wind" in found[3]

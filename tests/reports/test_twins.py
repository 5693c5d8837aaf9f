"""Whatever a player or a spectator asks, twin campaigns answer alike. The questions come from the
catalogue of commands and the table of routes, so that a new one is covered without being listed."""

import json
import random
import re
import shutil
from contextlib import ExitStack
from itertools import product, zip_longest
from types import SimpleNamespace

import pytest

from ledger import Campaign
from ledger.commands import catalogue, values
from ledger.fields import EventNumber, Number, Someone, Switch
from ledger.games import registry
from ledger.reading.redactor import Redactor
from ledger.web import app
from tests.support import twins
from tests.support.cli import Ledger
from tests.web.conftest import Served

pytestmark = pytest.mark.slow

NAMES = ["ada", "ada", "bram", "ogre", "ogre", "old", "*", "s*", "@6", *twins.SECRET_WORDS[:4]]
WORDS = ["1", "2", "combat:1", "session:1", "last", "fire", "slots", "hit", *twins.SECRET_WORDS]
LINES_A_COMMAND = 14


@pytest.fixture(scope="module", params=["5e", "combined"])
def pair(request, tmp_path_factory):
    paths, length = twins.make(tmp_path_factory.mktemp("twins"), request.param, seed=4)
    return SimpleNamespace(paths=paths, length=length, game=registry.load(request.param))


def sample(field, length, chance):
    if isinstance(field, Someone):
        return chance.choice(NAMES)
    if isinstance(field, EventNumber) or field.metavar in ("POINT", "RECEIPT"):
        return chance.choice([*map(str, range(1, length + 1)), *WORDS])
    if isinstance(field, Number):
        return chance.choice(["1", "2", "3", "1d4", "40"])
    return chance.choice([*field.choices, *WORDS] if chance.random() < 0.5 else WORDS[:2])


def lines_for(command, length, chance):
    yield from (command.example.replace("john", "ada"), f"help {command.name}")
    options = [param for param in command.params if param.field.open and not param.positional]
    for _ in range(LINES_A_COMMAND if command.open or command.public else 0):
        words = [command.name]
        for param in (param for param in command.params if param.positional):
            if param.required or command.method or chance.random() < 0.5:
                words.append(sample(param.field, length, chance))
        for param in chance.sample(options, min(len(options), chance.randrange(3))):
            words.append(param.option)
            words += (
                [] if isinstance(param.field, Switch) else [sample(param.field, length, chance)]
            )
        yield " ".join(words)
        if "by" in command.keywords and command.method:
            yield " ".join([*words, "--by", "ada"])


def reports(pair):
    chance, numbers = random.Random(1), range(1, pair.length + 1)
    for command in catalogue.every(pair.game).values():
        yield from () if command.method else lines_for(command, pair.length, chance)
    yield from (f"show {number}" for number in numbers)
    for line, number in product(("status --all --at", "log --known-at", "since"), numbers[::3]):
        yield f"{line} {number}"
    yield from ("log --all --recorded", "audit --all", "stats ada", "stats old", "timeline --party")


def differences(pair, lines, ask):
    with ExitStack() as stack:
        campaigns = [stack.enter_context(Campaign.open(path)) for path in pair.paths]
        for line in lines:
            first, second = (twins.without_chance(ask(campaign, line)) for campaign in campaigns)
            if first != second:
                yield line, first, second


def assert_alike(different):
    def first_parting(line, first, second):
        pairs = zip_longest(first.splitlines(), second.splitlines())
        return line, *next(two for two in pairs if two[0] != two[1])

    partings = [first_parting(*one) for one in different if one[1] != one[2]]
    assert not partings, "\n".join(map(str, partings[:10]))


def in_full(reply):
    return f"{reply.text}\n{json.dumps(reply.data, indent=0)}"


@pytest.mark.parametrize(
    "asker", [{"player": "Kim"}, {"public": True}], ids=["player", "spectator"]
)
def test_every_report(pair, asker):
    assert_alike(differences(pair, reports(pair), lambda c, line: in_full(c.run(line, **asker))))


def recordings(pair):
    chance = random.Random(2)
    for command in catalogue.every(pair.game).values():
        yield from lines_for(command, pair.length, chance) if command.method else ()


def test_every_dry_run(pair):
    lines = [*recordings(pair), *(f"hit ogre {n} ogre 0 --by ada" for n in (6999, 8000, 9999))]

    def ask(campaign, line):
        return in_full(campaign.run(f"{line} --dry-run", player="Kim"))

    assert_alike(differences(pair, lines, ask))


def test_every_recording_and_its_undo(pair, monkeypatch):
    monkeypatch.setattr(values, "throw", lambda count, sides: (1,) * count)

    def ask(campaign, line):
        if not campaign.run(f"{line} --dry-run", player="Kim").ok:
            return ""
        with Campaign.open(shutil.copy(campaign._unit.log.db.path, "copy.db")) as copy:
            replies = [copy.run(asked, player="Kim").text for asked in (line, "status", "undo")]
        # A hidden turn takes an event's number.
        return re.sub(r"(#|redo )\d+(.\d+)?", "#", "\n".join(replies))

    assert_alike(differences(pair, recordings(pair), ask))


def test_every_completion(pair):
    def starts():
        for command in catalogue.every(pair.game).values():
            yield from (f"{command.name} ", f"{command.name} ada ", f"{command.name} s")
            yield from (f"{command.name} {p.option} " for p in command.params if p.field.open)

    assert_alike(differences(pair, starts(), lambda c, line: str(c.complete(line, player="Kim"))))


def addresses(pair):
    """Those of `table`, which has all that `serve` has."""
    numbers = range(2, pair.length + 1, 7)
    for route in app.make_table(SimpleNamespace(feeds=None), bool).routes:
        if "GET" in (getattr(route, "methods", None) or ()) and route.path != "/events":
            for value in ("1", "2", "5", "6", "mayor", *numbers) if "{" in route.path else [""]:
                yield re.sub(r"{.*}", str(value), route.path)
            if "{" not in route.path:
                yield from (f"{route.path}?at={number}" for number in numbers[::4])
                yield f"{route.path}?near=30&session=1&who=ada&line=hit+s&receipt=RECEIPT"


def test_every_page(pair):
    def pages(path):
        ledger = Ledger(str(path))
        tokens = [ledger.json(f"invite {who}")["token"] for who in ("Kim", "--spectator")]
        receipt = ledger.json("receipt --known-at 20")["receipt"]
        served = Served(ledger, "table", "--no-browser")
        try:
            for token in tokens:
                yield "/events", twins.without_chance(next(served.pushes(token))["html"])
                for address in addresses(pair):
                    page = served.fetch(address.replace("RECEIPT", receipt), token)
                    assert page.status not in (429, 500), address
                    yield address, twins.without_chance(f"{page.status}\n{page.text}")
        finally:
            served.stop()

    both = zip(*([*pages(path)] for path in pair.paths), strict=True)
    assert_alike((address, first, second) for (address, first), (_, second) in both)


def test_a_planted_leak_is_found(pair, monkeypatch):
    monkeypatch.setattr(Redactor, "_is_secret_note", lambda self, step: False)
    found = differences(pair, reports(pair), lambda c, line: in_full(c.run(line, player="Kim")))
    assert next(found, None)

"""A value of the wrong type is a UsageError, whichever method it is given to."""

import inspect

import pytest

from ledger import Campaign, UsageError
from ledger.commands import catalogue
from tests.support.chance import records

STRANGE = (object(), b"ada", 2j, [object()])
RIGHT = {"who": "ada", "start": 2, "end": 3, "event": 3, "receipt": 2, "text": "SELECT 1"}
RIGHT |= {"line": "status", "file": "rows.csv", "name": "Other"}


@pytest.fixture(params=["combined", "5e"])
def campaign(request):
    with Campaign.create(game=request.param) as campaign:
        campaign.add("Ada", **{"hp" if request.param == "5e" else "endurance": 9})
        campaign.hit("ada", 1)
        yield campaign


@pytest.mark.parametrize(
    "call",
    [
        *(lambda c: c.verify(5), lambda c: c.since(2.5), lambda c: c.log(kind=5)),
        *(lambda c: c.hit("ada", 2.5), lambda c: c.hit("ada", True), lambda c: c.note(5)),
        *(lambda c: c.status(all="yes"), lambda c: c.status(at=2.5), lambda c: c.undo(2.5)),
        *(lambda c: c.hit("ada", 1, author=5), lambda c: c.run("round", key=2.5)),
        *(lambda c: Campaign.open(5), lambda c: Campaign.create("new.db", 5)),
        *(lambda c: Campaign.open(campaign=5), lambda c: c.initiative({"ada": object()})),
    ],
)
def test_plausible_slips(campaign, call):
    with pytest.raises(UsageError):
        call(campaign)
    with campaign.batch(), pytest.raises(UsageError):
        campaign.hit("ada", 2.5)


def test_every_option_of_every_recording_method(campaign):
    for name, command in catalogue.recorders(campaign._unit.log.game).items():
        arguments = [param for param in command.own if param.positional]
        for strange in STRANGE:
            for param in (param for param in command.params if not param.positional):
                with pytest.raises(UsageError, match="of type"):
                    getattr(campaign, name)(**{param.name: strange})
            if arguments:
                with pytest.raises(UsageError, match="of type"):
                    getattr(campaign, name)(strange)
    assert len(records(campaign)) == 3


def test_every_parameter_of_every_report(campaign):
    methods = {n: m for n, m in inspect.getmembers(Campaign, inspect.isfunction) if n[0] != "_"}
    for name in methods.keys() - {"batch"}:
        _, *params = inspect.signature(methods[name]).parameters.values()
        named = [p for p in params if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
        needed = {p.name: RIGHT[p.name] for p in named if p.default is p.empty}
        for param in named:
            for strange in STRANGE:
                with pytest.raises(UsageError, match="of type"):
                    getattr(campaign, name)(**needed | {param.name: strange})
                    pytest.fail(f"{name}({param.name}={strange!r})")

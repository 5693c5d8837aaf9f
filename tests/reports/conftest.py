import pytest

FIGHT = """
init Noir
session start "The docks"
add John --endurance 4 --drive 3
add Véra --endurance 3 --protection 1 --drive 2
add Thug --count 2 --endurance 3
combat start "Bar fight"
hit john 9 --by t1 --location arm --note "a broken bottle"
roll john --dice 7,6,2,9
hit t1 9 --by vera --location Head
round
drive john
hit vera 13 --by t2 --location head
hit t2 2 --by john
hit t2 2 --by john
round
combat end --clear
bandage vera --by john
bandage john --failed --by vera
bleed
session end
"""


@pytest.fixture
def fight(ledger):
    """John is 3, Véra 4 and the thugs 5 and 6. The combat runs from 7 to 17, the log to 23."""
    ledger.play(FIGHT)
    return ledger

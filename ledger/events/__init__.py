"""The kinds of event that every game shares. Kinds and field names are the stored format.

Start at `base.py`. The rest of the ledger reaches all four modules as `ev`.
"""

# ruff: noqa: F403
from ledger.events.base import *
from ledger.events.catalogue import *
from ledger.events.placeless import *
from ledger.events.story import *

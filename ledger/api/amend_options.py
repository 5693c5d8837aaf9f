"""What `amend` takes, for editors: the options of every command that records a story event."""

from collections.abc import Sequence
from datetime import date

from ledger.store.story.name_resolver import Who
from ledger.store.writing.operation import Options

Types = str | Sequence[str] | None
"""Damage types."""


class AmendOptions(Options, total=False):
    target: Who | None
    by: Who | None
    level: int | None
    location: str | None
    type: str | None
    bleed: int | None
    ignore_protection: bool
    name: str | None
    endurance: int | None
    max_resistance: int | None
    protection: int | None
    drive: int | None
    npc: bool
    hidden: bool
    initiative: int | None
    combat_pool: int | None
    pierce: int | None
    condition: str | None
    rounds: int | None
    off: str | None
    black: Sequence[int] | None
    red: Sequence[int] | None
    white: Sequence[int] | None
    extra: int | None
    action: int | None
    tension: int | None
    purpose: str | None
    gain: int | None
    wound: int | None
    amount: int | None
    failed: bool
    steps: int | None
    fully: bool
    dice: Sequence[int] | None
    pool: int | None
    successes: int | None
    tn: int | None
    health: str | None
    resistance: int | None
    blood_lost: int | None
    alive: bool
    hp: int | None
    resist: Types
    vulnerable: Types
    immune: Types
    half: bool
    critical: bool
    replace: bool
    text: str | None
    about: int | None
    secret: bool
    value: str | None
    note: str | None
    played: str | date | None

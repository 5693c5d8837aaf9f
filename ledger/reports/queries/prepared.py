"""The bestiary and the encounters. Players get none of either."""

from typing import Any

import msgspec

from ledger.fields import TEXT
from ledger.reading import entries
from ledger.reading.reader import Reader
from ledger.reports.describe.phrases import foe
from ledger.text import normalise


class Encounter(msgspec.Struct):
    title: str
    foes: list[dict[str, Any]]
    """Each has its `name`, its `count` or None, and the options of `add`."""


def bestiary(reader: Reader, text: str | None = None) -> list[dict[str, Any]]:
    """Each has its `name`, and the options of its sheet."""
    if text and not isinstance(text, str):
        TEXT.check("The text", text)
    return [
        {"name": entry.name, **(entry.sheet or {})}
        for _, entry in sorted(entries.prepared(reader).bestiary.items())
        if normalise(text or "") in normalise(foe(entry.name or "", None, entry.sheet or {}))
    ]


def encounters(reader: Reader) -> list[Encounter]:
    prepared = entries.prepared(reader)
    return [
        Encounter(
            foes[0].encounter or "",
            [{"name": entry.name, "count": entry.count, **prepared.sheet(entry)} for entry in foes],
        )
        for foes in prepared.encounters.values()
    ]


def foes_in_words(encounter: Encounter) -> str:
    return ", ".join(foe(f.pop("name"), f.pop("count"), f) for f in map(dict, encounter.foes))

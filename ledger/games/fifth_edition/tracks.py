"""The keys of a character, and how `status` shows them."""

from collections.abc import Iterator
from typing import Any

from ledger.games import Track
from ledger.games.fifth_edition.phrases import LABELS, saves


def dying(who: Any) -> bool:
    """False of a non-player character in the players' view, which has no hit points."""
    return who.hp == 0 and not (who.stable or who.dead)


def _saves(who: Any, limits: Any) -> str:
    if dying(who):
        return f"✓{who.death_successes} ✗{who.death_failures}"
    return "stable" if who.stable and not who.dead else ""


HP = Track("hp", "HP", main=True, column="HP", top="max_hp", scale="max_hp")
TRACKS = (
    HP,
    Track("max_hp", "maximum HP", sheet=True),
    Track("temp_hp", "temporary HP", main=True, column="Temp", quiet=True, living=True, boon=True),
    Track(
        "bloodied",
        "Bloodied",
        main=True,
        column="Bloodied",
        switch=("not bloodied", "bloodied"),
        quiet=True,
        living=True,
        public=True,
    ),
    # Its cell stands for both counts.
    Track(
        "death_successes",
        "death saves",
        column="Saves",
        quiet=True,
        cell=_saves,
        change="saves passed {} → {}".format,
    ),
    Track("death_failures", "saves failed", quiet=True),
    Track(
        "stable",
        "Stable",
        switch=("not stable", "stable"),
        quiet=True,
        living=True,
        change=lambda _, stable: "stable" if stable else "no longer stable",
    ),
    *(Track(key, label, sheet=True, quiet=True) for key, label in LABELS.items()),
    Track("ac", "AC", column="AC", sheet=True),
    Track("initiative_bonus", "initiative bonus", sheet=True, quiet=True),
    Track("drained", "drained", sheet=True, quiet=True),
)


def sheet(who: Any, limits: Any) -> Iterator[tuple[str, Track | None, str]]:
    bloodied = who.bloodied and not who.dead
    if who.hp is not None:
        yield "HP", HP, ", bloodied" if bloodied else ""
    elif not who.dead:
        yield "Bloodied", None, "yes" if bloodied else "no"
    if who.hp and not (who.conscious or who.dead):
        yield "Knocked out", None, "until healed, bandaged or rested, or for an hour"
    if who.drained:
        yield "Drained", None, f"{who.drained}, until a long rest"
    if who.ac is not None:
        yield "AC", None, str(who.ac)
    if who.initiative_bonus:
        yield "Initiative bonus", None, f"{who.initiative_bonus:+}"
    if who.temp_hp:
        yield "Temporary HP", None, str(who.temp_hp)
    if who.hp == 0 and not who.dead:
        yield "Death saves", None, "stable" if who.stable else saves(who)
    for key, label in LABELS.items():
        if types := getattr(who, key):
            yield label, None, ", ".join(types)

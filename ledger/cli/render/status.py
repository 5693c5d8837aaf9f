"""The table at a glance, and one character's full sheet."""

from collections.abc import Callable, Iterator

from rich.console import Console, ConsoleOptions, RenderableType
from rich.text import Text

from ledger.cli.render import base
from ledger.cli.render.base import HEALTH_STYLES, dim, heading, say
from ledger.reports.phrases import health_word
from ledger.reports.standing import condition, standing
from ledger.reports.status import Status, clock_in_words
from ledger.rules.character import Character
from ledger.rules.state import HEALTH
from ledger.text import counted, event_numbers

_BAR = 6
_SHORTEST_NAME = 8


def _resistance(who: Character, width: int = _BAR) -> Text:
    """█ is what they have, ░ what a rest would give back, and · what injury has taken."""
    if who.resistance is None:
        return Text()
    now, cap = (
        max(round(width * value / (who.max_resistance or 1)), min(value, 1))
        for value in (who.resistance, who.resistance_cap or 0)
    )
    bar = "█" * now + "░" * (cap - now) + "·" * (width - cap)
    style = HEALTH_STYLES[who.health or "healthy"]
    return Text.assemble((bar, style), f" {who.resistance:>2}/{who.resistance_cap}")


def _health(who: Character) -> Text:
    if who.health is None:
        return Text()
    steps = HEALTH.index(who.health)
    track = "●" * steps + "○" * (len(HEALTH) - 1 - steps)
    return Text(f"{track} {health_word(who.health)}", HEALTH_STYLES[who.health])


def _drive(who: Character) -> str:
    return "" if who.drive is None else f"{who.drive}/{who.drive_pool}"


def _blood(who: Character, pool: int | None) -> Text:
    lost = f"{who.blood_lost}/{pool}" if who.blood_lost else ""
    flow = f"+{who.bleeding}" if who.bleeding else "bleeds" if who.blood == "bleeding" else ""
    flow = "" if who.dead else flow
    return Text(f"{lost} {flow}".strip(), "red" if flow else "")


def _condition(who: Character) -> Text:
    word = condition(who)
    return Text("" if word == "up" else word.upper(), "dim" if word == "retired" else "bold red")


class _Table:
    """When the terminal is narrow the names give way, then the bars, and last the columns."""

    def __init__(self, found: Status) -> None:
        self._found = found

    def __rich_console__(
        self, console: Console, options: ConsoleOptions
    ) -> Iterator[RenderableType]:
        found = self._found
        columns: dict[str, Callable[[Character], object]] = {
            "Id": lambda who: dim(f"@{who.id}"),
            "Name": lambda who: say(who.name, "" if who.npc else "bold"),
            "Resistance": _resistance,
            "Health": _health,
            ">Fail": lambda who: who.auto_failures or None,
            ">Drive": _drive,
            ">TN": lambda who: who.base_tn,
            "Wounds": lambda who: (who.health is None and _levels(who)) or None,
            ">Imp": lambda who: who.impact or None,
            ">Fat": lambda who: who.fatigue or None,
            "Blood": lambda who: _blood(who, found.blood_pool),
            "": _condition,
        }
        cells = {
            title: [c if isinstance(c, Text) else say(c) for c in map(cell, found.characters)]
            for title, cell in columns.items()
        }
        cells = {title: column for title, column in cells.items() if any(column)}
        if _beside_names(cells) + _SHORTEST_NAME > options.max_width:
            for title, drawn in (("Resistance", _BAR), ("Health", len(HEALTH) - 1)):
                cells |= (
                    {title: [text[drawn + 1 :] for text in cells[title]]} if title in cells else {}
                )
            cells = {title.replace("Resistance", "Res"): column for title, column in cells.items()}
        others = _beside_names(cells)
        if others + min(_SHORTEST_NAME, max(n.cell_len for n in cells["Name"])) > options.max_width:
            yield base.hanging((dim(f"@{who.id}"), _in_words(who)) for who in found.characters)
            return
        for name in cells["Name"]:
            _shorten(name, max(options.max_width - others, _SHORTEST_NAME))
        made = base.table(*cells)
        # A column to a cell: Rich lays out one tall row many times faster than hundreds of rows.
        made.add_row(*(Text("\n", no_wrap=True).join(column) for column in cells.values()))
        if others + max(name.cell_len for name in cells["Name"]) + len(cells) <= options.max_width:
            made.padding = (0, 1, 0, 0)
        yield made


def _in_words(who: Character) -> Text:
    drive = [f"Drive {_drive(who)}"] if who.drive is not None else []
    return Text.assemble(say(who.name, "bold"), say(f": {', '.join([*standing(who), *drive])}"))


def _beside_names(cells: dict[str, list[Text]]) -> int:
    return sum(
        1 + max(len(title.lstrip(">")), *(text.cell_len for text in column))
        for title, column in cells.items()
        if title != "Name"
    )


def _shorten(name: Text, width: int) -> None:
    """Keeps the end, which is what tells Dock worker 1 from Dock worker 2."""
    if name.cell_len > width:
        end = name.plain[-2:]
        name.truncate(width - 1 - Text(end).cell_len)
        name.append(f"…{end}")


def _levels(who: Character) -> str:
    levels = sorted((wound.level for wound in who.wounds or ()), reverse=True)
    return ", ".join(map(str, levels[:6])) + ("…" if len(levels) > 6 else "")


def _stranded(found: Status) -> Iterator[Text]:
    if found.stranded:
        latest, earlier = found.stranded[-5:], found.stranded[:-5]
        more = f" ({len(earlier):,} earlier too)" if earlier else ""
        yield say(f"Stranded: {event_numbers(latest)}{more}. `show N` says why.", "yellow")


def table(found: Status) -> Iterator[RenderableType]:
    yield heading(found.view.campaign, found.view, clock_in_words(found.clock))
    yield _Table(found) if found.characters else say("Nobody is on the table.")
    yield from _stranded(found)


def _sheet(who: Character, pool: int | None) -> Iterator[tuple[str, Text]]:
    if who.resistance is not None:
        yield "Resistance", _resistance(who, 20).append(f" (maximum {who.max_resistance})")
    if who.health:
        failures = who.auto_failures and counted(who.auto_failures, "automatic failure")
        cannot = ", cannot act" if who.health == "dying" else ""
        yield "Health", _health(who).append(f": {failures}{cannot}" if failures else "")
    if who.endurance is not None:
        yield "Sheet", say(f"Endurance {who.endurance}, Protection {who.protection}")
        yield "Drive", say(_drive(who) or "not counted")
    if who.base_tn is not None:
        yield "Base TN", say(f"{who.base_tn} (fatigue {who.fatigue}, Impact {who.impact})")
    if who.blood and who.dead:
        yield from [("Blood", say(f"{who.blood_lost} of {pool} lost"))] if who.blood_lost else ()
    elif who.blood:
        numbers = f": bleeding {who.bleeding}, {who.blood_lost} of {pool} lost" if pool else ""
        yield "Blood", say(who.blood.replace("-", " ") + (numbers if who.blood != "none" else ""))
    for index, wound in enumerate(who.wounds or ()):
        parts = (f"level {wound.level}", wound.location, wound.type, f"Blood Loss {wound.bleed}")
        yield "" if index else "Wounds", say(f"#{wound.id} {', '.join(filter(None, parts))}")


def sheets(found: Status) -> Iterator[RenderableType]:
    for index, who in enumerate(found.characters):
        roles = ("hidden" if who.hidden else who.npc and "non-player", who.retired and "retired")
        state = "dead" if who.dead else "conscious" if who.conscious else "unconscious"
        about = ", ".join(word for word in (f"@{who.id}", *roles, state) if isinstance(word, str))
        yield from [""] if index else ()
        yield heading(f"{who.name} ({about})", found.view)
        yield base.hanging((dim(label), text) for label, text in _sheet(who, found.blood_pool))
    yield from _stranded(found)

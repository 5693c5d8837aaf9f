"""Why the rules refuse an event. Projections keep the cause's key, so wording is free to change."""

from ledger.errors import Refused

CAUSES = {
    "absent": (
        "{name} is not in the story at that point",
        "Choose a place after their `add`, or `redo` it if it was undone.",
    ),
    "dead": ("{name} is dead", "`overrule NAME --alive --reason TEXT` lifts a death."),
    "retired": ("{name} is retired", "`return NAME` brings them back to the table."),
    "not-retired": ("{name} is already on the table", "`status --all` shows the retired."),
    "not-hidden": ("{name} is not hidden", "Only someone added with --hidden can be revealed."),
    "no-drive": ("{name} has no Drive left", "`drive NAME --gain 1` gives a point back."),
    "at-cap": (
        "{name}'s Resistance is already at its cap",
        "To spend the point on something else, use `drive NAME --for TEXT`.",
    ),
    "drive-not-counted": (
        "{name}'s Drive is not counted",
        "Give them a pool with `set NAME --drive N`.",
    ),
    "dying": ("{name} is Dying and can't rest", "Stabilise them first with `bandage NAME`."),
    "not-bleeding": ("{name} is not bleeding", "For an injury or a wound, use `heal NAME`."),
    "no-bleeding-wound": (
        "{name} has no bleeding wound with that id",
        "`status NAME` lists their wounds.",
    ),
    "no-wound": ("{name} has no wound with that id", "`status NAME` lists their wounds."),
    "unhurt": ("{name} has nothing to heal", "Resistance and blood come back with `rest NAME`."),
}


class Forbidden(Exception):
    """The state of the game doesn't allow this event."""

    def __init__(self, cause: str) -> None:
        self.cause = cause


def refusal(cause: str, name: str) -> Refused:
    message, hint = CAUSES[cause]
    return Refused(message.format(name=name), hint)

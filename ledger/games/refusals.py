"""Why the rules refuse an event. Projections keep the cause's key, so wording is free to change."""

CAUSES = {
    "absent": (
        "{name} is not in the story at that point",
        "Choose a place after their `add`, or `redo` it if it was undone.",
    ),
    "dead": ("{name} is dead", "`undo` takes a death back."),
    "retired": ("{name} is retired", "`return NAME` brings them back to the table."),
    "not-retired": ("{name} is already on the table", "`status --all` shows the retired."),
    "no-condition": ("{name} has no such condition", "`status NAME` lists their conditions."),
    "no-counter": ("{name} has no such counter", "`status NAME` lists their counters."),
    "too-few": (
        "{name} has too few of those left",
        "`status NAME` shows how many; `regain` gives some back.",
    ),
    "not-hidden": ("{name} is not hidden", "The players see them already."),
    "already-hidden": ("{name} is already hidden", "`reveal NAME` lets the players see them."),
}


class Forbidden(Exception):
    """The state of the game doesn't allow this event."""

    def __init__(self, cause: str) -> None:
        self.cause = cause

"""What came of an event, in words."""

from collections.abc import Iterable
from itertools import groupby

from ledger.games.game import Game
from ledger.games.seen import Seen
from ledger.games.state import Change, RollResult, Vitals, changes
from ledger.text import counted

_PASSED = {True: "passed", False: "failed", None: ""}
_LANDED = {True: "a hit", False: "a miss", None: ""}


def outcomes(game: Game) -> list[str]:
    """What someone can become."""
    words = (word for track in game.tracks for word in track.levels or track.switch or ())
    return [*(word for word in words if word != "none"), "unconscious", "awake", "dead", "alive"]


def became(game: Game, before: Vitals | None, after: Vitals) -> list[str]:
    if before is None:
        return []
    life = game.by_key["dead" if after.dead != before.dead else "conscious"]
    news = (
        track.switch[now] if track.switch else now
        for track in (*game.tracks, life)
        if not track.is_number and (now := getattr(after, track.key)) != getattr(before, track.key)
    )
    return [word for word in news if word != "none"]


def in_words(game: Game, changed: Iterable[Change]) -> str:
    """One character's changes, as "Luck 3 → 9, awake"."""
    by_field = {change.field: change for change in changed}
    if (name := by_field.get("name")) and None in (name.before, name.after):
        return "now in the story" if name.after else "no longer in the story"
    if "dead" in by_field and by_field["dead"].after:
        by_field.pop("conscious", None)
    parts = (game.by_key[key].changed(c.before, c.after) for key, c in by_field.items())
    return ", ".join(filter(None, parts))


def roll_in_words(roll: RollResult, *, brief: bool = False) -> str:
    if roll.total is not None:
        return ", ".join(filter(None, (str(roll.total), _PASSED[roll.passed])))
    text = str(roll.successes) if brief else counted(roll.successes, "success", "successes")
    text += f" at TN {roll.tn}" if roll.tn else ""
    return text if roll.net == roll.successes else f"{text}, {roll.net} net"


def effect(game: Game, seen: Seen) -> str:
    """What follows the colon in an event's line."""
    if (roll := seen.roll) or seen.landed is not None:
        count = roll_in_words(roll) if roll and roll.total is None else ""
        verdict = _LANDED[seen.landed] or _PASSED[roll.passed if roll and not count else None]
        return ", ".join(filter(None, (count, "a critical hit" if seen.critical else verdict)))
    if not seen.personal:
        # That a combat's end clears the order goes without saying.
        unsaid = (*game.passing, "initiative", "excused")
        # Nor is it news how a fight wears down the conditions of those who are out of it.
        moves = (
            (before, after)
            for before, after in seen.moves
            if seen.kind in ("pass", "rule") or not (before.dead or before.retired)
        )
        lasting = ([c for c in changes(*move) if c.field not in unsaid] for move in moves)
        each = [(some[0].name, in_words(game, some)) for some in lasting if some]
        sentences = [f"{name} {words}" for name, words in each if words]
        return "; ".join(
            [*sentences[:6], f"and {len(sentences) - 6:,} more"]
            if len(sentences) > 7
            else sentences
        )
    if not seen.moves:
        return ""
    before, after = seen.moves[0]
    if before is None:
        drawn = (track for track in game.tracks if track.scale and track.value(after))
        return ", ".join(f"{track.label} {track.value(after)}" for track in drawn)
    # The event's own phrase has said the rest.
    of_the_living = (track.key for track in game.tracks if track.living)
    known = ("dead", "conscious", *of_the_living) if seen.kind == "die" else ()
    moved = [c for c in changes(before, after) if c.field not in known]
    news = [c for c in moved if not game.by_key[c.field].sheet]
    if not ((own := game.by_kind.get(seen.kind)) and own.effect):
        return in_words(game, news)
    # A game words its own tracks, and knows nothing of counters and conditions.
    shared = [c for c in moved if c.field in ("counters", "conditions")]
    text = own.effect(seen, in_words(game, (c for c in news if c not in shared)))
    return ", ".join(filter(None, (text, in_words(game, shared)))) if shared else text


def by_character(game: Game, changed: Iterable[Change]) -> list[tuple[str, str]]:
    """Each character's name, with their changes in words."""
    groups = (list(group) for _, group in groupby(changed, lambda change: change.id))
    worded = ((theirs[0].name, in_words(game, theirs)) for theirs in groups)
    return [(name, words) for name, words in worded if words]

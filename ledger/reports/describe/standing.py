"""A character's state in a few words, the same in the terminal, Markdown and HTML."""

from ledger.games.game import Game
from ledger.games.state import Vitals, changes
from ledger.reports.describe import effects


def status_word(game: Game, who: Vitals) -> str:
    if who.dead or who.retired:
        return "dead" if who.dead else "retired"
    return (game.peril(who) or "up").lower() if who.conscious else "out"


def standing(game: Game, who: Vitals, *, pools: bool = False, conditions: bool = True) -> list[str]:
    """With `pools`, also whatever else they have so much of."""
    parts = [track.said(who) for track in game.tracks if track.main]
    parts.append("dead" if who.dead else "" if who.conscious else "unconscious")
    spare = (track.said(who) for track in game.tracks if pools and track.top and not track.main)
    return [
        *([*filter(None, parts)] or ["up"]),
        *map(str, who.conditions if conditions else ()),
        *filter(None, spare),
    ]


def headline(game: Game, who: Vitals) -> str:
    own = (t.text(who) for t in game.tracks if t.main and (t.scale or t.levels))
    down = "dead" if who.dead else "" if who.conscious else "unconscious"
    text = " ".join(filter(None, own)) if sum(bool(t.scale) for t in game.tracks) < 2 else ""
    return ", ".join(filter(None, (text, down))) if text else ", ".join(standing(game, who))


def difference(game: Game, before: Vitals | None, after: Vitals | None, form: str) -> str:
    """Two standings in `form`, such as "3/8 Injured"; or, if those are alike, the finer changes."""
    was, now = (headline(game, who) if who else "absent" for who in (before, after))
    return effects.in_words(game, changes(before, after)) if was == now else form.format(was, now)

"""A character's state in a few words, the same in the terminal, Markdown and HTML."""

from ledger.games.game import Game
from ledger.games.state import Vitals


def status_word(game: Game, who: Vitals) -> str:
    if who.dead or who.retired:
        return "dead" if who.dead else "retired"
    return (game.peril(who) or "up").lower() if who.conscious else "out"


def standing(game: Game, who: Vitals, *, pools: bool = False) -> list[str]:
    """With `pools`, also whatever else they have so much of."""
    parts = [track.said(who) for track in game.tracks if track.main]
    parts.append("dead" if who.dead else "" if who.conscious else "unconscious")
    spare = (track.said(who) for track in game.tracks if pools and track.top and not track.main)
    return [*([*filter(None, parts)] or ["up"]), *map(str, who.conditions), *filter(None, spare)]

"""Who reads."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Audience:
    """Use `GM`, `PLAYERS`, `PREVIEW` or `one_player`."""

    is_gm: bool
    player: str | None = None
    """One player, who also sees the numbers of any non-player character whom they play."""
    previewed: bool = False
    """The GM is the one who asks, and so may name a secret event as a point in time."""


GM = Audience(is_gm=True)
PLAYERS = Audience(is_gm=False)
"""All the players together, and so also a spectator, a chat's channel or a handout."""
PREVIEW = Audience(is_gm=False, previewed=True)
"""What the GM gets with `--player`, or by asking for a public answer."""


def one_player(name: str) -> Audience:
    return Audience(is_gm=False, player=name)

"""Who reads."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Audience:
    """Use `GM`, `PLAYERS` or `one_player`."""

    is_gm: bool
    player: str | None = None
    """One player, who also sees the numbers of any non-player character whom they play."""


GM = Audience(is_gm=True)
PLAYERS = Audience(is_gm=False)
"""All the players together, and so also a spectator, a chat's channel or a handout."""


def one_player(name: str) -> Audience:
    return Audience(is_gm=False, player=name)

"""The game `5e`: hit points and death saves. Start at `game.py`; the rules are in `rules.py`."""

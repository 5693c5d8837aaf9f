"""Blacksad and Band of Bastards: one package, since `combined` plays both.

Start at `game.py`. The rules are in `blacksad.py`, `bastards.py` and `care.py`.
"""

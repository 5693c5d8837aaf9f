"""The commands that every game has, a function for each. `status.py` is the simplest.

A game's own commands are made from its kinds of event, by `commands/kinds.py`.
"""

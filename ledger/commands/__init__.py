"""What can be asked of a campaign, and who may ask it. Start at `dispatch.py`, the one door.

`declare.py` says how a command is declared, `builtin/` and `kinds.py` declare them, and `unit.py`
wraps those that record in a transaction. `syntax/` is for front ends that take a typed line.
"""

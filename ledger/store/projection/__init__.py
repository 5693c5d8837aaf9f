"""Making the story's rows from the log. Start at `projector.py`, which takes one event at a time.

`whole_replay.py` makes the same rows in one pass, for `rebuild` and `verify`.
"""

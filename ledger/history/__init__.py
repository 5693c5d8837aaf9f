"""How a log becomes a story: order, corrections, hashes, names and points in time.

It knows no clock and no database. Start at `chain.py` for the log, and `steps.py` for the story.
"""

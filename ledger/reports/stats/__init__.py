"""Totals, answers and charts over a stretch of the story. Start at `stats.py`."""

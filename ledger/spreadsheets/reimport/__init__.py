"""Keeping a row from coming in twice. Start at `repeats.py`."""

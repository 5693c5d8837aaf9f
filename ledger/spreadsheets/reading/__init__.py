"""From a file's bytes to rows under known columns. Start at `tables.py`."""

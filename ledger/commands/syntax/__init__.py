"""Typed lines: parsing, help and completion. Start at `line.py`."""

"""The audit and the recap: a stretch as played, beside how it now stands. Start at `audit.py`."""

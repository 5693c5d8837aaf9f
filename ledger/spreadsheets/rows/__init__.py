"""What a row's cells say, before anyone is looked up. Start at `entries.py`."""

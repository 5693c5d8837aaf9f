"""Events and states in words, for every report and front end. Start at `lines.py`."""

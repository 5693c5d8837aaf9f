"""Reports as Rich renderables, a module for each group of commands. Start at `base.py`."""

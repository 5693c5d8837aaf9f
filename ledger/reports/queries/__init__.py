"""A module for each report, from a `Reader` to a struct. `status.py` is the simplest."""
